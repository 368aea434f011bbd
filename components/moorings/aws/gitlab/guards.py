"""The reasons to refuse an update, as plain functions of what is asked and what exists."""

import shlex
from collections.abc import Iterator, Sequence

from moorings import lifecycle
from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.survey import Snapshot, Volume
from moorings.aws.gitlab.versions import Release, is_stop, upgrade_problem
from moorings.ownership import OWNER_TAG
from moorings.stack_state import StoredResource


def volume_problems(
    settings: GitLabSettings, key: str | None, volume: Volume, managed: bool
) -> Iterator[str]:
    if settings.availability_zone != volume.zone:
        yield (
            f"the data is in {volume.zone}, and a volume cannot move to "
            f"{settings.availability_zone}. Keep {volume.zone}, or restore a snapshot there."
        )
    if settings.volume_size is not None and settings.volume_size < volume.size:
        yield (
            f"{volume.id} has {volume.size} GiB, and a volume cannot shrink to "
            f"{settings.volume_size}. Set its size to {volume.size} or more."
        )
    elif settings.volume_size not in (None, volume.size) and not managed:
        yield f"{volume.id} is not this stack's to resize. Grow it where it is managed."
    if key is not None and key != volume.kms_key_arn:
        yield (
            f"{volume.id} has the key {volume.kms_key_arn}, and a volume's key cannot change. "
            "Keep that key, or restore a snapshot with the new one."
        )


def upgrade_problems(target: Release, volume: Volume) -> Iterator[str]:
    if volume.deployment is None:
        return  # Only the host can tell this data's version, and it does so at boot.
    current = volume.deployment.release
    if problem := upgrade_problem(current, target):
        yield problem
        return
    leaves_stop = target.version.series > current.version.series and is_stop(current.version)
    # With no report at all, no host has ever mounted the volume and reached EC2.
    if leaves_stop and volume.report not in (None, f"{current} ready"):
        yield (
            f"{current.version} is a required stop, whose background migrations must finish "
            f"before {target.version}, and the host reports {volume.report!r}. Stay on "
            f"{current.version} until `moorings status` says that it is ready."
        )


def restore_problems(settings: GitLabSettings, snapshot: Snapshot) -> Iterator[str]:
    if not snapshot.complete:
        yield f"{snapshot.id} is not complete. Wait for it, or choose another snapshot."
    if snapshot.deployment and snapshot.deployment.release != settings.release:
        release = snapshot.deployment.release
        yield (
            f"{snapshot.id} holds the data of GitLab {release}. Restore it with the version "
            f"{release.version} and the edition {release.edition}, and upgrade afterwards."
        )
    if settings.volume_size is not None and settings.volume_size < snapshot.size:
        yield f"{snapshot.id} needs {snapshot.size} GiB. Set the volume's size to that or more."


def stale_data_problems(chosen: Volume | None, volumes: Sequence[Volume]) -> Iterator[str]:
    """Deleting a line from the settings must not put GitLab on older data, or on none."""
    live = live_volume(volumes)
    if live is not None and live != chosen:
        instead = f"the older data on {chosen.id}" if chosen else "a blank volume"
        setting = (
            f"the snapshot id {live.source}"
            if (live.source or "").startswith("snap-")
            else f"the volume id {live.id}"
        )
        yield (
            f"the live data is on {live.id}, and these settings would start GitLab on {instead}. "
            f"Set {setting} to stay on the live data, or a volume id to choose another on purpose."
        )


def live_volume(volumes: Sequence[Volume]) -> Volume | None:
    used = {volume.deployment.host: volume for volume in volumes if volume.deployment}
    return used[max(used)] if used else None


def forgotten_volume_problems(
    volumes: Sequence[Volume], stored: Sequence[StoredResource]
) -> Iterator[str]:
    """Declaring a volume that the state has lost would make a new one in its place."""
    known = {resource.get("id") for resource in stored}
    for volume in volumes:
        if volume.id not in known:
            yield (
                f"{volume.id} holds this server's data, but the stack's state does not have it. "
                f"To run on it, set it as the volume id. To start without it, remove its tag "
                f"{OWNER_TAG}."
            )


def stray_host_problems(hosts: Sequence[str], stored: Sequence[StoredResource]) -> Iterator[str]:
    """A killed update can launch a host and never record it."""
    known = {resource.get("id") for resource in stored}
    for host in hosts:
        if host not in known:
            yield (
                f"an interrupted update launched {host}, which holds the server's interface and "
                "never had its data. Terminate it, wait until it is gone, then run `pulumi up` "
                f"again:\naws ec2 terminate-instances --instance-ids {host}"
            )


def interrupted_replacement_problems(stored: Sequence[StoredResource], stack: str) -> Iterator[str]:
    """Retrying would delete these a second time, which corrupts the state before CLI 3.131."""
    pending = [resource for resource in stored if resource.get("pendingReplacement")]
    hosts = [resource for resource in pending if resource["type"] in lifecycle.HOSTS]
    commands = [
        shlex.join(
            [
                "pulumi",
                "state",
                "delete",
                "--stack",
                stack,
                "--target-dependents",
                "--yes",
                each["urn"],
            ]
        )
        for each in hosts or pending
    ]
    if commands:
        yield (
            "the last update failed while it replaced the host, and a plain retry would corrupt "
            "the stack's state. The data is safe. Drop what is already gone from the state, then "
            "run `pulumi up` again:\n" + "\n".join(commands)
        )
