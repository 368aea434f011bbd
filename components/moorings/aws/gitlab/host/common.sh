# shellcheck shell=bash disable=SC2034 # It takes what `set -a` exports for unused.
# Sourced by every script.
set -euo pipefail
HERE=${0%/*}

# Exported, for the AWS CLI's region. The paths come first so that settings can move them.
set -a
DISKS=/dev/disk/by-id
DATA=/mnt/gitlab
RUN=/run/moorings
# shellcheck source=/dev/null
. "$HERE/settings.env"
set +a

mkdir -p "$RUN"

# systemd retries every failure but this one.
refuse() {
  echo "GitLab stays off: $*" >&2
  exit 78
}
