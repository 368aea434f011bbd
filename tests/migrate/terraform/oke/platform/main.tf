# Shaped like terraform-oci-oke: the network and the cluster in submodules.
terraform {
  required_providers {
    oci = { source = "registry.terraform.io/hashicorp/oci" }
  }
}

locals {
  compartment = "ocid1.compartment.oc1..sandbox"
}

module "network" {
  source      = "./network"
  compartment = local.compartment
}

module "cluster" {
  source      = "./cluster"
  compartment = local.compartment
  network     = module.network
}

resource "oci_core_instance" "hosts" {
  for_each            = toset(["bastion", "operator"])
  compartment_id      = local.compartment
  availability_domain = "sAnd:PHX-AD-2"
  display_name        = "old-${each.key}"
  shape               = "VM.Standard.E4.Flex"
  freeform_tags       = { role = each.key }

  metadata = {
    ssh_authorized_keys = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n"
    user_data           = base64gzip("#cloud-config\nwrite_files:\n- path: /etc/istio.conf\n  content: CANARY\n")
  }

  shape_config {
    ocpus         = 1
    memory_in_gbs = 4
  }

  source_details {
    source_type             = "image"
    source_id               = "ocid1.image.oc1.phx.linux-8"
    boot_volume_size_in_gbs = 60
  }

  create_vnic_details {
    subnet_id        = module.network.subnets[each.key]
    nsg_ids          = [module.network.groups[each.key]]
    assign_public_ip = each.key == "bastion"
    hostname_label   = each.key
  }
}

resource "oci_identity_dynamic_group" "operator" {
  compartment_id = "ocid1.tenancy.oc1..sandbox"
  name           = "old-operator"
  description    = "The operator"
  matching_rule  = "instance.id = '${oci_core_instance.hosts["operator"].id}'"
}

resource "terraform_data" "kubeconfig" {
  provisioner "local-exec" {
    when    = destroy
    command = "touch provisioner-fired"
  }
}
