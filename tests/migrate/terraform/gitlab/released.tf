locals {
  ways = {
    web = { protocol = "HTTP", from = 443, to = 80, kind = "application", name = "code" }
    git = { protocol = "TCP", from = 22, to = 2222, kind = "network", name = "git.code" }
  }
}

resource "aws_iam_role" "code" {
  name = "code-server"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy_attachment" "backups" {
  role       = aws_iam_role.code.name
  policy_arn = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"
}

resource "aws_iam_instance_profile" "code" {
  name = "code-server"
  role = aws_iam_role.code.name
}

resource "aws_network_interface" "code" {
  subnet_id       = aws_subnet.main["a"].id
  security_groups = [aws_security_group.all["host"].id]
}

resource "aws_instance" "code" {
  count                = 1
  ami                  = "ami-04681a1dbd79675a5"
  instance_type        = "m5.large"
  iam_instance_profile = aws_iam_instance_profile.code.name
  tags                 = { Name = "code", "cost.centre" = "42" }
  user_data            = <<-EOT
    #cloud-config
    runcmd:
    - docker run -e PASSWORD=CANARY gitlab/gitlab-ce:18.11.9-ce.0
    - systemctl start clamscan.timer
  EOT

  primary_network_interface {
    network_interface_id = aws_network_interface.code.id
  }
}

resource "aws_ebs_volume" "repositories" {
  availability_zone = "us-east-1a"
  size              = 80
  type              = "gp2"
}

resource "aws_volume_attachment" "repositories" {
  device_name = "/dev/sdg"
  instance_id = aws_instance.code[0].id
  volume_id   = aws_ebs_volume.repositories.id

  provisioner "local-exec" {
    when    = destroy
    command = "touch provisioner-fired"
  }
}

resource "aws_lb" "front" {
  for_each           = local.ways
  name               = "code-${each.key}"
  internal           = true
  load_balancer_type = each.value.kind
  subnets            = values(aws_subnet.main)[*].id
  security_groups    = each.key == "web" ? [aws_security_group.all["front"].id] : null
}

resource "aws_lb_target_group" "front" {
  for_each = local.ways
  name     = "code-${each.key}"
  vpc_id   = aws_vpc.main.id
  protocol = each.value.protocol
  port     = each.value.to
}

resource "aws_lb_target_group_attachment" "front" {
  for_each         = local.ways
  target_group_arn = aws_lb_target_group.front[each.key].arn
  target_id        = aws_instance.code[0].id
}

resource "aws_lb_listener" "front" {
  for_each          = local.ways
  load_balancer_arn = aws_lb.front[each.key].arn
  port              = each.value.from
  protocol          = each.key == "web" ? "HTTPS" : "TCP"
  certificate_arn   = each.key == "web" ? aws_acm_certificate.web.arn : null
  ssl_policy        = each.key == "web" ? "ELBSecurityPolicy-2016-08" : null

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.front[each.key].arn
  }
}

resource "aws_route53_record" "front" {
  for_each = local.ways
  zone_id  = "Z0SANDBOX"
  name     = "${each.value.name}.sandbox.test"
  type     = "A"

  alias {
    name                   = aws_lb.front[each.key].dns_name
    zone_id                = aws_lb.front[each.key].zone_id
    evaluate_target_health = false
  }
}
