"""GitLab's snapshots as EC2 lists them, and which of them may be pruned."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from moorings.aws.gitlab.records import BEFORE_HOST_TAG, DEPLOYED_TAG
from moorings.component.stored import OWNER_TAG
from moorings_cli.status.aws_clients import listed, tags_of

_FROM_NO_VOLUME = "vol-ffffffff"
_KINDS = {
    "aws:backup:source-resource": "backup",
    "aws:dlm:lifecycle-policy-id": "daily",
}


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    id: str
    taken: datetime
    region: str
    volume_id: str
    is_complete: bool
    tags: Mapping[str, str]

    @property
    def release(self) -> str:
        return self.tags.get(DEPLOYED_TAG, "unknown").partition(" ")[0]

    @property
    def owner(self) -> str:
        return self.tags.get(OWNER_TAG, "")

    @property
    def is_copy(self) -> bool:
        return self.volume_id == _FROM_NO_VOLUME

    @property
    def kind(self) -> str:
        """A copy of an upgrade's snapshot has its tags, and is someone's own to keep."""
        by_hand = "upgrade" if BEFORE_HOST_TAG in self.tags and not self.is_copy else "manual"
        return next((kind for tag, kind in _KINDS.items() if tag in self.tags), by_hand)


def snapshots_in(ec2: Any, owner: str, volume_ids: Sequence[str] = ()) -> list[Snapshot]:
    """Those with this owner, in which `*` stands for anything, and all of these volumes."""
    filters = {f"tag:{OWNER_TAG}": [owner], "volume-id": list(volume_ids)}
    found = {
        each["SnapshotId"]: each
        for name, values in filters.items()
        if values
        for each in listed(
            ec2,
            "describe_snapshots",
            "Snapshots",
            OwnerIds=["self"],
            Filters=[{"Name": name, "Values": values}],
        )
    }
    return [
        Snapshot(
            id=snapshot_id,
            taken=each["StartTime"],
            region=ec2.meta.region_name,
            volume_id=each["VolumeId"],
            is_complete=each["State"] == "completed",
            tags=tags_of(each),
        )
        for snapshot_id, each in found.items()
    ]


def newest_first(snapshots: Iterable[Snapshot]) -> list[Snapshot]:
    return sorted(snapshots, key=lambda each: (each.taken, each.id), reverse=True)


def prunable(snapshots: Iterable[Snapshot], keep: int, named: Collection[str]) -> list[Snapshot]:
    """The others expire by their own policy, or are someone's own to keep."""
    upgrades = newest_first(
        each for each in snapshots if each.kind == "upgrade" and each.is_complete
    )
    return [each for each in upgrades[keep:] if each.id not in named]
