# It fails, since a skipped check would count as passed.
- name: Refuse a fork
  if: github.event.pull_request.head.repo.full_name != github.repository
  run: |
    echo "A fork gets no credentials. Review its commits, and push them to a branch here." >&2
    exit 1
- &checkout
  uses: actions/checkout@v4
  with:
    persist-credentials: false
- &python
  uses: actions/setup-python@v5
  with:
    python-version: "3.11"
- &install
  name: Install Moorings
  run: |
    python3 -m venv %{venv}
    %{venv}/bin/pip install --quiet --requirement %{requirements}
- &read-role
  if: vars.AWS_READ_ROLE_ARN != ''
  uses: aws-actions/configure-aws-credentials@v4
  with:
    role-to-assume: ${{ vars.AWS_READ_ROLE_ARN }}
    aws-region: ${{ vars.AWS_REGION }}
