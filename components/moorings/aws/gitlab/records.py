"""The tags on data volumes and snapshots. Users' accounts hold these formats, so they stay."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from moorings.aws.gitlab.versions import Release, as_refusal
from moorings.lifecycle import REPORT_TAG
from moorings.problems import Problem

SERVER_TAG = "moorings-server"
"""The identity of the server that holds the volume, or that held it when a snapshot was taken."""
SOURCE_TAG = "moorings-source"
"""On volumes that the stack manages: BLANK, ADOPTED, or the snapshot that it restored."""
DEPLOYED_TAG = "moorings-deployed"
"""A `Deployment`. A snapshot carries its volume's, which gives the version to restore it with."""
BEFORE_HOST_TAG = "moorings-before-host"
"""On a snapshot: the number of the host that was about to take over."""
FOR_HOST_TAG = "moorings-for-host"
"""On such a snapshot: that host's instance id. The host opens no data until it sees this."""
ROOT_DISK_TAG = "moorings-root-disk-of"
"""On a snapshot of an adopted host's own disk: that host's instance id."""
DAILY_TAG = "moorings-daily-snapshots"
"""Selects the live volume for the daily snapshot policy."""
ISOLATED_TAG = "moorings-isolated"
"""Until the data is promoted: the snapshot of another server that it came from."""
BUCKETS_TAG = "moorings-object-storage"
"""The data refers to files in buckets. Snapshots carry it, so that a restore asks for them."""
_BUCKET_TAG = "moorings-bucket-"
"""Followed by a kind, such as lfs: the bucket that holds those files, whoever made it."""
REFUSED = "refused"
"""The state in the report of a host that would not open the data."""


def bucket_tags(buckets: Mapping[str, str]) -> dict[str, str]:
    """Tags that tell every other stack that a volume needs these buckets."""
    named = {_BUCKET_TAG + kind: name for kind, name in buckets.items()}
    return {BUCKETS_TAG: "true", **named} if named else {}


def has_been_opened(tags: Mapping[str, str]) -> bool:
    """Whether a host may have started GitLab on this volume. It reports before it does."""
    return tags.get(REPORT_TAG, "").partition(" ")[2] not in ("", REFUSED)


def buckets_in(tags: Mapping[str, str]) -> dict[str, str]:
    """The buckets that a volume's or a snapshot's tags name, by kind."""
    return {
        key.removeprefix(_BUCKET_TAG): name
        for key, name in tags.items()
        if key.startswith(_BUCKET_TAG)
    }


@dataclass(frozen=True)
class Deployment:
    """The last host that was given the volume.

    It is written once that host's snapshot is complete. Any earlier, and a failed update would
    leave it ahead of the data; a stack output is written too late, and can be left behind.
    """

    release: Release
    host: int
    """Counts the server's hosts across all its volumes, so the highest marks the live one."""
    boot: str
    """A digest of the image and the boot data, or ADOPTED for boot data that is not ours."""

    @classmethod
    def parse(cls, text: str) -> "Deployment":
        match = re.fullmatch(r"(\S+) host=(\d+) boot=(\S+)", text)
        if match is None:
            raise as_refusal(
                Problem(
                    "version-unknown",
                    f"the tag {DEPLOYED_TAG} reads {text!r}, so the data's version is unknown. "
                    "Put back the value that the newest snapshot has.",
                )
            )
        return cls(Release.parse(match[1]), int(match[2]), match[3])

    def __str__(self) -> str:
        return f"{self.release} host={self.host} boot={self.boot}"
