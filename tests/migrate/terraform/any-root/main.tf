# No component knows any of this. The root and `service` use each other.
variable "password" {
  sensitive = true
  default   = "CANARY-marked"
}

provider "aws" {
  default_tags {
    tags = { Team = "platform" }
  }
}

provider "aws" {
  alias  = "replica"
  region = "us-west-2"
  default_tags {
    tags = { Team = "recovery" }
  }
}

module "network" {
  source = "./network"
}

resource "aws_s3_bucket" "assets" {
  bucket        = "any-root-assets"
  force_destroy = true
  tags          = { Note = "it's a \"quoted\" {tag}" }
}

resource "aws_sqs_queue" "replica" {
  provider = aws.replica
  name     = "any-root-replica"
}

module "service" {
  source     = "./service"
  for_each   = toset(["web", "class"])
  name       = each.key
  subnet_id  = module.network.subnet_ids[0]
  bucket_arn = aws_s3_bucket.assets.arn
  password   = var.password
}

resource "aws_cloudwatch_metric_alarm" "web" {
  alarm_name          = "any-root-web"
  namespace           = "AWS/EC2"
  metric_name         = "StatusCheckFailed"
  statistic           = "Maximum"
  period              = 60
  evaluation_periods  = 2
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0
  dimensions          = { InstanceId = module.service["web"].instance_id }
}

resource "terraform_data" "hook" {
  provisioner "local-exec" {
    when    = destroy
    command = "touch provisioner-fired"
  }
}

output "subnet_ids" { value = module.network.subnet_ids }
output "assets_url" { value = "s3://${aws_s3_bucket.assets.bucket}/web" }
output "replica_queue_url" { value = aws_sqs_queue.replica.url }
output "password" {
  value     = var.password
  sensitive = true
}
