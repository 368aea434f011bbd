"""Reads volumes, snapshots and DNS records from AWS, as `ownership.judge` takes them."""

import base64
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from botocore.exceptions import ClientError

from moorings.aws.gitlab.ownership import Asset
from moorings.aws.gitlab.records import (
    BEFORE_HOST_TAG,
    BUCKETS_TAG,
    DEPLOYED_TAG,
    ROOT_DISK_TAG,
    buckets_in,
)
from moorings.component.stored import OWNER_TAG, StoredResource
from moorings_cli.shared.aws_clients import listed, tags_of
from moorings_cli.shared.engine import Engine

_FROM_NO_VOLUME = "vol-ffffffff"
_ORIGINS = {
    "aws:backup:source-resource": "backup",
    "aws:dlm:lifecycle-policy-id": "daily",
    ROOT_DISK_TAG: "root-disk",
}
_SNAPSHOT_ID = re.compile(r"\bsnap-[0-9a-f]+")

Filters = Mapping[str, Collection[str]]
"""EC2 filters, of which any one has to match."""


@dataclass(frozen=True, kw_only=True)
class Snapshot(Asset):
    taken: datetime
    region: str
    is_complete: bool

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
    def origin(self) -> str:
        """backup, daily, root-disk, upgrade or manual. A copy of an upgrade's is manual."""
        by_hand = "upgrade" if BEFORE_HOST_TAG in self.tags and not self.is_copy else "manual"
        return next((origin for tag, origin in _ORIGINS.items() if tag in self.tags), by_hand)

    def __str__(self) -> str:
        return f"the snapshot {self.id} of {self.taken:%Y-%m-%d}, at {self.release}"


@dataclass(frozen=True, kw_only=True)
class Volume(Asset):
    snapshot_id: str | None = None
    """The snapshot that it was made from."""

    def __str__(self) -> str:
        owner = self.tags.get(OWNER_TAG)
        return f"the volume {self.id}" + (f" of {owner}" if owner else "")


def snapshots(ec2: Any, filters: Filters | None = None) -> list[Snapshot]:
    found = _matching(ec2, "describe_snapshots", "Snapshots", filters, OwnerIds=["self"])
    return [
        Snapshot(
            kind="snapshot",
            id=snapshot_id,
            tags=tags_of(snapshot),
            needs=_key_of(snapshot),
            volume_id=snapshot["VolumeId"],
            taken=snapshot["StartTime"],
            region=ec2.meta.region_name,
            is_complete=snapshot["State"] == "completed",
        )
        for snapshot_id, snapshot in {entry["SnapshotId"]: entry for entry in found}.items()
    ]


def volumes(
    ec2: Any, hosts: Collection[str], filters: Filters | None = None, buckets: Sequence[str] = ()
) -> list[Volume]:
    """`hosts` are the stack's own. With `buckets`, it also finds the volumes that need those."""
    found = _matching(ec2, "describe_volumes", "Volumes", filters)
    return [
        Volume(
            kind="volume",
            id=volume_id,
            tags=tags_of(volume),
            needs=[*_key_of(volume), *_buckets_of(ec2, volume, buckets)],
            is_attached_elsewhere=any(host not in hosts for host in _hosts_of(volume)),
            snapshot_id=volume.get("SnapshotId") or None,
        )
        for volume_id, volume in {entry["VolumeId"]: entry for entry in found}.items()
        if not _goes_with_a_host(volume, hosts)
    ]


def images(ec2: Any) -> Iterator[Asset]:
    """EC2 refuses to delete a snapshot that an image is made of."""
    for image in listed(ec2, "describe_images", "Images", Owners=["self"]):
        disks = (device.get("Ebs", {}) for device in image.get("BlockDeviceMappings", []))
        needs = [disk["SnapshotId"] for disk in disks if "SnapshotId" in disk]
        label = f"the image {image['ImageId']}"
        yield Asset(kind="outside", id=image["ImageId"], label=label, needs=needs)


def settings_files(engine: Engine) -> Iterator[Asset]:
    """Each stack's settings in the project, with the snapshots that they name."""
    any_stack = engine.project().stack_file("*")
    for file in sorted(any_stack.parent.glob(any_stack.name)):
        named = snapshot_ids_in(file.read_text(encoding="utf-8", errors="replace"))
        stack = file.stem.removeprefix("Pulumi.")
        yield Asset(kind="outside", id=f"settings of {stack}", label=file.name, needs=named)


def snapshot_ids_in(text: str) -> set[str]:
    return set(_SNAPSHOT_ID.findall(text))


def bucket_exists(s3: Any, name: str) -> bool:
    try:
        s3.head_bucket(Bucket=name)
    except ClientError as error:
        # Any other answer, such as a denial, comes from a bucket that exists.
        return bool(error.response["ResponseMetadata"]["HTTPStatusCode"] != 404)
    return True


def record_set(route53: Any, stored: StoredResource) -> Mapping[str, Any] | None:
    """What Route 53 has now under the name and type of a record in the state."""
    zone, name, kind = (stored["outputs"][key] for key in ("zoneId", "name", "type"))
    name = name.lower().rstrip(".")
    page = route53.list_resource_record_sets(HostedZoneId=zone, StartRecordName=name, MaxItems="50")
    records = (entry for entry in page["ResourceRecordSets"] if entry["Type"] == kind)
    return next((record for record in records if record["Name"].rstrip(".") == name), None)


def name_record(route53: Any, stored: StoredResource) -> Asset | None:
    """One of a server's names, with where it leads now."""
    if (live := record_set(route53, stored)) is None:
        return None
    target = live.get("AliasTarget", {}).get("DNSName") or live["ResourceRecords"][0]["Value"]
    label = f"the DNS name {live['Name'].rstrip('.')}"
    return Asset(kind="record", id=stored["id"], label=label, target=target)


def _matching(ec2: Any, action: str, key: str, filters: Filters | None, **given: Any) -> list[Any]:
    if filters is None:
        return listed(ec2, action, key, **given)
    # EC2 takes up to 200 values in one call.
    batches = (
        [{"Name": name, "Values": sorted(values)[start : start + 200]}]
        for name, values in filters.items()
        for start in range(0, len(values), 200)
    )
    return [found for one in batches for found in listed(ec2, action, key, Filters=one, **given)]


def _key_of(disk: Mapping[str, Any]) -> list[str]:
    return [disk["KmsKeyId"].rpartition("/")[2]] if disk.get("KmsKeyId") else []


def _hosts_of(volume: Mapping[str, Any]) -> list[str]:
    return [attachment.get("InstanceId", "") for attachment in volume["Attachments"]]


def _goes_with_a_host(volume: Mapping[str, Any], hosts: Collection[str]) -> bool:
    return OWNER_TAG not in tags_of(volume) and any(
        attachment.get("DeleteOnTermination") and attachment.get("InstanceId") in hosts
        for attachment in volume["Attachments"]
    )


def _buckets_of(ec2: Any, volume: Mapping[str, Any], buckets: Sequence[str]) -> Collection[str]:
    """A server that has not been updated since buckets were marked names them in its user data."""
    tags = tags_of(volume)
    if marked := buckets_in(tags).values():
        return marked
    if not buckets or OWNER_TAG not in tags:
        return ()
    for host in _hosts_of(volume):
        answer = ec2.describe_instance_attribute(InstanceId=host, Attribute="userData")
        user_data = base64.b64decode(answer["UserData"].get("Value", ""))
        return [bucket for bucket in buckets if bucket.encode() in user_data]
    return buckets if BUCKETS_TAG in tags else ()
