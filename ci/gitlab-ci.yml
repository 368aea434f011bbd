# Set these variables, scoped to each environment: PULUMI_BACKEND_URL, AWS_ROLE_ARN.
# Let only protected branches assume a role that can write.
stages: [check, dev, prod]

variables:
  PULUMI_VERSION: 3.281.0

.moorings:
  image: python:3.11
  id_tokens:
    AWS_TOKEN:
      aud: sts.amazonaws.com
  before_script:
    - curl -fsSL https://get.pulumi.com | sh -s -- --version "$PULUMI_VERSION"
    - make install
    - export PATH="$PWD/.venv/bin:$HOME/.pulumi/bin:$PATH"
    - export AWS_WEB_IDENTITY_TOKEN_FILE=/tmp/aws-token
    - printenv AWS_TOKEN > "$AWS_WEB_IDENTITY_TOKEN_FILE"

check:
  extends: .moorings
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  parallel:
    matrix:
      - STACK: [dev, prod]
  environment:
    name: $STACK
    action: verify
  script:
    - moorings check --stack "$STACK" --format gitlab=code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json

.deploy:
  extends: .moorings
  resource_group: $STACK
  environment:
    name: $STACK
  # An upgrade waits for a snapshot. Killing it halfway leaves GitLab down.
  timeout: 12h
  script:
    # For a step that the gate stops, run the job with ALLOW set to the resource's name.
    - moorings check --stack "$STACK" ${ALLOW:+--allow "$ALLOW"}
    - pulumi up --stack "$STACK" --policy-pack policies --yes
    - moorings status --stack "$STACK" --wait

dev:
  extends: .deploy
  stage: dev
  variables:
    STACK: dev
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

prod:
  extends: .deploy
  stage: prod
  variables:
    STACK: prod
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
