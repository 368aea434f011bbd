parallel:
  matrix:
    - MOORINGS_STACK: %{stacks}
id_tokens:
  MOORINGS_ID_TOKEN:
    aud: sts.amazonaws.com
before_script:
  - |
    if [ "$CI_MERGE_REQUEST_SOURCE_PROJECT_ID" != "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
      echo "A fork gets no credentials. Review its commits, and push them to a branch here." >&2
      exit 1
    fi
  - python3 -m venv %{venv}
  - %{venv}/bin/pip install --quiet --requirement %{requirements}
  # Keys or a role that the project sets for other jobs must not stand in for this job's role.
  - |
    export AWS_ROLE_ARN="$MOORINGS_ROLE_ARN"
    if [ -n "$AWS_ROLE_ARN" ]; then
      export AWS_REGION="${AWS_REGION:?Set this CI/CD variable.}"
      export AWS_WEB_IDENTITY_TOKEN_FILE="$(mktemp)"
      printf %s "$MOORINGS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"
      unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE
    fi
