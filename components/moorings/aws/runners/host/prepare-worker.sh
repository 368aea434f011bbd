#!/bin/bash
# Makes a worker fit for jobs. The manager's ready command waits for the status left here.
set -euo pipefail
HERE=${0%/*}
trap 'echo $? >"$HERE/status"' EXIT
trap 'exit 1' HUP INT TERM

# Docker reads the system's authorities when it starts.
update-ca-trust
until command -v docker || dnf install -qy docker; do sleep 5; done
usermod -aG docker ec2-user
systemctl enable --now docker
"$HERE/run-snippets.sh"
