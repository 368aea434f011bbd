# For a step that the gate stops, commit what `moorings approve` writes.
- name: Check
  run: >-
    %{venv}/bin/moorings check --stack "$MOORINGS_STACK"%{plan}
    --policy-pack-config moorings-waivers.json --format markdown=moorings-report.md
    --format json=moorings-report.json --format sarif=moorings.sarif
    --format "markdown=$GITHUB_STEP_SUMMARY"
# The check alone decides whether the job passes.
- name: Comment
  if: ${{ !cancelled() }}
  continue-on-error: true
  env:
    MOORINGS_COMMENT_TOKEN: ${{ github.token }}
  run: %{venv}/bin/moorings comment moorings-report.md --stack "$MOORINGS_STACK" --missing-ok
- if: ${{ !cancelled() && hashFiles('moorings-report.json') != '' }}
  continue-on-error: true
  uses: actions/upload-artifact@v4
  with:
    name: moorings-report-${{ matrix.stack }}
    path: moorings-report.*
# This fails in a private repository that lacks code scanning.
- if: ${{ !cancelled() && hashFiles('moorings.sarif') != '' }}
  continue-on-error: true
  uses: github/codeql-action/upload-sarif@v3
  with:
    sarif_file: moorings.sarif
    category: moorings-${{ matrix.stack }}
