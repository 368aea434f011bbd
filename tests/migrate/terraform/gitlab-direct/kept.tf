# What stays in Terraform.
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  default_tags {
    tags = { "cost.centre" = "42" }
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.70.0.0/16"
}

resource "aws_subnet" "main" {
  vpc_id            = aws_vpc.main.id
  availability_zone = "us-east-1a"
  cidr_block        = "10.70.1.0/24"
}

resource "aws_security_group" "host" {
  vpc_id = aws_vpc.main.id

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["192.0.2.0/24"]
  }
}

resource "aws_eip" "public" {}

resource "aws_route53_record" "public" {
  zone_id = "Z0SANDBOX"
  name    = "gitlab.sandbox.test"
  type    = "A"
  ttl     = 300
  records = [aws_eip.public.public_ip]
}

resource "aws_elb" "web" {
  name     = "web"
  internal = true
  subnets  = [aws_subnet.main.id]

  listener {
    lb_port           = 443
    lb_protocol       = "tcp"
    instance_port     = 443
    instance_protocol = "tcp"
  }
}

resource "aws_lb" "ssh" {
  name               = "ssh"
  internal           = true
  load_balancer_type = "network"
  subnets            = [aws_subnet.main.id]
}

resource "aws_lb_target_group" "ssh" {
  name     = "ssh"
  vpc_id   = aws_vpc.main.id
  protocol = "TCP"
  port     = 22
}

resource "aws_lb_listener" "ssh" {
  load_balancer_arn = aws_lb.ssh.arn
  port              = 22
  protocol          = "TCP"

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.ssh.arn
  }
}
