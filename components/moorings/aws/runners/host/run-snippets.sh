#!/bin/bash
# Runs each of the user's snippets once in a host's life. One that failed or was cut short may not
# be safe to repeat, so it ends in 78, the one status that systemd does not retry.
shopt -s nullglob
for snippet in "${0%/*}"/snippet-???; do
  [[ -e $snippet.done ]] && continue
  if ! { mkdir "$snippet.begun" && bash -eo pipefail "$snippet" && touch "$snippet.done"; }; then
    echo "Not ready: $snippet failed." >&2
    exit 78
  fi
done
