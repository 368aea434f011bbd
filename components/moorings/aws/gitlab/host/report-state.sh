#!/bin/bash
# Tags the volume with "<release> <state>", where the next preview can read it.
. "${0%/*}/common.sh"

# Before the verdict, a tag would claim the data for a release that may yet be refused.
mountpoint -q "$DATA" && [[ -s $RUN/verdict ]] || exit 0
state=$(<"$RUN/verdict")

in_gitlab() { timeout 30 docker exec gitlab "$@" 2>/dev/null; }

# Rails answers only after an upgrade has queued its migrations. The image's own health check will
# not do: it passes before that. Status 3 is finished, and 6 is finalized.
if [[ $state == starting ]] && in_gitlab curl -fso /dev/null localhost/help &&
  pending=$(in_gitlab gitlab-psql -Atc \
    'SELECT count(*) FROM batched_background_migrations WHERE status NOT IN (3, 6)'); then
  [[ $pending == 0 ]] && state=ready || state=migrating
  # The image carries on when its upgrade of PostgreSQL fails, and the next major would not start.
  postgres=$(cat "$DATA/data/postgresql/data/PG_VERSION" 2>/dev/null) &&
    ((${postgres%.*} < POSTGRES)) && state=old-database
  # The next host reads this. "starting" is never recorded, or a reboot would hide "migrating".
  record=$DATA/$REPORT_TAG
  if ! grep -qsxF "$RELEASE $state" "$record"; then
    echo "$RELEASE $state" >"$record.new" && sync "$record.new" && mv "$record.new" "$record"
  fi
fi

# Asking EC2, instead of remembering, also brings back a tag that someone removed.
tag=$(aws ec2 describe-volumes --volume-ids "$VOLUME_ID" --output text \
  --query "Volumes[0].Tags[?Key=='$REPORT_TAG'].Value")
[[ $tag == "$RELEASE $state" ]] ||
  aws ec2 create-tags --resources "$VOLUME_ID" --tags "Key=$REPORT_TAG,Value=$RELEASE $state"
