#!/bin/bash
# Starts GitLab on the mounted volume, and does not wait for it.
. "${0%/*}/common.sh"

# From 19.0 a registry adopts an empty database, which hides its images, unless it finds a lock file
# that a push never writes. So one whose last configuration had no database stays without, unless a
# gitlab.rb says otherwise. The pattern steps over nested maps, which have an "enabled" too.
last=$DATA/data/registry/config.yml
if [[ ${RELEASE%%.*} -gt 18 && -s $last ]] &&
  ! grep -qP '^database: {([^{}]|({(?1)*}))*"enabled":"?(true|prefer)' "$last" ||
  [[ -e $RUN/legacy ]]; then
  echo "db = registry['database']; db['enabled'] = false unless db.key?('enabled')" \
    >>"$RUN/config/loader.rb"
fi

# gitlab.rb cannot close sign-up, so a new GitLab does it after its first setup.
mkdir -p "$DATA"/{config,logs,data}
[[ -e $DATA/data/gitlab-rails/VERSION ]] || touch "$DATA/config/close-signup"
close="if [ -e /etc/gitlab/close-signup ]; then gitlab-rails runner \
'Gitlab::CurrentSettings.update!(signup_enabled: false)'; rm /etc/gitlab/close-signup; fi"

# A load balancer that keeps clients' addresses cannot lead back to the host that calls it.
ssh_name=$(sed -n "s/^gitlab_rails..gitlab_ssh_host.. = '\(.*\)'$/\1/p" gitlab.rb)
# GitLab's own URL must still lead to where TLS ends.
[[ $ssh_name == "$DOMAIN" ]] && ssh_name=localhost

# No restart policy, and --mount fails where -v would create a folder: Docker cannot start GitLab
# on the root disk. The local log driver rotates.
bind=--mount=type=bind,src
docker rm -f gitlab

# A package's users have other ids than the image's. Laying its data out leaves this file.
if [[ -e $DATA/config/update-permissions ]]; then
  docker run --rm --entrypoint bash "$bind=$DATA/data,dst=/var/opt/gitlab" "$IMAGE" -c update-permissions
  rm "$DATA/config/update-permissions"
fi

read -ra ports <<<"${MORE_PORTS-}"
docker run -d --name gitlab -h gitlab --shm-size 256m \
  --add-host "$ssh_name:127.0.0.1" -e GITLAB_SKIP_PG_UPGRADE \
  -e "GITLAB_POST_RECONFIGURE_SCRIPT=$close; touch /started" \
  --stop-timeout 300 --log-driver local -p "$HTTP_PORT:80" -p "$GIT_SSH_PORT:22" "${ports[@]}" \
  "$bind=$DATA/config,dst=/etc/gitlab" \
  "$bind=$DATA/logs,dst=/var/log/gitlab" \
  "$bind=$DATA/data,dst=/var/opt/gitlab" \
  "$bind=$RUN/config,dst=/etc/moorings,ro" \
  "$bind=$RUN/config/loader.rb,dst=/assets/gitlab.rb,ro" \
  "$IMAGE"
