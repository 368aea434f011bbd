# A role as it was written before its policies had resources of their own.
resource "aws_iam_role" "report" {
  name = "report"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })

  inline_policy {
    name = "publish"
    policy = jsonencode({
      Version   = "2012-10-17"
      Statement = [{ Effect = "Allow", Action = "sns:Publish", Resource = aws_sns_topic.reports.arn }]
    })
  }
}

# The test makes this archive.
resource "aws_lambda_function" "report" {
  function_name    = "report"
  role             = aws_iam_role.report.arn
  runtime          = "python3.12"
  handler          = "report.handle"
  filename         = "${path.module}/report.zip"
  source_code_hash = filebase64sha256("${path.module}/report.zip")
  timeout          = 30

  logging_config {
    log_format = "JSON"
  }

  environment {
    variables = { TOPIC_ARN = aws_sns_topic.reports.arn }
  }
}

resource "aws_cloudwatch_event_rule" "nightly" {
  name                = "nightly"
  schedule_expression = "cron(0 2 * * ? *)"
}

resource "aws_cloudwatch_event_target" "report" {
  rule = aws_cloudwatch_event_rule.nightly.name
  arn  = aws_lambda_function.report.arn
}

resource "aws_lambda_permission" "nightly" {
  statement_id  = "nightly"
  function_name = aws_lambda_function.report.function_name
  action        = "lambda:InvokeFunction"
  principal     = "events.amazonaws.com"
  source_arn    = aws_cloudwatch_event_rule.nightly.arn
}

resource "aws_sns_topic" "reports" {
  name = "reports"
}

resource "aws_sqs_queue" "reports" {
  name                       = "reports"
  visibility_timeout_seconds = 0
}

resource "aws_api_gateway_rest_api" "reports" {
  name = "reports"
}
