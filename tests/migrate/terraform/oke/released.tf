module "platform" {
  source = "./platform"
}
