"""What GitLab keeps through a destroy, and how each kind of it is deleted."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from botocore.exceptions import ClientError

from moorings.aws.gitlab import children
from moorings.aws.gitlab.records import SOURCE_TAG
from moorings.component.stored import OWNER_TAG, StoredResource
from moorings_cli.engine import stack_of
from moorings_cli.exits import CouldNotRun
from moorings_cli.snapshots.catalogue import snapshots_in
from moorings_cli.status.aws_clients import AwsClients, listed, tags_of
from moorings_cli.stored_gitlab import gitlab_servers

_LEAST_KEY_WAIT_DAYS = 7
_VAULT_PATIENCE = 900


@dataclass(frozen=True)
class Leftover:
    id: str
    words: str
    delete: Callable[[], object]


class Leftovers:
    def __init__(self, stored: Sequence[StoredResource]) -> None:
        self._stored, self._clients = stored, AwsClients(stored)
        self._clients.require_account_of(stored)
        servers = gitlab_servers(stored)
        self._children = [each for server in servers for each in server.resources]
        self._loans = [mark for each in servers if (mark := each.find(children.OWNER_MARK))]

    def marks(self) -> Iterator[Leftover]:
        """Those on what is not the stack's own. A destroy keeps them, and forgets them."""
        for mark in self._loans:
            volume, untag = mark["inputs"]["resourceId"], self._clients.of(mark, "ec2").delete_tags
            delete = partial(untag, Resources=[volume], Tags=[{"Key": OWNER_TAG}])
            yield Leftover(volume, f"the tag {OWNER_TAG} of {volume}, which itself stays", delete)
        yield from self._proofs()

    def data(self) -> Iterator[Leftover]:
        """Keys come last, so whatever an interruption leaves can still be read."""
        # By tag, in every region of the stack: a server that was removed has left its disks too.
        regional = [each for each in self._stored if each.get("outputs", {}).get("region")]
        in_aws = (each for each in regional if each["type"].startswith("aws:"))
        for place in {each["outputs"]["region"]: each for each in in_aws}.values():
            yield from self._disks(self._clients.of(place, "ec2"))
        for vault in self._of_type(children.VAULT.type):
            yield from _vault(self._clients.of(vault, "backup"), vault["id"])
        for bucket in self._of_type(children.BUCKET.type):
            yield from _bucket(self._clients.of(bucket, "s3"), bucket["id"])
        for key in self._of_type(children.DATA_KEY.type):
            yield from _key(self._clients.of(key, "kms"), key["id"])

    def _proofs(self) -> Iterator[Leftover]:
        """A record stays if another certificate in the account, in any region, is renewed by it."""
        records = [
            each for each in self._of_type(children.PROOF.type) if each.get("retainOnDelete")
        ]
        certificates = self._of_type(children.CERTIFICATE.type)
        if not (records and certificates):
            return
        needed = self._domains_of_other_certificates(certificates)
        route53 = self._clients.of(certificates[0], "route53")
        for record in records:
            zone, name = record["outputs"]["zoneId"], record["outputs"]["name"].rstrip(".")
            if name.partition(".")[2] not in needed:
                yield from _record(route53, zone, name)

    def _of_type(self, kind: str) -> list[StoredResource]:
        return [each for each in self._children if each["type"] == kind]

    def _disks(self, ec2: Any) -> Iterator[Leftover]:
        owner = f"{stack_of(self._stored[0]['urn'])}/*"
        stored = [each["id"] for each in self._of_type(children.VOLUME.type)]
        wanted = {f"tag:{OWNER_TAG}": [owner], "volume-id": stored}
        found = (
            each
            for name, values in wanted.items()
            if values
            for each in listed(
                ec2, "describe_volumes", "Volumes", Filters=[{"Name": name, "Values": values}]
            )
        )
        volumes = sorted({each["VolumeId"] for each in found if self._is_ours(each)})
        for each in snapshots_in(ec2, owner, volumes):
            # A backup goes with its vault, and a copy is the property of whoever made it.
            if each.kind != "backup" and not each.is_copy:
                words = f"the snapshot {each.id} of {each.taken:%Y-%m-%d}, at {each.release}"
                yield Leftover(each.id, words, partial(ec2.delete_snapshot, SnapshotId=each.id))
        for volume in volumes:
            delete = partial(ec2.delete_volume, VolumeId=volume)
            yield Leftover(volume, f"the volume {volume}", delete)

    def _is_ours(self, volume: StoredResource) -> bool:
        """Not if it was lent to this stack, or has been handed on to another's host."""
        known = {each.get("id") for each in self._children}
        is_lent = volume["VolumeId"] in (each["inputs"]["resourceId"] for each in self._loans)
        is_handed_on = any(each["InstanceId"] not in known for each in volume["Attachments"])
        was_made = volume["VolumeId"] in known or SOURCE_TAG in tags_of(volume)
        return was_made and not (is_lent or is_handed_on)

    def _domains_of_other_certificates(self, ours: Sequence[StoredResource]) -> set[str]:
        regions = self._clients.of(ours[0], "ec2").describe_regions()["Regions"]
        clients = [self._clients.of(ours[0], "acm", each["RegionName"]) for each in regions]
        with ThreadPoolExecutor() as pool:
            found = [each for page in pool.map(_certificates, clients) for each in page]
        return {
            domain.lower().removeprefix("*.")
            for each in found
            if each["CertificateArn"] not in (own["id"] for own in ours)
            for domain in (each["DomainName"], *each.get("SubjectAlternativeNameSummaries", []))
        }


def _certificates(acm: Any) -> list[Any]:
    # Unless it is told, ACM lists only certificates with some kinds of key.
    kinds = {"keyTypes": ["RSA_2048", "EC_prime256v1", "EC_secp384r1"]}
    try:
        return listed(acm, "list_certificates", "CertificateSummaryList", Includes=kinds)
    except ClientError as error:
        if "service control policy" not in str(error):
            raise
        return []  # The organisation has closed this region.


def _record(route53: Any, zone: str, name: str) -> Iterator[Leftover]:
    page = route53.list_resource_record_sets(HostedZoneId=zone, StartRecordName=name, MaxItems="5")
    for each in page["ResourceRecordSets"]:
        if (each["Name"].rstrip("."), each["Type"]) == (name, "CNAME"):
            batch = {"Changes": [{"Action": "DELETE", "ResourceRecordSet": each}]}
            change = route53.change_resource_record_sets
            delete = partial(change, HostedZoneId=zone, ChangeBatch=batch)
            yield Leftover(name, f"the DNS record {name}", delete)


def _vault(backup: Any, name: str) -> Iterator[Leftover]:
    def points() -> list[Any]:
        action = "list_recovery_points_by_backup_vault"
        return listed(backup, action, "RecoveryPoints", BackupVaultName=name)

    def delete() -> None:
        deadline = time.monotonic() + _VAULT_PATIENCE
        for each in points():
            if each["Status"] != "DELETING":
                arn = each["RecoveryPointArn"]
                backup.delete_recovery_point(BackupVaultName=name, RecoveryPointArn=arn)
        while points():
            if time.monotonic() > deadline:
                raise CouldNotRun(f"The vault {name} is not empty yet. Run this again later.")
            time.sleep(5)
        backup.delete_backup_vault(BackupVaultName=name)

    vaults = listed(backup, "list_backup_vaults", "BackupVaultList")
    if name in (each["BackupVaultName"] for each in vaults):
        words = f"the vault {name} in {backup.meta.region_name}, with {len(points())} backups"
        yield Leftover(name, words, delete)


def _bucket(s3: Any, name: str) -> Iterator[Leftover]:
    def delete() -> None:
        while True:
            page = s3.list_object_versions(Bucket=name)
            versions = [*page.get("Versions", []), *page.get("DeleteMarkers", [])]
            if not versions:
                break
            objects = [{"Key": each["Key"], "VersionId": each["VersionId"]} for each in versions]
            for error in s3.delete_objects(Bucket=name, Delete={"Objects": objects}).get(
                "Errors", []
            ):
                raise CouldNotRun(f"Could not empty {name}: {error['Message']}.")
        s3.delete_bucket(Bucket=name)

    if name in (each["Name"] for each in s3.list_buckets()["Buckets"]):
        yield Leftover(name, f"the bucket {name}, with every version of its files", delete)


def _key(kms: Any, key_id: str) -> Iterator[Leftover]:
    try:
        state = kms.describe_key(KeyId=key_id)["KeyMetadata"]["KeyState"]
    except kms.exceptions.NotFoundException:
        return
    if state != "PendingDeletion":
        days = _LEAST_KEY_WAIT_DAYS
        delete = partial(kms.schedule_key_deletion, KeyId=key_id, PendingWindowInDays=days)
        yield Leftover(key_id, f"the key {key_id}, after the {days} days that KMS waits", delete)
