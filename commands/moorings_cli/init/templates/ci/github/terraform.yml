# Checks each pull request, and deploys nothing.
#
%{parts/variables.yml}
name: Moorings

on: pull_request

jobs:
  check:
    %{parts/check-job.yml}
    env:
      %{parts/env.yml}
      MOORINGS_TERRAFORM: tofu
    steps:
      %{parts/setup.yml}
      # CHANGE: the program and version that you deploy with, here and in MOORINGS_TERRAFORM.
      # For `terraform`, use hashicorp/setup-terraform, with `terraform_wrapper: false`.
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_version: 1.11.5
          tofu_wrapper: false
      - name: Plan
        run: |
          %{../plan.sh}
      %{parts/check.yml}
