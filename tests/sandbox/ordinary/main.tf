# Resources that no component makes, and that users' own programs do.

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "step" { type = number }

provider "aws" {
  default_tags {
    tags = { edited = "at-${var.step}", "only-at-${var.step}" = "yes", "also-${var.step}" = "yes" }
  }
}

resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }

resource "aws_subnet" "main" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = ["us-east-1a", "us-east-1b"][count.index]
}

resource "aws_network_acl" "main" { vpc_id = aws_vpc.main.id }

resource "aws_security_group" "main" { vpc_id = aws_vpc.main.id }

resource "aws_launch_template" "main" { image_id = "ami-0703bfb5ad27af657" }

resource "aws_iam_role" "main" {
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_iam_user" "main" { name = "ordinary" }

resource "aws_iam_policy" "main" {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
}

resource "aws_kms_key" "main" {}

resource "aws_secretsmanager_secret" "main" {}

resource "aws_s3_bucket" "main" {}

resource "aws_s3_object" "main" {
  bucket = aws_s3_bucket.main.id
  key    = "code.zip"
  # An empty archive.
  content_base64 = "UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA=="
}

resource "aws_lambda_function" "main" {
  function_name = "ordinary"
  role          = aws_iam_role.main.arn
  runtime       = "python3.12"
  handler       = "main.handle"
  s3_bucket     = aws_s3_bucket.main.id
  s3_key        = aws_s3_object.main.key
}

resource "aws_sqs_queue" "main" {}

resource "aws_sns_topic" "main" {}

resource "aws_cloudwatch_event_rule" "main" { schedule_expression = "rate(1 day)" }

resource "aws_kinesis_stream" "main" {
  name        = "ordinary"
  shard_count = 1
}

resource "aws_ecr_repository" "main" { name = "ordinary" }

resource "aws_efs_file_system" "main" {}

resource "aws_dynamodb_table" "main" {
  name         = "ordinary"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_db_subnet_group" "main" { subnet_ids = aws_subnet.main[*].id }

resource "aws_db_instance" "main" {
  engine              = "postgres"
  instance_class      = "db.t3.micro"
  allocated_storage   = 20
  username            = "app"
  password            = "not-a-real-password"
  skip_final_snapshot = true
}

resource "aws_rds_cluster" "main" {
  engine              = "aurora-postgresql"
  master_username     = "app"
  master_password     = "not-a-real-password"
  skip_final_snapshot = true
}

resource "aws_route53_zone" "main" { name = "ordinary.test" }

resource "aws_route53_record" "main" {
  for_each = toset(["*", "1", "WWW"])
  zone_id  = aws_route53_zone.main.id
  name     = "${each.key}.ordinary.test"
  type     = "A"
  ttl      = 60
  records  = ["192.0.2.${var.step}"]
}

resource "aws_ecs_cluster" "main" { name = "ordinary" }

resource "aws_ecs_task_definition" "main" {
  family                = "ordinary"
  container_definitions = jsonencode([{ name = "web", image = "web:1", memory = 128 }])
}

resource "aws_ecs_service" "main" {
  name            = "web"
  cluster         = aws_ecs_cluster.main.arn
  task_definition = aws_ecs_task_definition.main.arn
}

resource "aws_appautoscaling_target" "main" {
  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/ordinary/${aws_ecs_service.main.name}"
  min_capacity       = 1
  max_capacity       = var.step + 1
}

resource "aws_eks_cluster" "main" {
  name     = "ordinary"
  role_arn = aws_iam_role.main.arn
  vpc_config { subnet_ids = aws_subnet.main[*].id }
}

resource "aws_eks_node_group" "main" {
  cluster_name  = aws_eks_cluster.main.name
  node_role_arn = aws_iam_role.main.arn
  subnet_ids    = aws_subnet.main[*].id
  labels        = var.step == 1 ? null : { pool = "general" }
  scaling_config {
    min_size     = 1
    desired_size = var.step
    max_size     = 3
  }
}

resource "aws_api_gateway_rest_api" "main" { name = "ordinary" }

resource "aws_api_gateway_method" "main" {
  rest_api_id   = aws_api_gateway_rest_api.main.id
  resource_id   = aws_api_gateway_rest_api.main.root_resource_id
  http_method   = "GET"
  authorization = "NONE"
}

resource "aws_api_gateway_integration" "main" {
  rest_api_id             = aws_api_gateway_method.main.rest_api_id
  resource_id             = aws_api_gateway_method.main.resource_id
  http_method             = aws_api_gateway_method.main.http_method
  type                    = "HTTP"
  integration_http_method = "GET"
  uri                     = "https://backend.test/v${var.step}"
  timeout_milliseconds    = var.step * 1000
  request_templates       = { "text/v${var.step}" = "{}" }
}

resource "aws_api_gateway_deployment" "main" {
  rest_api_id = aws_api_gateway_integration.main.rest_api_id
}

resource "aws_api_gateway_stage" "main" {
  rest_api_id   = aws_api_gateway_rest_api.main.id
  deployment_id = aws_api_gateway_deployment.main.id
  stage_name    = "live"
}
