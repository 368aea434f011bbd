#!/bin/bash
# When the group wants this manager gone, lets its jobs finish and then lets the group go on.
. "${0%/*}/common.sh"

# This path is missing in a host's first moments, so an error is no news.
until [[ $(metadata autoscaling/target-lifecycle-state 2>/dev/null) == Terminated ]]; do sleep 5; done

# The file keeps the runner from starting, and the deadline from moving if this script restarts.
[[ -s $HERE/draining ]] || date +%s >"$HERE/draining"
deadline=$(($(<"$HERE/draining") + DRAIN_MINUTES * 60))
echo Draining.
systemctl stop --no-block gitlab-runner

beat=0 aborted=
until [[ $(systemctl show -P ActiveState gitlab-runner) =~ ^(inactive|failed)$ ]]; do
  now=$(date +%s)
  if ((now >= deadline)) && [[ ! $aborted ]]; then
    # SIGTERM makes the runner fail its jobs in GitLab, where they would otherwise hang.
    echo "Out of time. Aborting jobs."
    systemctl kill --kill-who=main -s TERM gitlab-runner || true
    aborted=yes
  fi
  ((now < deadline + 60)) || break
  if ((now >= beat + 300)) && hook "$DRAIN_HOOK" record-lifecycle-action-heartbeat; then beat=$now; fi
  sleep 5
done

# The pause lets the last lines reach CloudWatch. The action may not be pending yet.
echo Drained.
until sleep 10 && release "$DRAIN_HOOK"; do :; done
