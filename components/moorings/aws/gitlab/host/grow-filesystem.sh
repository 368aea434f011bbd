#!/bin/bash
# Lets the mounted filesystem fill a volume that has grown.
. "${0%/*}/common.sh"

mounted=$(findmnt -no SOURCE,FSTYPE "$DATA") || exit 0
read -r disk type <<<"$mounted"
filled=$RUN/filled-$(blockdev --getsize64 "$disk")
[[ -e $filled ]] && exit
if [[ $type == xfs ]]; then xfs_growfs "$DATA"; else resize2fs "$disk"; fi
touch "$filled"
