# Checks each merge request, deploys the default branch, and looks for drift on a schedule.
#
%{parts/variables.yml}
#   AWS_DEPLOY_ROLE_ARN     A role that only the default branch can assume. Scope it to STACK
#   PULUMI_BACKEND_URL      Such as s3://BUCKET. For Pulumi Cloud, PULUMI_ACCESS_TOKEN
# Protect each variable of the environment STACK, and add a schedule on the default branch.
stages: [check, deploy, production]

variables:
  PULUMI_VERSION: "3.281.0"

.moorings:
  image: pulumi/pulumi-python-3.11:$PULUMI_VERSION
  variables:
    MOORINGS_ROLE_ARN: $AWS_READ_ROLE_ARN
  %{parts/setup.yml}

check:
  extends: .moorings
  stage: check
  %{parts/on-merge-request.yml}
  script:
  %{parts/check.yml}

drift:
  extends: .moorings
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  # So that it never looks in the middle of an update.
  resource_group: $MOORINGS_STACK
  %{parts/reader.yml}
  script:
    - .venv/bin/moorings status --stack "$MOORINGS_STACK"

.deploy:
  extends: .moorings
  variables:
    MOORINGS_ROLE_ARN: $AWS_DEPLOY_ROLE_ARN
  resource_group: $MOORINGS_STACK
  environment:
    name: $MOORINGS_STACK
  # An upgrade waits for a snapshot. Killing it halfway leaves GitLab down.
  timeout: 12h
  script:
    - >-
      .venv/bin/moorings check --stack "$MOORINGS_STACK"
      --policy-pack-config moorings-waivers.json --save-plan plan.json
    - >-
      PULUMI_EXPERIMENTAL=true pulumi up --stack "$MOORINGS_STACK" --refresh --plan plan.json --yes
      --policy-pack "$(.venv/bin/moorings rules --path)" --policy-pack-config moorings-waivers.json
    - .venv/bin/moorings status --stack "$MOORINGS_STACK" --wait

deploy:
  extends: .deploy
  stage: deploy
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $MOORINGS_STACK !~ /^%{production}/

deploy-production:
  extends: .deploy
  stage: production
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $MOORINGS_STACK =~ /^%{production}/
      when: manual
