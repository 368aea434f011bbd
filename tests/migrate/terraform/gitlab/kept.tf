# What stays in Terraform.
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.50.0.0/16"
}

resource "aws_subnet" "main" {
  for_each          = { a = 1, b = 2 }
  vpc_id            = aws_vpc.main.id
  availability_zone = "us-east-1${each.key}"
  cidr_block        = "10.50.${each.value}.0/24"
}

resource "aws_security_group" "all" {
  for_each = { host = 80, front = 443 }
  vpc_id   = aws_vpc.main.id

  ingress {
    protocol    = "tcp"
    from_port   = each.value
    to_port     = each.value
    cidr_blocks = [aws_vpc.main.cidr_block]
  }
}

resource "aws_acm_certificate" "web" {
  domain_name       = "code.sandbox.test"
  validation_method = "DNS"
}
