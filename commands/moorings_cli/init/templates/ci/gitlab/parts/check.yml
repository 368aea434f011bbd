  # For a step that the gate stops, commit what `moorings approve` writes.
  - >-
    %{venv}/bin/moorings check --stack "$MOORINGS_STACK"%{plan}
    --policy-pack-config moorings-waivers.json --format markdown=moorings-report.md
    --format json=moorings-report.json --format gitlab=moorings-code-quality.json
# A cancelled job must not write over the comment of the job that superseded it.
after_script:
  - >-
    [ "$CI_JOB_STATUS" = canceled ] ||
    %{venv}/bin/moorings comment moorings-report.md --stack "$MOORINGS_STACK" --missing-ok
artifacts:
  when: always
  paths: [moorings-report.md, moorings-report.json]
  reports:
    codequality: moorings-code-quality.json
