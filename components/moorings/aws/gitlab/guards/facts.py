"""The results of the lookups about a GitLab server, as plain values."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from moorings.aws.account import Account
from moorings.aws.gitlab.ownership import Asset, Claim, Owner, Verdict, judge
from moorings.aws.gitlab.records import DEPLOYED_TAG, Deployment
from moorings.aws.launching import Machines
from moorings.component.stored import Deployed


@dataclass(frozen=True, kw_only=True)
class Disk:
    """A volume or a snapshot."""

    id: str
    size: int
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def record(self) -> Deployment | None:
        return Deployment.parse(self.tags[DEPLOYED_TAG]) if DEPLOYED_TAG in self.tags else None


@dataclass(frozen=True, kw_only=True)
class Volume(Disk):
    zone: str
    snapshot_id: str | None = None
    """The snapshot that it was created from."""
    kms_key_arn: str | None = None
    kind: str = "gp3"
    iops: int | None = None
    throughput: int | None = None
    in_use: bool = False
    on_our_host: bool = False
    """It is attached to a host that the state has."""
    host_id: str | None = None
    """That host's id, if it is a replaced one."""
    is_snapshotted: bool = False
    """The snapshot taken before the recorded host got the volume still exists."""
    earlier_record: Deployment | None = None
    """The `moorings-deployed` tag of that snapshot."""

    @property
    def asset(self) -> Asset:
        elsewhere = self.in_use and not self.on_our_host
        return Asset(kind="volume", id=self.id, tags=self.tags, is_attached_elsewhere=elsewhere)


@dataclass(frozen=True, kw_only=True)
class Snapshot(Disk):
    complete: bool = True
    volume_id: str | None = None

    @property
    def asset(self) -> Asset:
        return Asset(kind="snapshot", id=self.id, tags=self.tags, volume_id=self.volume_id)


@dataclass(frozen=True, kw_only=True)
class Zone:
    id: str
    name: str
    is_private: bool = False

    def holds(self, domain: str) -> bool:
        return f".{domain}".endswith(f".{self.name}")


@dataclass(frozen=True, kw_only=True)
class Dns:
    hosted: Zone | None = None
    """Either zone is None if a preview cannot know its id."""
    validating: Zone | None = None
    taken: Collection[str] = ()
    """The new names that already have a record."""
    records: Sequence[Asset] = ()
    """The records in the state, as Route 53 has them now."""


@dataclass(frozen=True, kw_only=True)
class ServerFacts:
    account: Account
    stack: str
    owner: str = ""
    """The value of this server's `moorings-owner` tag."""
    deployed: Deployed
    former_owners: Collection[str] = ()
    """The values of that tag under the names of its aliases."""
    found_volumes: Sequence[Volume]
    """The volumes that have its owner tag or are in the state."""
    named_volume: Volume | None = None
    """The volume that `volume_id` names, if it exists."""
    named_snapshot: Snapshot | None = None
    origin: Snapshot | None = None
    """The snapshot that the named volume was created from, if it still exists."""
    hosts: Collection[str] = ()
    """The server's instances that exist, whether or not the state has them."""
    host_snapshot: Snapshot | None = None
    """The snapshot that was taken for the state's host, unless it failed."""
    root_snapshots: Collection[str] = ()
    """The ids of the state's snapshots of an adopted host's root disk that still exist."""
    host_awaits_snapshot: bool = False
    host_is_before_the_data: bool = False
    """The host says that it has never opened its volume."""
    machines: Machines
    """Describes the image, and both the wanted and the deployed instance type."""
    is_offered: bool = True
    """The availability zone offers the instance type."""
    subnet_zone: str | None = None
    dns: Dns = Dns()
    unreadable_parameters: Collection[str] = ()
    key_is_usable: bool = True
    key_is_aws_managed: bool = False
    missing_buckets: Collection[str] = ()
    """Buckets that the settings newly name, and that cannot be found in this region."""
    taken_buckets: Collection[str] = ()
    """Buckets that this update would create, and that exist already."""
    regions: Collection[str] = ()
    """The account's enabled regions. Looked up only if backups are copied to another."""
    last_snapshot: str | None = None
    """The newest snapshot of the last update's volume, if that volume is gone."""
    adopted_user_data: str | None = None
    """In base64, while the adopted host exists."""
    cli_retries_safely: bool = True

    @cached_property
    def verdicts(self) -> Mapping[str, Verdict]:
        """The ownership of each volume, snapshot and DNS record, by id."""
        names = [self.owner, *self.former_owners]
        disks = [*self.found_volumes, self.named_volume, self.named_snapshot, self.origin]
        assets = [*(disk.asset for disk in disks if disk), *self.dns.records]
        return judge(Claim.of(dict.fromkeys(names, self.deployed)), assets)

    @cached_property
    def volumes(self) -> Sequence[Volume]:
        """The found volumes, less any of another server's that `volume_id` does not name."""
        return [
            volume
            for volume in self.found_volumes
            if self.verdicts[volume.id].owner is not Owner.OTHERS or volume == self.named_volume
        ]
