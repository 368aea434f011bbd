"""The guards of a cutover, and what it must keep of the adopted host."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from moorings.aws.gitlab import children
from moorings.aws.gitlab.guards.facts import ServerFacts
from moorings.aws.gitlab.records import ROOT_DISK_TAG
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.component.stored import StoredResource, stored_value
from moorings.problems import Problem

_PROTECTIONS = {"disableApiStop": "stop", "disableApiTermination": "termination"}


@dataclass(frozen=True)
class RootDisk:
    host_id: str
    volume_id: str


def outgoing_host(settings: GitLabSettings, facts: ServerFacts) -> StoredResource:
    """The adopted host, from the start of its cutover until Pulumi has deleted it."""
    return _adopted_host(settings, facts) if settings.cutover else {}


def root_disk_to_snapshot(
    settings: GitLabSettings, number: int, facts: ServerFacts
) -> RootDisk | None:
    """Its snapshot stays declared until the next host, unless it has been deleted."""
    stored = facts.deployed.find(children.ROOT_SNAPSHOT.of(str(number)))
    if stored.get("id") in facts.root_snapshots:
        inputs = stored["inputs"]
        return RootDisk(inputs["tags"][ROOT_DISK_TAG], inputs["volumeId"])
    host = outgoing_host(settings, facts)
    volume_id = stored_value(host, "outputs", "rootBlockDevice.volumeId")
    return RootDisk(host["id"], volume_id) if volume_id else None


def cutover_problems(settings: GitLabSettings, facts: ServerFacts) -> Iterator[Problem]:
    # Deleting reads its flags from the stored state, and an import stores none.
    attachment = facts.deployed.find(children.ATTACHMENT)
    if attachment and not stored_value(attachment, "inputs", "stopInstanceBeforeDetaching"):
        yield Problem(
            "cutover-too-early",
            "the cutover would pull the volume from a running GitLab. Run one `pulumi up` without "
            "it first, which records that the host must be stopped.",
        )
    host = _adopted_host(settings, facts)
    for output, kind in _PROTECTIONS.items():
        if stored_value(host, "outputs", output):
            yield Problem(
                "host-is-protected",
                f"{host['id']} has {kind} protection, so the cutover could not finish. Run this, "
                "and then `pulumi refresh`:\naws ec2 modify-instance-attribute --instance-id "
                f"{host['id']} --no-disable-api-{kind}",
            )
    yield from facts.machines.cutover_problems(settings)


def unfinished_problems(settings: GitLabSettings, facts: ServerFacts) -> Iterator[Problem]:
    """Without `cutover`, Pulumi would launch a twin of the adopted host, and delete that."""
    host = _adopted_host(settings, facts)
    if host in facts.deployed.replaced and not settings.cutover:
        yield Problem(
            "cutover-unfinished",
            f"the last update began to replace {host['id']}, and these settings would delete it. "
            "Set cutover to true again to go on. To go back to that host, run this first:\n"
            + shlex.join(["moorings", "upgrade", "--abandon", "--stack", facts.stack]),
        )


def _adopted_host(settings: GitLabSettings, facts: ServerFacts) -> StoredResource:
    adopted = settings.adopted.host
    hosts = [facts.deployed.find(children.HOST), *facts.deployed.replaced]
    return next((host for host in hosts if adopted and host.get("id") == adopted.id), {})
