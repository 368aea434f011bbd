# Checks each pull request, deploys the default branch, and looks for drift each day. Production is
# deployed when someone runs this workflow by hand.
#
%{parts/pulumi-variables.yml}
# Create STACK too, and limit it to the default branch. It has the same, with rights to write:
#   AWS_DEPLOY_ROLE_ARN  A variable: a role whose sessions may last six hours
name: Moorings

on:
  pull_request:
  push:
    branches: [main, master]
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

env:
  PULUMI_VERSION: "3.281.0"

jobs:
  check:
    if: github.event_name == 'pull_request'
    %{parts/check-job.yml}
    env: &env
      %{parts/pulumi-env.yml}
    steps:
      %{parts/setup.yml}
      %{parts/pulumi.yml}
      %{parts/check.yml}

  # It shares no concurrency group with a deployment, since it would cancel one that waits.
  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        stack: %{stacks}
    environment: ${{ matrix.stack }}-check
    env: *env
    steps:
      - *checkout
      - *python
      - *install
      - *read-role
      - *pulumi
      - run: .venv/bin/moorings status --stack "$MOORINGS_STACK"
