variable "vpc_id" {}
variable "subnet_ids" {}
variable "zone_id" {}

locals {
  image = "ami-0703bfb5ad27af657"
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = var.vpc_id
}

resource "aws_security_group_rule" "web" {
  for_each          = { http = 80, https = 443 }
  type              = "ingress"
  security_group_id = aws_security_group.web.id
  protocol          = "tcp"
  from_port         = each.value
  to_port           = each.value
  cidr_blocks       = ["0.0.0.0/0"]
}

resource "aws_vpc_security_group_egress_rule" "web" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

resource "aws_security_group" "admin" {
  name_prefix = "admin-"
  description = "Administrators"
  vpc_id      = var.vpc_id

  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_key_pair" "admin" {
  key_name   = "admin"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g admin"
}

resource "aws_iam_role" "host" {
  name = "host"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "describe" {
  name = "describe"
  role = aws_iam_role.host.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:DescribeTags", Resource = "*" }]
  })
}

resource "aws_iam_policy" "metrics" {
  name = "metrics"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "cloudwatch:PutMetricData", Resource = "*" }]
  })
}

resource "aws_iam_role_policy_attachment" "metrics" {
  role       = aws_iam_role.host.name
  policy_arn = aws_iam_policy.metrics.arn
}

resource "aws_iam_instance_profile" "host" {
  name = "host"
  role = aws_iam_role.host.name
}

resource "aws_instance" "app" {
  ami                    = local.image
  instance_type          = "t3.small"
  subnet_id              = var.subnet_ids[0]
  key_name               = aws_key_pair.admin.key_name
  iam_instance_profile   = aws_iam_instance_profile.host.name
  vpc_security_group_ids = [aws_security_group.admin.id]
  user_data              = "#!/bin/sh\nsystemctl start app\n"

  root_block_device {
    volume_size = 30
    volume_type = "gp3"
  }
}

resource "aws_ebs_volume" "data" {
  availability_zone = "us-east-1a"
  size              = 100
  type              = "gp3"
  throughput        = 250
}

resource "aws_volume_attachment" "data" {
  device_name = "/dev/sdf"
  instance_id = aws_instance.app.id
  volume_id   = aws_ebs_volume.data.id
}

resource "aws_ebs_snapshot" "first" {
  volume_id   = aws_ebs_volume.data.id
  description = "Before the launch"
}

resource "aws_network_interface" "router" {
  subnet_id         = var.subnet_ids[0]
  private_ips       = ["10.20.0.10"]
  security_groups   = [aws_security_group.admin.id]
  source_dest_check = false
}

resource "aws_instance" "router" {
  ami           = local.image
  instance_type = "t3.micro"

  root_block_device {
    volume_size = 10
  }

  primary_network_interface {
    network_interface_id = aws_network_interface.router.id
  }
}

resource "aws_launch_template" "web" {
  name_prefix            = "web-"
  image_id               = local.image
  instance_type          = "t3.small"
  vpc_security_group_ids = [aws_security_group.web.id]
  user_data              = base64encode("#!/bin/sh\nsystemctl start web\n")

  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_autoscaling_group" "web" {
  name                      = "web"
  min_size                  = 0
  max_size                  = 4
  vpc_zone_identifier       = var.subnet_ids
  target_group_arns         = [aws_lb_target_group.web.arn]
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.web.id
    version = aws_launch_template.web.latest_version
  }
}

resource "aws_autoscaling_policy" "web" {
  name                   = "cpu"
  autoscaling_group_name = aws_autoscaling_group.web.name
  policy_type            = "TargetTrackingScaling"

  target_tracking_configuration {
    target_value = 60

    predefined_metric_specification {
      predefined_metric_type = "ASGAverageCPUUtilization"
    }
  }
}

resource "aws_autoscaling_group" "batch" {
  name                = "batch"
  min_size            = 0
  max_size            = 2
  vpc_zone_identifier = var.subnet_ids

  launch_template {
    id      = aws_launch_template.web.id
    version = "$Latest"
  }
}

resource "aws_launch_configuration" "legacy" {
  name_prefix   = "legacy-"
  image_id      = local.image
  instance_type = "t3.micro"

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_elb" "legacy" {
  name      = "legacy"
  subnets   = var.subnet_ids
  instances = [aws_instance.app.id]

  listener {
    lb_port           = 80
    lb_protocol       = "http"
    instance_port     = 8080
    instance_protocol = "http"
  }
}

resource "aws_lb" "web" {
  name            = "web"
  subnets         = var.subnet_ids
  security_groups = [aws_security_group.web.id]
  idle_timeout    = 120
}

resource "aws_lb_target_group" "web" {
  name     = "web"
  vpc_id   = var.vpc_id
  port     = 8080
  protocol = "HTTP"

  health_check {
    path = "/ready"
  }
}

resource "aws_acm_certificate" "web" {
  domain_name       = "www.example.test"
  validation_method = "DNS"
}

resource "aws_lb_listener" "web" {
  load_balancer_arn = aws_lb.web.arn
  port              = 443
  protocol          = "HTTPS"
  certificate_arn   = aws_acm_certificate.web.arn

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.web.arn
  }
}

resource "aws_route53_record" "www" {
  zone_id = var.zone_id
  name    = "www.example.test"
  type    = "A"

  alias {
    name                   = aws_lb.web.dns_name
    zone_id                = aws_lb.web.zone_id
    evaluate_target_health = false
  }
}

# The same three types, by their older names.

resource "aws_alb" "internal" {
  name               = "app"
  internal           = true
  load_balancer_type = "network"

  subnet_mapping {
    subnet_id            = var.subnet_ids[0]
    private_ipv4_address = "10.20.0.20"
  }
}

resource "aws_alb_target_group" "internal" {
  name     = "app"
  vpc_id   = var.vpc_id
  port     = 5000
  protocol = "TCP"
}

resource "aws_alb_listener" "internal" {
  load_balancer_arn = aws_alb.internal.arn
  port              = 5000
  protocol          = "TCP"

  default_action {
    type             = "forward"
    target_group_arn = aws_alb_target_group.internal.arn
  }
}
