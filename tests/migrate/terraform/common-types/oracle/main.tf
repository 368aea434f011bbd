locals {
  tenancy     = "ocid1.tenancy.oc1..sandbox"
  compartment = "ocid1.compartment.oc1..sandbox"
  domain      = "sAnd:PHX-AD-1"
}

resource "oci_core_vcn" "main" {
  compartment_id = local.compartment
  display_name   = "main"
  cidr_blocks    = ["10.30.0.0/16"]
  dns_label      = "main"
  freeform_tags  = { team = "platform" }
}

resource "oci_core_internet_gateway" "main" {
  compartment_id = local.compartment
  vcn_id         = oci_core_vcn.main.id
}

resource "oci_core_nat_gateway" "main" {
  compartment_id = local.compartment
  vcn_id         = oci_core_vcn.main.id
}

resource "oci_core_service_gateway" "main" {
  compartment_id = local.compartment
  vcn_id         = oci_core_vcn.main.id

  services {
    service_id = "ocid1.service.oc1.phx.all"
  }
}

resource "oci_core_route_table" "private" {
  compartment_id = local.compartment
  vcn_id         = oci_core_vcn.main.id

  route_rules {
    destination       = "0.0.0.0/0"
    network_entity_id = oci_core_nat_gateway.main.id
  }
}

resource "oci_core_default_security_list" "main" {
  manage_default_resource_id = oci_core_vcn.main.default_security_list_id
}

resource "oci_core_security_list" "ssh" {
  compartment_id = local.compartment
  vcn_id         = oci_core_vcn.main.id
  display_name   = "ssh"

  ingress_security_rules {
    protocol = "6"
    source   = "10.0.0.0/8"

    tcp_options {
      min = 22
      max = 22
    }
  }
}

resource "oci_core_subnet" "private" {
  compartment_id             = local.compartment
  vcn_id                     = oci_core_vcn.main.id
  cidr_block                 = "10.30.1.0/24"
  route_table_id             = oci_core_route_table.private.id
  security_list_ids          = [oci_core_security_list.ssh.id]
  prohibit_public_ip_on_vnic = true
}

resource "oci_core_network_security_group" "app" {
  compartment_id = local.compartment
  vcn_id         = oci_core_vcn.main.id
}

resource "oci_core_network_security_group_security_rule" "app" {
  network_security_group_id = oci_core_network_security_group.app.id
  direction                 = "INGRESS"
  protocol                  = "6"
  source                    = "10.30.0.0/16"
  source_type               = "CIDR_BLOCK"

  tcp_options {
    destination_port_range {
      min = 8080
      max = 8080
    }
  }
}

resource "oci_core_instance" "app" {
  compartment_id      = local.compartment
  availability_domain = local.domain
  display_name        = "app"
  shape               = "VM.Standard.E4.Flex"
  metadata            = { user_data = base64encode("#!/bin/sh\nsystemctl start app\n") }

  shape_config {
    ocpus         = 2
    memory_in_gbs = 16
  }

  source_details {
    source_type = "image"
    source_id   = "ocid1.image.oc1.phx.linux-8"
  }

  create_vnic_details {
    subnet_id        = oci_core_subnet.private.id
    nsg_ids          = [oci_core_network_security_group.app.id]
    assign_public_ip = false
  }
}

resource "oci_core_volume" "data" {
  compartment_id      = local.compartment
  availability_domain = local.domain
  size_in_gbs         = 100
}

resource "oci_core_volume_attachment" "data" {
  attachment_type = "paravirtualized"
  instance_id     = oci_core_instance.app.id
  volume_id       = oci_core_volume.data.id
}

resource "oci_identity_dynamic_group" "app" {
  compartment_id = local.tenancy
  name           = "app"
  description    = "The application's host"
  matching_rule  = "instance.id = '${oci_core_instance.app.id}'"
}

resource "oci_identity_policy" "app" {
  compartment_id = local.compartment
  name           = "app"
  description    = "What the application may do"
  statements     = ["Allow dynamic-group app to read buckets in compartment id ${local.compartment}"]
}
