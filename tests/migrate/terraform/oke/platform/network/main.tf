terraform {
  required_providers {
    oci = { source = "registry.terraform.io/hashicorp/oci" }
  }
}

variable "compartment" {}

locals {
  ranges = { bastion = 0, operator = 1, cp = 2, workers = 3, pub_lb = 4 }
  public = ["bastion", "pub_lb"]
  rules = {
    ssh   = { role = "bastion", way = "INGRESS", peer = "192.0.2.0/24", min = 22, max = 22 }
    nodes = { role = "pub_lb", way = "EGRESS", peer = "10.70.3.0/24", min = 30000, max = 32767 }
    own   = { role = "workers", way = "INGRESS", peer = "10.99.0.0/16", min = 9100, max = 9100 }
  }
}

resource "oci_core_vcn" "main" {
  compartment_id = var.compartment
  cidr_blocks    = ["10.70.0.0/16"]
  display_name   = "old"
  dns_label      = "old"
}

resource "oci_core_default_security_list" "lockdown" {
  manage_default_resource_id = oci_core_vcn.main.default_security_list_id

  lifecycle {
    ignore_changes = [ingress_security_rules, egress_security_rules]
  }
}

resource "oci_core_internet_gateway" "main" {
  compartment_id = var.compartment
  vcn_id         = oci_core_vcn.main.id
  display_name   = "old"
}

resource "oci_core_nat_gateway" "main" {
  compartment_id = var.compartment
  vcn_id         = oci_core_vcn.main.id
  display_name   = "old"
}

resource "oci_core_route_table" "main" {
  for_each       = { out = oci_core_internet_gateway.main.id, nat = oci_core_nat_gateway.main.id }
  compartment_id = var.compartment
  vcn_id         = oci_core_vcn.main.id
  display_name   = each.key

  route_rules {
    destination       = "0.0.0.0/0"
    network_entity_id = each.value
  }
}

resource "oci_core_subnet" "main" {
  for_each                   = local.ranges
  compartment_id             = var.compartment
  vcn_id                     = oci_core_vcn.main.id
  display_name               = "net-${each.value}"
  dns_label                  = "net${each.value}"
  cidr_block                 = "10.70.${each.value}.0/24"
  prohibit_public_ip_on_vnic = !contains(local.public, each.key)
  route_table_id             = oci_core_route_table.main[contains(local.public, each.key) ? "out" : "nat"].id
}

resource "oci_core_network_security_group" "main" {
  for_each       = local.ranges
  compartment_id = var.compartment
  vcn_id         = oci_core_vcn.main.id
  display_name   = "group-${each.value}"
}

resource "oci_core_network_security_group_security_rule" "main" {
  for_each                  = local.rules
  network_security_group_id = oci_core_network_security_group.main[each.value.role].id
  description               = each.key
  direction                 = each.value.way
  protocol                  = "6"
  source                    = each.value.way == "INGRESS" ? each.value.peer : null
  source_type               = each.value.way == "INGRESS" ? "CIDR_BLOCK" : null
  destination               = each.value.way == "EGRESS" ? each.value.peer : null
  destination_type          = each.value.way == "EGRESS" ? "CIDR_BLOCK" : null

  tcp_options {
    destination_port_range {
      min = each.value.min
      max = each.value.max
    }
  }
}

output "vcn" {
  value = oci_core_vcn.main.id
}

output "subnets" {
  value = { for role, subnet in oci_core_subnet.main : role => subnet.id }
}

output "groups" {
  value = { for role, group in oci_core_network_security_group.main : role => group.id }
}
