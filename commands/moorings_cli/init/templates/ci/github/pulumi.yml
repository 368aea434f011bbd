# Checks each pull request, and deploys nothing.
#
%{parts/pulumi-variables.yml}
name: Moorings

on: pull_request

env:
  PULUMI_VERSION: "3.281.0"

jobs:
  check:
    %{parts/check-job.yml}
    env:
      %{parts/pulumi-env.yml}
    steps:
      %{parts/setup.yml}
      %{parts/pulumi.yml}
      - run: pulumi install --no-plugins
      %{parts/check.yml}
