#!/bin/bash
# Everything between boot and a running runner. Each step can be repeated, so a failure (no network
# yet, say) just ends the script, and systemd starts it again.
. "${0%/*}/common.sh"

# Bash ignores SIGQUIT, the unit's stop signal, unless it is trapped. And a trap interrupts `wait`,
# but no command in the foreground.
trap 'exit 0' QUIT
for step in install run-snippets write-config await-turn; do
  "$HERE/$step.sh" &
  wait $!
done

[[ -e $HERE/draining ]] || exec "$HERE/gitlab-runner" run --config "$RUN/config.toml"
