"""Looks up what earlier updates left in the cloud and the state. It decides nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pulumi
import pulumi_aws as aws

from moorings.aws.gitlab.records import BEFORE_HOST_TAG, DEPLOYED_TAG, SOURCE_TAG, Deployment
from moorings.lifecycle import REPORT_TAG
from moorings.lookups import look_up
from moorings.ownership import OWNER_TAG, Owner

_BY_OWNER = f"tag:{OWNER_TAG}"


@dataclass(frozen=True, kw_only=True)
class Disk:
    """A volume or a snapshot."""

    id: str
    size: int
    tags: Mapping[str, str]

    @property
    def deployment(self) -> Deployment | None:
        return Deployment.parse(self.tags[DEPLOYED_TAG]) if DEPLOYED_TAG in self.tags else None


@dataclass(frozen=True, kw_only=True)
class Volume(Disk):
    zone: str
    kms_key_arn: str | None = None
    attached: bool = False

    @property
    def source(self) -> str | None:
        return self.tags.get(SOURCE_TAG)

    @property
    def report(self) -> str | None:
        return self.tags.get(REPORT_TAG)


@dataclass(frozen=True, kw_only=True)
class Snapshot(Disk):
    complete: bool = True


@dataclass(frozen=True)
class Survey:
    owner: Owner
    opts: pulumi.InvokeOptions | None

    @property
    def name(self) -> str:
        return self.owner.name

    def own_volumes(self) -> list[Volume]:
        return [each for tag in self._owner_tags for each in self._volumes(_BY_OWNER, tag)]

    def volume(self, volume_id: str) -> Volume | None:
        return next(iter(self._volumes("volume-id", volume_id)), None)

    def snapshot(self, snapshot_id: str) -> Snapshot | None:
        if not self._snapshot_ids({"snapshot-id": snapshot_id}):
            return None
        found = look_up(aws.ebs.get_snapshot, snapshot_ids=[snapshot_id], opts=self.opts)
        return Snapshot(
            id=snapshot_id,
            size=int(found.volume_size),
            tags=found.tags or {},
            complete=found.state == "completed",
        )

    def has_snapshot_before(self, volume_id: str, host: int) -> bool:
        return bool(
            self._snapshot_ids({"volume-id": volume_id, f"tag:{BEFORE_HOST_TAG}": str(host)})
        )

    def interface_subnets(self) -> list[str]:
        return [each.subnet_id for each in self._interfaces()]

    def hosts(self) -> list[str]:
        """Those that hold the server's network interface."""
        return [host.instance_id for each in self._interfaces() for host in each.attachments or []]

    def host_lacks(self, attribute: str, values: Sequence[str]) -> bool:
        """Whether there is a host, and its attribute has none of these values."""
        hosts = self.hosts()
        if not hosts:
            return False
        alike = look_up(
            aws.ec2.get_instances,
            filters=[
                {"name": "instance-id", "values": hosts},
                {"name": attribute, "values": values},
            ],
            instance_state_names=["pending", "running", "stopping", "stopped"],
            opts=self.opts,
        )
        return not alike.ids

    @cached_property
    def _owner_tags(self) -> list[str]:
        return self.owner.tags(lambda tag: self._volume_ids({_BY_OWNER: tag}))

    def _interfaces(self) -> list[aws.ec2.GetNetworkInterfaceResult]:
        own = look_up(
            aws.ec2.get_network_interfaces,
            filters=[{"name": _BY_OWNER, "values": self._owner_tags}],
            opts=self.opts,
        )
        return [
            look_up(aws.ec2.get_network_interface, id=each, opts=self.opts)
            for each in own.ids or []
        ]

    def _volumes(self, name: str, value: str) -> list[Volume]:
        ids = self._volume_ids({name: value})
        attached = self._volume_ids({name: value, "status": "in-use"}) if ids else []
        found = [
            look_up(
                aws.ebs.get_volume,
                filters=[{"name": "volume-id", "values": [each]}],
                opts=self.opts,
            )
            for each in sorted(ids)
        ]
        return [
            Volume(
                id=volume.id,
                size=int(volume.size),
                tags=volume.tags or {},
                zone=volume.availability_zone,
                kms_key_arn=volume.kms_key_id or None,
                attached=volume.id in attached,
            )
            for volume in found
        ]

    def _volume_ids(self, filters: Mapping[str, str]) -> list[str]:
        found = look_up(
            aws.ebs.get_ebs_volumes,
            filters=[{"name": name, "values": [value]} for name, value in filters.items()],
            opts=self.opts,
        )
        return list(found.ids or [])

    def _snapshot_ids(self, filters: Mapping[str, str]) -> list[str]:
        found = look_up(
            aws.ebs.get_snapshot_ids,
            filters=[{"name": name, "values": [value]} for name, value in filters.items()],
            opts=self.opts,
        )
        return list(found.ids or [])
