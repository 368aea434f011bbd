variable "name" {}
variable "subnet_id" {}
variable "bucket_arn" {}
variable "password" {}

resource "aws_iam_role" "this" {
  name = "any-root-${var.name}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_iam_role_policy" "assets" {
  name = "assets"
  role = aws_iam_role.this.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["s3:GetObject", "secretsmanager:GetSecretValue"], Resource = "${var.bucket_arn}/*" }]
  })
}

resource "aws_iam_instance_profile" "this" {
  name = aws_iam_role.this.name
  role = aws_iam_role.this.name
}

resource "aws_ssm_parameter" "password" {
  name  = "/any-root/${var.name}"
  type  = "SecureString"
  value = "${var.password}\n"
}

resource "aws_instance" "this" {
  ami                  = "ami-0703bfb5ad27af657"
  instance_type        = "t3.small"
  subnet_id            = var.subnet_id
  iam_instance_profile = aws_iam_instance_profile.this.name
  user_data            = var.name == "web" ? "#!/bin/sh\r\ndnf install -y nginx\n" : "#!/bin/sh\nlogin --pass CANARY-unmarked\n"
  depends_on           = [aws_iam_role_policy.assets]
}

output "instance_id" { value = aws_instance.this.id }
