environment:
  name: $MOORINGS_STACK-check
  action: verify
