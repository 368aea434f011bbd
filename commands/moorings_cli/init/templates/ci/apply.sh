.venv/bin/moorings check --stack "$MOORINGS_STACK" \
  --policy-pack-config moorings-waivers.json --save-plan plan.json
PULUMI_EXPERIMENTAL=true pulumi up --stack "$MOORINGS_STACK" --refresh --plan plan.json --yes \
  --policy-pack "$(.venv/bin/moorings rules --path)" --policy-pack-config moorings-waivers.json
.venv/bin/moorings status --stack "$MOORINGS_STACK" --wait
