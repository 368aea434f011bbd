#!/bin/bash
# Reports this manager ready, then waits until it alone may drive the workers: a runner that starts
# deletes the workers it finds, with their jobs.
. "${0%/*}/common.sh"

# `set -e` is off in a condition, so every call's failure is handled here, and means wait.
is_our_turn() {
  identify && managers=$(scaling describe-auto-scaling-groups --auto-scaling-group-names "$group" \
    --query "AutoScalingGroups[].Instances[].[InstanceId,LifecycleState]") || return
  ids=() busy=
  while read -r id state; do
    [[ $id == "$self" && $state == Pending:Wait ]] && release "$READY_HOOK"
    [[ $state == Terminated ]] && continue
    [[ $state == InService ]] && ids+=("$id") || busy=yes
  done <<<"$managers"
  [[ ! $busy ]] || return
  [[ ${ids[*]} == "$self" ]] && return

  # Of several in service only the eldest runs, as it may be running already.
  launches=$(aws ec2 describe-instances --instance-ids "${ids[@]}" --output text \
    --query 'Reservations[].Instances[].[LaunchTime,InstanceId]') &&
    [[ $(sort <<<"$launches" | sed -n '1s/.*\t//p') == "$self" ]]
}

echo "Ready. Waiting to be the only manager."
until is_our_turn; do sleep 10; done
