%{parts/include.yml}
#   PULUMI_BACKEND_URL      Such as s3://BUCKET. For Pulumi Cloud, PULUMI_ACCESS_TOKEN
%{parts/inputs.yml}
moorings-check:
  stage: $[[ inputs.stage ]]
  image:
    name: pulumi/pulumi:$PULUMI_VERSION
    entrypoint: [""]
  variables:
    PULUMI_VERSION: "3.281.0"
    MOORINGS_ROLE_ARN: $AWS_READ_ROLE_ARN
  %{parts/on-merge-request.yml}
  %{parts/setup.yml}
  script:
    - pulumi install --no-plugins
  %{parts/check.yml}
