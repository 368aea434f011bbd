terraform {
  required_providers {
    oci = { source = "registry.terraform.io/hashicorp/oci" }
  }
}
