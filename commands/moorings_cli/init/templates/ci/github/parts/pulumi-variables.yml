%{parts/variables.yml}
#   PULUMI_BACKEND_URL   A variable, such as s3://BUCKET. Or the secret PULUMI_ACCESS_TOKEN
