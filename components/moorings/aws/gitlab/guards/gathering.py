"""Looks up the facts about a GitLab server, in at most three rounds. It decides nothing."""

from asyncio import gather
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pulumi

from moorings.arguments.outputs import existing
from moorings.aws.account import current_account
from moorings.aws.gitlab import children, progress
from moorings.aws.gitlab.boot.configuration import secret_parameters
from moorings.aws.gitlab.guards.buckets import own_buckets
from moorings.aws.gitlab.guards.dns import dns_facts
from moorings.aws.gitlab.guards.facts import Disk, ServerFacts, Snapshot, Volume
from moorings.aws.gitlab.guards.hosts import has_separate_interface
from moorings.aws.gitlab.guards.interruption import RETRIES_SAFELY_SINCE, half_replaced
from moorings.aws.gitlab.ownership import identity_of, volumes_of
from moorings.aws.gitlab.records import BEFORE_HOST_TAG, FOR_HOST_TAG, SERVER_TAG
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.aws.launching import machines
from moorings.component.lookups import Answer, LookupFailed, filters, find, look_up, nothing
from moorings.component.running_cli import running_cli
from moorings.component.state import deployed, owner_of, qualified_stack
from moorings.component.stored import OWNER_TAG, Deployed, stored_value
from moorings.lifecycle.properties import is_unknown

_EXISTING = ["pending", "running", "stopping", "stopped"]
_NOT_FAILED = {"status": ["pending", "completed"]}


async def gather_facts(
    name: str,
    settings: GitLabSettings,
    subnet_id: object,
    opts: pulumi.InvokeOptions | None,
    formerly: Sequence[str],
) -> ServerFacts:
    state = await deployed(children.COMPONENT, name, formerly)
    ask = _Lookups(state, opts)
    deployed_type = stored_value(state.find(children.HOST), "outputs", "instanceType")
    types = list(dict.fromkeys(filter(None, [settings.instance_type, deployed_type])))
    lookups: dict[str, Awaitable[Any]] = {
        "account": current_account(opts),
        "found_volumes": ask.found_volumes([name, *formerly]),
        "named_volume": ask.volume(_if_known(settings.volume_id)),
        "named_snapshot": ask.snapshot(_if_known(settings.snapshot_id)),
        "origin": ask.origin(_if_known(settings.volume_id)),
        "last_snapshot": ask.last_snapshot(),
        "hosts": ask.hosts(),
        "host_snapshot": ask.host_snapshot(),
        "root_snapshots": ask.root_snapshots(),
        "host_awaits_snapshot": ask.host_is_at([progress.AWAITING_SNAPSHOT]),
        "host_is_before_the_data": ask.host_is_at(progress.BEFORE_THE_DATA),
        "machines": machines(settings.ami, types, opts),
        "is_offered": ask.offers(settings.instance_type, settings.availability_zone),
        "subnet_zone": ask.zone_of(_if_known(subnet_id)),
        "dns": dns_facts(settings, state, opts),
        "unreadable_parameters": ask.unreadable(secret_parameters(settings).values()),
        "key_is_usable": ask.key_is_usable(existing(settings.kms_key_arn)),
        "key_is_aws_managed": ask.key_is_aws_managed(existing(settings.kms_key_arn)),
        "missing_buckets": ask.missing_buckets(settings.object_storage.buckets.values()),
        "taken_buckets": ask.taken_buckets(settings, owner_of(name)),
        "regions": ask.regions(settings),
        "adopted_user_data": ask.adopted_user_data(settings),
    }
    is_interrupted = half_replaced(state)
    return ServerFacts(
        stack=qualified_stack(),
        owner=owner_of(name),
        former_owners=list(map(owner_of, formerly)),
        deployed=state,
        cli_retries_safely=not is_interrupted or running_cli().version() >= RETRIES_SAFELY_SINCE,
        **dict(zip(lookups, await gather(*lookups.values()), strict=True)),
    )


class _Lookups:
    def __init__(self, state: Deployed, opts: pulumi.InvokeOptions | None) -> None:
        self._state = state
        self._opts = opts
        self._host = state.find(children.HOST)
        self._replaced = [
            host["id"] for host in state.replaced if host["type"] == children.HOST.type
        ]

    async def found_volumes(self, names: Sequence[str]) -> list[Volume]:
        stored = volumes_of(self._state)
        tagged, _ = await gather(
            self._volume_ids({f"tag:{OWNER_TAG}": list(map(owner_of, names))}),
            self._volumes(stored),
        )
        return await self._volumes([*stored, *tagged])

    async def volume(self, volume_id: str | None) -> Volume | None:
        if volume_id is None:
            return None
        by_id, hosts = {"volume-id": volume_id}, [self._host.get("id"), *self._replaced]
        found, in_use, attached = await gather(
            find("aws:ebs/getVolume", self._opts, filters=filters(by_id)),
            self._volume_ids({**by_id, "status": "in-use"}),
            gather(*map(self._volumes_on, hosts)),
        )
        holders = [host for host, ids in zip(hosts, attached, strict=True) if volume_id in ids]
        if not found:
            return None
        disk = Disk(id=volume_id, size=int(found["size"]), tags=found.get("tags") or {})
        before = disk.record and await self._newest_snapshot(
            {**by_id, f"tag:{BEFORE_HOST_TAG}": str(disk.record.host)}
        )
        return Volume(
            **vars(disk),
            zone=found["availabilityZone"],
            snapshot_id=found.get("snapshotId") or None,
            kms_key_arn=found.get("kmsKeyId") or None,
            kind=found.get("volumeType") or "gp3",
            iops=int(found.get("iops") or 0) or None,
            throughput=int(found.get("throughput") or 0) or None,
            in_use=bool(in_use),
            on_our_host=bool(holders),
            host_id=next((host for host in holders if host in self._replaced), None),
            is_snapshotted=bool(before),
            earlier_record=before.record if before else None,
        )

    async def snapshot(self, snapshot_id: str | None) -> Snapshot | None:
        found = snapshot_id and await find(
            "aws:ebs/getSnapshot", self._opts, snapshotIds=[snapshot_id]
        )
        return _snapshot(str(snapshot_id), found) if found else None

    async def origin(self, volume_id: str | None) -> Snapshot | None:
        volume = await self.volume(volume_id)
        return await self.snapshot(volume.snapshot_id) if volume else None

    async def last_snapshot(self) -> str | None:
        volume_id = self._state.outputs.get("volumeId")
        if volume_id is None or await self.volume(volume_id):
            return None
        newest = await self._newest_snapshot({"volume-id": volume_id, "status": "completed"})
        return newest.id if newest else None

    async def hosts(self) -> list[str]:
        """An unrecorded host has the server's identity or, from Moorings 0.1, its interface."""
        interface = self._state.find(children.INTERFACE).get("id")
        known = {"instance-id": self._host.get("id"), f"tag:{SERVER_TAG}": identity_of(self._state)}
        holding, found = await gather(
            find("aws:ec2/getNetworkInterface", self._opts, id=interface)
            if interface
            else nothing(),
            gather(*(self._instance_ids({key: value}) for key, value in known.items() if value)),
        )
        holders = (link["instanceId"] for link in (holding or {}).get("attachments") or [])
        return [*holders, *(host for ids in found for host in ids)]

    async def host_snapshot(self) -> Snapshot | None:
        if not self._host or has_separate_interface(self._host):
            return None
        return await self._newest_snapshot({f"tag:{FOR_HOST_TAG}": self._host["id"], **_NOT_FAILED})

    async def root_snapshots(self) -> list[str]:
        stored = self._state.keys(children.ROOT_SNAPSHOT).values()
        found = await gather(*(self.snapshot(snapshot.get("id")) for snapshot in stored))
        return [snapshot.id for snapshot in found if snapshot]

    async def host_is_at(self, phases: Sequence[str]) -> bool:
        if not self._host or has_separate_interface(self._host):
            return False
        values = [f"{self._host['id']} {phase}" for phase in phases]
        return self._host["id"] in await self._instance_ids(
            {f"tag:{progress.PROGRESS_TAG}": values}
        )

    async def offers(self, instance_type: str, zone: str) -> bool:
        found = await look_up(
            "aws:ec2/getInstanceTypeOfferings",
            self._opts,
            locationType="availability-zone",
            filters=filters({"instance-type": instance_type, "location": zone}),
        )
        return bool(found.get("instanceTypes"))

    async def zone_of(self, subnet_id: str | None) -> str | None:
        if subnet_id in (None, stored_value(self._host, "outputs", "subnetId")):
            return None
        return str(
            (await look_up("aws:ec2/getSubnet", self._opts, id=subnet_id))["availabilityZone"]
        )

    async def unreadable(self, parameters: Iterable[object]) -> list[str]:
        async def is_readable(name: str) -> bool:
            with suppress(LookupFailed):
                await look_up("aws:ssm/getParameter", self._opts, name=name, withDecryption=False)
                return True
            return False

        return await _failing(is_readable, {name for name in map(existing, parameters) if name})

    async def key_is_usable(self, key: str | None) -> bool:
        found = await self._key(key)
        return found is not None and found.get("enabled", True)

    async def key_is_aws_managed(self, key: str | None) -> bool:
        return (await self._key(key) or {}).get("keyManager") == "AWS"

    async def missing_buckets(self, names: Iterable[str]) -> list[str]:
        async def is_here(name: str) -> bool:
            with suppress(LookupFailed):
                found, account = await gather(
                    look_up("aws:s3/getBucket", self._opts, bucket=name),
                    current_account(self._opts),
                )
                return found.get("bucketRegion") in (None, account.region)
            return False

        in_use = self._state.outputs.get(children.BUCKETS_OUTPUT) or {}
        return await _failing(is_here, {*names} - {*in_use.values()})

    async def taken_buckets(self, settings: GitLabSettings, owner: str) -> list[str]:
        async def is_free(name: str) -> bool:
            with suppress(LookupFailed):
                return not await look_up("aws:s3/getBucket", self._opts, bucket=name)
            return True

        names = own_buckets(settings, await current_account(self._opts), owner, self._state)
        made = {bucket.get("id") for bucket in self._state.keys(children.BUCKET).values()}
        return await _failing(is_free, (name for name in names.values() if name not in made))

    async def regions(self, settings: GitLabSettings) -> list[str]:
        if not (settings.backups and settings.backups.copy_to_region):
            return []
        return list((await look_up("aws:index/getRegions", self._opts)).get("names") or [])

    async def adopted_user_data(self, settings: GitLabSettings) -> str | None:
        """Read from EC2, since older Terraform states hold only a hash of it."""
        old = settings.adopted.host
        if old is None or (
            settings.cutover and self._state.find(children.HOST).get("id") != old.id
        ):
            return None
        found = await find("aws:ec2/getInstance", self._opts, instanceId=old.id, getUserData=True)
        return None if found is None else found.get("userDataBase64") or ""

    async def _key(self, key: str | None) -> Answer | None:
        try:
            return await find("aws:kms/getKey", self._opts, keyId=key) if key else {}
        except LookupFailed:
            return {}  # Using a key through EC2 takes no right to describe it.

    async def _volumes(self, ids: Iterable[str | None]) -> list[Volume]:
        found = await gather(*map(self.volume, sorted(set(filter(None, ids)))))
        return [volume for volume in found if volume]

    async def _volumes_on(self, host_id: str | None) -> list[str]:
        return await self._volume_ids({"attachment.instance-id": host_id} if host_id else {})

    async def _instance_ids(self, wanted: Mapping[str, str | Sequence[str]]) -> list[str]:
        found = wanted and await look_up(
            "aws:ec2/getInstances",
            self._opts,
            filters=filters(wanted),
            instanceStateNames=_EXISTING,
        )
        return list((found or {}).get("ids") or [])

    async def _volume_ids(self, wanted: dict[str, str | list[str]]) -> list[str]:
        found = wanted and await look_up(
            "aws:ebs/getEbsVolumes", self._opts, filters=filters(wanted)
        )
        return list((found or {}).get("ids") or [])

    async def _newest_snapshot(self, wanted: Mapping[str, str | Sequence[str]]) -> Snapshot | None:
        found = await find(
            "aws:ebs/getSnapshot", self._opts, filters=filters(wanted), mostRecent=True
        )
        return _snapshot(found["snapshotId"], found) if found else None


async def _failing(test: Callable[[str], Awaitable[bool]], names: Iterable[str]) -> list[str]:
    ordered = sorted(names)
    passed = await gather(*map(test, ordered))
    return [name for name, passes in zip(ordered, passed, strict=True) if not passes]


def _snapshot(snapshot_id: str, found: Answer) -> Snapshot:
    return Snapshot(
        id=snapshot_id,
        size=int(found["volumeSize"]),
        tags=found.get("tags") or {},
        complete=found["state"] == "completed",
        volume_id=found.get("volumeId"),
    )


def _if_known(value: object) -> str | None:
    return None if value is None or is_unknown(value) else str(value)
