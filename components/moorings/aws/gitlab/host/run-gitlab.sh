#!/bin/bash
# Everything between boot and a running GitLab. Each step can be repeated, so a failure (no network
# yet, say) just ends the script, and systemd starts it again.
. "${0%/*}/common.sh"

# The downloads come first: they can overlap the wait for the volume.
systemctl start docker || { dnf install -y docker; systemctl start docker; }
docker image inspect "$IMAGE" &>/dev/null || docker pull -q "$IMAGE"

"$HERE/mount-volume.sh"
"$HERE/check-version.sh"
"$HERE/write-config.sh"

# No restart policy, and --mount fails where -v would create a folder: Docker cannot start GitLab
# on the root disk. The local log driver rotates.
bind=--mount=type=bind,src
mkdir -p "$DATA"/{config,logs,data}
docker rm -f gitlab
docker run -d --name gitlab --hostname gitlab --shm-size 256m \
  --stop-timeout 300 --log-driver local -p "$HTTP_PORT:80" -p "$GIT_SSH_PORT:22" \
  "$bind=$DATA/config,dst=/etc/gitlab" \
  "$bind=$DATA/logs,dst=/var/log/gitlab" \
  "$bind=$DATA/data,dst=/var/opt/gitlab" \
  "$bind=$RUN/config,dst=/etc/moorings,ro" \
  "$bind=$RUN/config/loader.rb,dst=/assets/gitlab.rb,ro" \
  "$IMAGE"
exec docker wait gitlab
