# shellcheck shell=bash disable=SC2034 # It takes what `set -a` exports for unused.
# Sourced by the manager's scripts.
set -euo pipefail
HERE=${0%/*}

# Exported, for the AWS CLI and the runner. RUN comes first so that settings can move it.
set -a
RUN=/run/moorings
FLEETING_PLUGIN_PATH=$HERE/plugins
# shellcheck source=/dev/null
. "$HERE/settings.env"
AWS_REGION=$AWS_DEFAULT_REGION
set +a

imds() { curl -fsS -m 5 --noproxy '*' "$METADATA_URL/latest/$1" "${@:2}"; }
metadata() {
  session=$(imds api/token -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60') &&
    imds "meta-data/$1" -H "X-aws-ec2-metadata-token: $session"
}
scaling() { aws autoscaling "$@" --output text; }

# Sets $self and $group, once.
identify() {
  [[ ${group:-None} != None ]] && return
  self=$(metadata instance-id) &&
    group=$(scaling describe-auto-scaling-instances --instance-ids "$self" \
      --query 'AutoScalingInstances[0].AutoScalingGroupName') && [[ $group != None ]]
}
hook() {
  identify &&
    scaling "$2" --lifecycle-hook-name "$1" --auto-scaling-group-name "$group" \
      --instance-id "$self" "${@:3}"
}
release() { hook "$1" complete-lifecycle-action --lifecycle-action-result CONTINUE; }
