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
          # CHANGE: plan as your deployment does, with its -backend-config and -var-file.
          export TF_WORKSPACE="$MOORINGS_STACK"
          "$MOORINGS_TERRAFORM" init -input=false
          # A role that only reads cannot take the state's lock.
          "$MOORINGS_TERRAFORM" plan -input=false -lock=false -out=moorings.tfplan
      %{parts/check.yml}
