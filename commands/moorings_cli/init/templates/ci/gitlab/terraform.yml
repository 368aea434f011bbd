%{parts/include.yml}
%{parts/inputs.yml}
moorings-check:
  stage: $[[ inputs.stage ]]
  image: python:3.11
  variables:
    # CHANGE: the program and version that you deploy with. For `terraform`, the archive is
    # https://releases.hashicorp.com/terraform/VERSION/terraform_VERSION_linux_amd64.zip
    MOORINGS_TERRAFORM: tofu
    MOORINGS_TERRAFORM_ZIP: https://github.com/opentofu/opentofu/releases/download/v1.11.5/tofu_1.11.5_linux_amd64.zip
    MOORINGS_ROLE_ARN: $AWS_READ_ROLE_ARN
  %{parts/on-merge-request.yml}
  %{parts/setup.yml}
  script:
    - |
      if ! command -v "$MOORINGS_TERRAFORM"; then
        curl --fail --silent --show-error --location --output moorings.zip "$MOORINGS_TERRAFORM_ZIP"
        unzip -q moorings.zip "$MOORINGS_TERRAFORM" -d %{venv}/tools
        export PATH="$PWD/%{venv}/tools:$PATH"
      fi
    # CHANGE: plan as your deployment does, with its -backend-config and -var-file.
    - export TF_WORKSPACE="$MOORINGS_STACK"
    - $MOORINGS_TERRAFORM init -input=false
    # A role that only reads cannot take the state's lock.
    - $MOORINGS_TERRAFORM plan -input=false -lock=false -out=moorings.tfplan
  %{parts/check.yml}
