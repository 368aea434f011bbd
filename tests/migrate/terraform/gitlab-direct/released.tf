# A package install that ends TLS itself, with no role and no interface of its own.
resource "aws_instance" "code" {
  ami                    = "ami-04681a1dbd79675a5"
  instance_type          = "m5.large"
  subnet_id              = aws_subnet.main.id
  vpc_security_group_ids = [aws_security_group.host.id]
  user_data_base64       = base64gzip("#!/bin/sh\nGITLAB_ROOT_PASSWORD=CANARY yum install -y gitlab-ce\n")

  root_block_device {
    volume_size = 30
    tags        = { disk = "system" }
  }
}

resource "aws_ebs_volume" "data" {
  availability_zone = "us-east-1a"
  size              = 80
}

resource "aws_volume_attachment" "data" {
  device_name = "/dev/sdg"
  instance_id = aws_instance.code.id
  volume_id   = aws_ebs_volume.data.id
}

resource "aws_eip_association" "public" {
  allocation_id = aws_eip.public.id
  instance_id   = aws_instance.code.id
}

resource "aws_lb_target_group_attachment" "ssh" {
  target_group_arn = aws_lb_target_group.ssh.arn
  target_id        = aws_instance.code.id
}

resource "aws_elb_attachment" "web" {
  elb      = aws_elb.web.id
  instance = aws_instance.code.id
}

resource "aws_route53_record" "inside" {
  zone_id = "Z0SANDBOX"
  name    = "host.sandbox.test"
  type    = "A"
  ttl     = 120
  records = [aws_instance.code.private_ip]
}
