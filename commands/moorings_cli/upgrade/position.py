"""How far an upgrade has come, read from the state and the cloud. It keeps no record of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from moorings.aws.gitlab import boot, children
from moorings.aws.gitlab.guards.interruption import (
    DROP,
    RETRIES_SAFELY_SINCE,
    half_replaced,
    stray_hosts,
)
from moorings.aws.gitlab.ownership import identity_of
from moorings.aws.gitlab.records import DEPLOYED_TAG, SERVER_TAG, Deployment, has_been_opened
from moorings.aws.gitlab.versions import Release
from moorings.component.stored import StoredResource, stored_value
from moorings.exits import CouldNotRun, Stopped
from moorings.lifecycle import REPORT_TAG
from moorings.lifecycle.urns import name_of
from moorings_cli.shared.aws_clients import AwsClients, tags_of
from moorings_cli.shared.engine import Engine
from moorings_cli.shared.gitlab_probe import GitLabProbe
from moorings_cli.shared.host_probe import HostProbe
from moorings_cli.shared.observations import Probe
from moorings_cli.shared.stored_gitlab import gitlab_servers
from moorings_cli.shared.target import require_idle

_GONE = ("shutting-down", "terminated")


@dataclass(frozen=True)
class Repair:
    words: str
    make: Callable[[], object]


class Position:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.state = engine.export()
        stored = self.state.with_replaced
        servers = [server for server in gitlab_servers(stored) if "volumeId" in server.outputs]
        if len(servers) != 1 or not servers[0].at_home:
            raise CouldNotRun(
                f"This stack has {len(servers)} deployed GitLab servers, and an upgrade takes one. "
                "Deploy with `pulumi up`."
            )
        self.server, self._clients = servers[0], AwsClients(stored)
        self._clients.require_account_of(self.server.resources)
        self._ec2 = self._clients.of(self.server.at_home, "ec2")
        self._host = self.server.find(children.HOST)

    @property
    def probe(self) -> GitLabProbe:
        balancing = self._clients.of(self.server.at_home, "elbv2")
        return GitLabProbe(self.server.name, self.server.outputs, balancing, self._ec2)

    @property
    def probes(self) -> list[Probe]:
        return [HostProbe(self.server, self._ec2), self.probe]

    @property
    def is_interrupted(self) -> bool:
        is_pending = self.state.pending_operations or half_replaced(self.server)
        return bool(is_pending or self.server.replaced) or not self._is_attached

    def release(self) -> Release:
        """The release in the volume's tag. The stack's output can be ahead of it."""
        if record := self._volume_tags().get(DEPLOYED_TAG):
            return Deployment.parse(record).release
        return Release.parse(self.server.outputs["release"])

    def kept_adopted_host(self) -> StoredResource | None:
        """The adopted host, if its cutover has moved the volume and GitLab has not opened it."""
        tags = self._volume_tags()
        is_adopted = (
            DEPLOYED_TAG in tags and Deployment.parse(tags[DEPLOYED_TAG]).boot == children.ADOPTED
        )
        if not (is_adopted and self._is_attached) or has_been_opened(tags):
            return None
        holder = stored_value(self.server.find(children.ATTACHMENT), "inputs", "instanceId")
        replaced = (host for host in self.server.replaced if host["type"] == children.HOST.type)
        # Every host that Moorings launches has this tag.
        adopted = (
            host for host in replaced if not stored_value(host, "inputs", f"tags.{SERVER_TAG}")
        )
        return next((host for host in adopted if host["id"] != holder), None)

    def give_the_volume_back(self, host: str) -> None:
        """Moves the volume to this host, and starts it. Each step can be repeated."""
        volume = self.server.outputs["volumeId"]
        device = stored_value(self.server.find(children.ATTACHMENT), "inputs", "deviceName")
        if (holder := self.holder()) not in (None, host):
            self._ec2.stop_instances(InstanceIds=[holder])
            self._ec2.get_waiter("instance_stopped").wait(InstanceIds=[holder])
            if has_been_opened(self._volume_tags()):
                self._ec2.start_instances(InstanceIds=[holder])
                raise Stopped(
                    "stack-changed",
                    f"{holder} has opened the data meanwhile, and is starting again. Run "
                    "`pulumi up` to finish the cutover.",
                )
            self._ec2.detach_volume(VolumeId=volume, InstanceId=holder, Device=device)
        if holder != host:
            self._ec2.get_waiter("volume_available").wait(VolumeIds=[volume])
            self._ec2.attach_volume(VolumeId=volume, InstanceId=host, Device=device)
            self._ec2.get_waiter("volume_in_use").wait(VolumeIds=[volume])
        self._ec2.delete_tags(Resources=[volume], Tags=[{"Key": REPORT_TAG}])
        self._ec2.start_instances(InstanceIds=[host])

    def _volume_tags(self) -> dict[str, str]:
        wanted = [{"Name": "volume-id", "Values": [self.server.outputs["volumeId"]]}]
        found = self._ec2.describe_volumes(Filters=wanted)["Volumes"]
        return tags_of(found[0]) if found else {}

    def holder(self) -> str | None:
        """The id of the host that has the volume."""
        found = self._ec2.describe_volumes(VolumeIds=[self.server.outputs["volumeId"]])
        return next((link["InstanceId"] for link in found["Volumes"][0]["Attachments"]), None)

    def is_stopped(self, host: str) -> bool:
        return not self._hosts({"instance-id": host, "instance-state-name": "running"})

    def runs(self, release: Release) -> bool:
        return self._is_attached and self._host_release == release

    def waits_for_the_volume(self, release: Release) -> bool:
        """Whether a new host runs without the volume. An outgoing one would be stopped."""
        is_waiting = not self._is_attached and self._host_release == release
        return is_waiting and not self.is_stopped(self._host["id"])

    def repairs(self) -> Iterator[Repair]:
        """The repairs that the guards would ask for after an interrupted update."""
        if (urns := half_replaced(self.server)) and self._engine.version() < RETRIES_SAFELY_SINCE:
            for urn in urns:
                words = f"Drop {name_of(urn)} from the state, since it is gone already."
                yield Repair(words, partial(self._engine.run, *DROP, urn))
        for host in self._stray_hosts():
            words = f"Terminate {host}, which was launched and never had the data."
            yield Repair(words, partial(self._terminate, host))

    def _stray_hosts(self) -> list[str]:
        identity = identity_of(self.server)
        if not identity or children.HOST.type not in self.state.pending_creates:
            return []
        found = self._hosts({f"tag:{SERVER_TAG}": identity})
        existing = (host for host in found if host["State"]["Name"] not in _GONE)
        return stray_hosts(self.server, (host["InstanceId"] for host in existing))

    @property
    def _is_attached(self) -> bool:
        return bool(self.server.find(children.ATTACHMENT))

    @property
    def _host_release(self) -> Release | None:
        text = self._host.get("inputs", {}).get("userData")
        return boot.release_in(text) if isinstance(text, str) else None

    def _hosts(self, wanted: dict[str, str]) -> list[Any]:
        filters = [{"Name": name, "Values": [value]} for name, value in wanted.items()]
        launches = self._ec2.describe_instances(Filters=filters)["Reservations"]
        return [host for launch in launches for host in launch["Instances"]]

    def _terminate(self, host: str) -> None:
        """Only while no update runs, since a running update's new host is unrecorded too."""
        now = Position(self._engine)
        require_idle(self._engine, now.state)
        if host == now.holder() or host not in now._stray_hosts():
            raise Stopped(
                "stack-changed",
                f"{host} has gone into use meanwhile, and was left. Run this again.",
            )
        self._ec2.terminate_instances(InstanceIds=[host])
        self._ec2.get_waiter("instance_terminated").wait(InstanceIds=[host])
