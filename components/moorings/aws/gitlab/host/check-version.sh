#!/bin/bash
# Decides whether this release may open the data, and leaves the verdict for report-state.sh.
. "${0%/*}/common.sh"

# 18.11.7-ee is 18011007.
number() {
  IFS=.- read -r major minor patch _ <<<"$1"
  echo $(((major * 1000 + minor) * 1000 + patch))
}
series() { echo $(($(number "$1") / 1000)); }
reject() {
  echo refused >"$RUN/verdict"
  refuse "$RELEASE cannot open data at '$data': $1."
}

file=$DATA/data/gitlab-rails/VERSION
record=$DATA/$REPORT_TAG

# A first start that lost power can leave the file empty, which the image would choke on.
[[ -s $file || -e $record ]] || rm -f "$file"

if [[ -e $file ]]; then
  data=$(<"$file")
  [[ $data =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[ce]e)?$ ]] || reject "mend $file"
  (($(number "$data") <= $(number "$RELEASE"))) || reject "deploy that version, or restore"
  (($(series "$data") >= $(series "$OLDEST_SERIES"))) ||
    reject "pass each upgrade stop up to $OLDEST_SERIES first"
  [[ $data != *-ee || $RELEASE == *-ee ]] || reject "keep the edition ee"
  # GitLab would make new keys, which cannot read the CI variables, tokens and second factors.
  grep -qs '^[^#]*db_key_base' "$DATA"/config/{gitlab-secrets.json,gitlab.rb} gitlab.rb ||
    reject "restore config/gitlab-secrets.json"
  # The only stop that a legal upgrade can leave is the oldest series allowed.
  if [[ $data == "$OLDEST_SERIES".* && $RELEASE != "$OLDEST_SERIES".* ]] &&
    grep -qsxE "$OLDEST_SERIES\..* (migrating|old-database)" "$record"; then
    reject "run that version until its background migrations and PostgreSQL upgrade finish"
  fi
fi
echo starting >"$RUN/verdict"
