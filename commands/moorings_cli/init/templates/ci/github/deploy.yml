  %{job}:
    if: >-
      contains(fromJSON('%{events}'), github.event_name) &&
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)%{needs}
    runs-on: ubuntu-latest
    strategy:
      # Cancelling an upgrade halfway leaves GitLab down.
      fail-fast: false
      matrix:
        stack: %{stacks}
    environment: ${{ matrix.stack }}
    concurrency: moorings-deploy-${{ matrix.stack }}
    env: *env
    steps:
      - *checkout
      - *python
      - *install
      - if: vars.AWS_DEPLOY_ROLE_ARN != ''
        uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_DEPLOY_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
          # An upgrade waits for a snapshot.
          role-duration-seconds: 21600
      - *pulumi
      - name: Check, and apply the plan that passed
        run: |
          .venv/bin/moorings check --stack "$MOORINGS_STACK" \
            --policy-pack-config moorings-waivers.json --save-plan plan.json
          PULUMI_EXPERIMENTAL=true pulumi up --stack "$MOORINGS_STACK" --refresh --plan plan.json --yes \
            --policy-pack "$(.venv/bin/moorings rules --path)" --policy-pack-config moorings-waivers.json
          .venv/bin/moorings status --stack "$MOORINGS_STACK" --wait
