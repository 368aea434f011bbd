#!/bin/bash
# Installs the log agent, the runner and its plugin. Logs come first, to show what fails after.
. "${0%/*}/common.sh"

cd "$HERE"
[[ -e installed ]] && exit
update-ca-trust
dnf install -qy amazon-cloudwatch-agent logrotate
amazon-cloudwatch-agent-ctl -a fetch-config -m ec2 -s -c "file:$HERE/logs.json"

[[ $(uname -m) == aarch64 ]] && arch=arm64 || arch=amd64
binary=binaries/gitlab-runner-linux-$arch
fetch() { curl -fsSL -m 600 "$RELEASE_URL/$1"; }
sum=$(fetch release.sha256 | grep "$binary$")
fetch "$binary" >gitlab-runner
sha256sum -c <<<"${sum::64}  gitlab-runner"
chmod +x gitlab-runner

./gitlab-runner fleeting --config config.toml install
touch installed
