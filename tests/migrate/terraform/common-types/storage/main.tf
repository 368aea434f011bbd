resource "aws_kms_key" "data" {
  description             = "Encrypts the uploads"
  enable_key_rotation     = true
  deletion_window_in_days = 10
}

resource "aws_kms_alias" "data" {
  name          = "alias/data"
  target_key_id = aws_kms_key.data.key_id
}

resource "aws_s3_bucket" "uploads" {
  bucket = "example-uploads"
}

resource "aws_s3_bucket_public_access_block" "uploads" {
  bucket                  = aws_s3_bucket.uploads.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_versioning" "uploads" {
  bucket = aws_s3_bucket.uploads.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "uploads" {
  bucket = aws_s3_bucket.uploads.id

  rule {
    bucket_key_enabled = true

    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.data.arn
    }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "uploads" {
  bucket = aws_s3_bucket.uploads.id

  rule {
    id     = "expire"
    status = "Enabled"

    filter {
      prefix = "tmp/"
    }

    expiration {
      days = 7
    }

    noncurrent_version_expiration {
      noncurrent_days           = 30
      newer_noncurrent_versions = 2
    }
  }
}

resource "aws_s3_bucket_policy" "uploads" {
  bucket = aws_s3_bucket.uploads.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = aws_iam_user.uploader.arn }
      Action    = "s3:PutObject"
      Resource  = "${aws_s3_bucket.uploads.arn}/*"
    }]
  })
}

# A bucket as it was written before its settings had resources of their own.
resource "aws_s3_bucket" "site" {
  bucket        = "example-site"
  force_destroy = true

  versioning {
    enabled = true
  }
}

resource "aws_s3_bucket_website_configuration" "site" {
  bucket = aws_s3_bucket.site.id

  index_document {
    suffix = "index.html"
  }

  routing_rule {
    condition {
      key_prefix_equals = "docs/"
    }

    redirect {
      replace_key_prefix_with = "manual/"
    }
  }
}

resource "aws_s3_bucket_metric" "site" {
  bucket = aws_s3_bucket.site.id
  name   = "everything"
}

resource "aws_s3_object" "index" {
  bucket       = aws_s3_bucket.site.id
  key          = "index.html"
  source       = "${path.module}/index.html"
  source_hash  = filemd5("${path.module}/index.html")
  content_type = "text/html"
}

resource "aws_s3_bucket_object" "robots" {
  bucket  = aws_s3_bucket.site.id
  key     = "robots.txt"
  content = "User-agent: *"
}

resource "aws_iam_user" "uploader" {
  name = "uploader"
  path = "/robots/"
}

resource "aws_iam_user_policy" "list" {
  name = "list"
  user = aws_iam_user.uploader.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:ListBucket", Resource = aws_s3_bucket.uploads.arn }]
  })
}

resource "aws_iam_access_key" "uploader" {
  user = aws_iam_user.uploader.name
}

resource "aws_ssm_parameter" "token" {
  name  = "/uploads/token"
  type  = "SecureString"
  value = "CANARY-parameter"
}

resource "aws_ssm_parameter" "write_only" {
  name             = "/uploads/signing-key"
  type             = "SecureString"
  value_wo         = "CANARY-write-only"
  value_wo_version = 2
}

resource "aws_secretsmanager_secret" "licence" {
  name                    = "licence"
  recovery_window_in_days = 0
}
