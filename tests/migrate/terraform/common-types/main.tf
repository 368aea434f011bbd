# One of each of the types that public states use most, with values that are not the defaults.

provider "aws" {
  default_tags {
    tags = { team = "platform" }
  }
}

module "network" {
  source = "./network"
}

module "hosts" {
  source     = "./hosts"
  vpc_id     = module.network.vpc_id
  subnet_ids = module.network.subnet_ids
  zone_id    = module.network.zone_id
}

module "storage" {
  source = "./storage"
}

module "databases" {
  source     = "./databases"
  subnet_ids = module.network.subnet_ids
}

module "functions" {
  source = "./functions"
}

module "containers" {
  source     = "./containers"
  subnet_ids = module.network.subnet_ids
}

module "oracle" {
  source = "./oracle"
}
