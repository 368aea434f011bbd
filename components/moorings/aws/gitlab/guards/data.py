"""Chooses the volume that GitLab will run on, and checks that it can."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil

from moorings.aws.gitlab.children import ADOPTED, BLANK, SOURCE_OUTPUT, restore_of, source_for
from moorings.aws.gitlab.guards.evidence import (
    evidence_of,
    is_forgotten,
    is_unused,
    live_volume,
    lost_volume,
    report_of,
    source_of,
)
from moorings.aws.gitlab.guards.facts import ServerFacts, Snapshot, Volume
from moorings.aws.gitlab.guards.stalled import STALLED, blocking_migrations, stall_advice
from moorings.aws.gitlab.records import DEPLOYED_TAG, ROOT_DISK_TAG
from moorings.aws.gitlab.settings.args import DEFAULT_VOLUME_SIZE, GitLabSettings
from moorings.aws.gitlab.settings.effects import (
    KEY_IS_FIXED,
    VOLUME_CANNOT_MOVE,
    VOLUME_CANNOT_SHRINK,
)
from moorings.aws.gitlab.versions import Release, is_stop, upgrade_problem
from moorings.component.stored import OWNER_TAG
from moorings.lifecycle.properties import is_unknown
from moorings.problems import Problem

_BASE_IOPS = 3000


@dataclass(frozen=True, kw_only=True)
class VolumeChoice:
    source: str | None
    """BLANK, ADOPTED or a restore's source. None for a volume that this stack only uses."""
    volume: Volume | None
    """None if this update creates it."""
    size: int
    retired: Mapping[str, Volume]
    """This stack's other volumes, by source. They stay declared, and protected."""


def choose_volume(settings: GitLabSettings, facts: ServerFacts) -> VolumeChoice:
    own_volumes = {key: found for found in facts.volumes if (key := source_of(found, facts))}
    source: str | None
    if settings.volume_id is None:
        source = source_for(settings.snapshot_id, settings.restore_number)
        volume = own_volumes.get(source)
    else:
        volume = facts.named_volume
        source = source_of(volume, facts) if volume else None
    disk = volume or facts.named_snapshot
    return VolumeChoice(
        source=source,
        volume=volume,
        size=settings.volume_size or (disk.size if disk else DEFAULT_VOLUME_SIZE),
        retired={key: kept for key, kept in own_volumes.items() if key != source},
    )


def data_problems(
    settings: GitLabSettings, choice: VolumeChoice, facts: ServerFacts
) -> Iterator[Problem]:
    volume = choice.volume
    if is_unknown(settings.volume_id) or is_unknown(settings.snapshot_id):
        yield Problem(
            "unknown-at-preview",
            "the volume's or snapshot's id must be known at preview. Create it in an earlier "
            "update.",
        )
        return
    if forgotten := [
        other for other in facts.volumes if other != volume and is_forgotten(other, facts)
    ]:
        # Declaring such a volume would make a new one in its place.
        for stray in forgotten:
            yield Problem(
                "volume-not-in-state",
                f"{stray.id} is tagged with this server's name, and the stack's state does not "
                "have it. If it holds this server's data, set it as the volume id. If it is "
                "another stack's, rename this stack. To start without it, remove its tag "
                f"{OWNER_TAG}.",
            )
    elif settings.volume_id is not None:
        if volume is None:
            yield Problem(
                "volume-not-found",
                f"there is no volume {settings.volume_id} in this region. Check its id.",
            )
    elif (lost := lost_volume(facts)) and not _is_a_new_restore(settings, choice, lost, facts):
        newest = f"Its newest snapshot is {facts.last_snapshot}" if facts.last_snapshot else ""
        yield Problem(
            "volume-gone",
            f"the data volume {lost} is gone from this account and region, and these settings "
            f"would start GitLab on other data. {newest or 'It has no snapshot here'}. Set a "
            "snapshot id to restore, with a higher restoreNumber if it is the one set already. To "
            "start empty, first remove the server from the stack.",
        )
    elif choice.source != BLANK and (volume is None or is_unused(volume, facts)):
        yield from _restore_problems(settings, facts.named_snapshot)
        yield from _restore_number_problems(settings, facts)
    else:
        yield from _stale_data_problems(volume, facts)
    if volume:
        yield from _volume_problems(settings, volume, choice.source is not None)
        yield from _upgrade_problems(settings, volume, facts)
    yield from _speed_problems(settings, choice)


def _is_a_new_restore(
    settings: GitLabSettings, choice: VolumeChoice, lost: str, facts: ServerFacts
) -> bool:
    if settings.snapshot_id is None or (choice.volume and not is_unused(choice.volume, facts)):
        return False
    if SOURCE_OUTPUT in facts.deployed.outputs:
        return bool(choice.source != facts.deployed.outputs[SOURCE_OUTPUT])
    snapshot = facts.named_snapshot
    return settings.restore_number > 1 or snapshot is None or snapshot.volume_id == lost


def _restore_problems(settings: GitLabSettings, snapshot: Snapshot | None) -> Iterator[Problem]:
    if snapshot is None:
        yield Problem(
            "snapshot-not-found",
            f"there is no snapshot {settings.snapshot_id} in this region. Check its id.",
        )
        return
    if host := snapshot.tags.get(ROOT_DISK_TAG):
        yield Problem(
            "snapshot-of-root-disk",
            f"{snapshot.id} is the root disk of {host}, and not GitLab's data. Choose another "
            "snapshot.",
        )
    if not snapshot.complete:
        yield Problem(
            "snapshot-incomplete",
            f"{snapshot.id} is not complete. Wait for it, or choose another snapshot.",
        )
    if snapshot.record and (release := snapshot.record.release) != settings.release:
        yield Problem(
            "snapshot-version-mismatch",
            f"{snapshot.id} holds the data of GitLab {release}. Restore it with the version "
            f"{release.version} and the edition {release.edition}, and upgrade afterwards.",
        )
    if settings.volume_size is not None and settings.volume_size < snapshot.size:
        yield Problem(
            "volume-shrinks",
            f"{snapshot.id} needs {snapshot.size} GiB. Set the volume's size to that or more.",
        )


def _restore_number_problems(settings: GitLabSettings, facts: ServerFacts) -> Iterator[Problem]:
    live = live_volume(facts)
    snapshot, number = restore_of(source_of(live, facts) if live else None)
    if snapshot == settings.snapshot_id and number > settings.restore_number:
        yield Problem(
            "older-restore",
            f"the live data is restore {number} of {snapshot}, and these settings would start "
            f"again from that snapshot. Set restoreNumber to {number}, or higher if you mean that.",
        )


def _stale_data_problems(chosen: Volume | None, facts: ServerFacts) -> Iterator[Problem]:
    """Deleting a line from the settings must not put GitLab on older data, or on none."""
    live = live_volume(facts)
    if live is not None and live != chosen:
        instead = f"the older data on {chosen.id}" if chosen else "a blank volume"
        snapshot, number = restore_of(source_of(live, facts))
        setting = f"snapshot id {snapshot}" if snapshot else f"volume id {live.id}"
        setting += f" and the restoreNumber {number}" if number > 1 else ""
        yield Problem(
            "stale-data",
            f"the live data is on {live.id}, and these settings would start GitLab on {instead}. "
            f"Set the {setting} to stay on the live data, or a volume id to choose another on "
            "purpose.",
        )


def _volume_problems(settings: GitLabSettings, volume: Volume, managed: bool) -> Iterator[Problem]:
    """Enforces the refusals that zone, size and key declare, against the volume as EC2 has it."""
    if volume.in_use and not volume.on_our_host:
        yield Problem(
            "volume-in-use", f"{volume.id} belongs to another host. Stop that and detach it."
        )
    if settings.availability_zone != volume.zone:
        yield Problem(
            "volume-changes-zone",
            f"the data is in {volume.zone}, and {VOLUME_CANNOT_MOVE.words} to "
            f"{settings.availability_zone}. Keep {volume.zone}, or {VOLUME_CANNOT_MOVE.way_out}.",
        )
    if settings.volume_size is not None and settings.volume_size < volume.size:
        yield Problem(
            "volume-shrinks",
            f"{volume.id} has {volume.size} GiB, and {VOLUME_CANNOT_SHRINK.words} to "
            f"{settings.volume_size}. Set its size to {volume.size} or more.",
        )
    elif settings.volume_size not in (None, volume.size) and not managed:
        yield Problem(
            "volume-not-managed",
            f"{volume.id} is not managed by this stack. Grow it where it is managed.",
        )
    if settings.kms_key_arn not in (None, volume.kms_key_arn) and not is_unknown(
        settings.kms_key_arn
    ):
        yield Problem(
            "volume-changes-key",
            f"{volume.id} has the key {volume.kms_key_arn}, and {KEY_IS_FIXED.words}. "
            f"Keep that key, or {KEY_IS_FIXED.way_out}.",
        )


def _speed_problems(settings: GitLabSettings, choice: VolumeChoice) -> Iterator[Problem]:
    volume, wanted = choice.volume, (settings.volume_iops, settings.volume_throughput)
    if not any(wanted):
        return
    current = (volume.iops, volume.throughput) if volume else (None, None)
    iops, throughput = wanted[0] or current[0] or _BASE_IOPS, wanted[1] or current[1] or 0
    if volume and volume.kind != "gp3":
        yield Problem(
            "not-gp3",
            f"{volume.id} is {volume.kind}, and volumeIops and volumeThroughput are for gp3.",
        )
    elif volume and choice.source is None:
        if any(new not in (None, old) for new, old in zip(wanted, current, strict=True)):
            yield Problem(
                "volume-not-managed",
                f"{volume.id} is not managed by this stack. Change its speed where it is managed.",
            )
    elif iops > max(_BASE_IOPS, 500 * choice.size):
        yield Problem(
            "iops-too-high",
            f"{iops} IOPS need {ceil(iops / 500)} GiB. Raise volumeSize, or lower volumeIops.",
        )
    elif 4 * throughput > iops:
        yield Problem(
            "throughput-too-high",
            f"{throughput} MiB/s need {4 * throughput} IOPS. Raise volumeIops, or lower "
            "volumeThroughput.",
        )


def _upgrade_problems(
    settings: GitLabSettings, volume: Volume, facts: ServerFacts
) -> Iterator[Problem]:
    target, releases = settings.release, evidence_of(volume, facts).releases
    # Only the host can read the version on a volume from elsewhere, and it checks that at boot.
    if (
        not (releases or volume.record)
        and source_of(volume, facts) not in (None, ADOPTED)
        and not is_unused(volume, facts)
    ):
        yield Problem(
            "version-unknown",
            f"{volume.id} has lost its tag {DEPLOYED_TAG}, so its data's version is unknown. Put "
            "it back, with the version that GitLab ran last, and run `pulumi up` again:\n"
            f"aws ec2 create-tags --resources {volume.id} --tags "
            f"'Key={DEPLOYED_TAG},Value=\"VERSION-{target.edition} host=0 boot=unknown\"'",
        )
    problems = (upgrade_problem(release, target) for release in releases)
    if problem := next(filter(None, problems), None):
        yield problem
    elif releases and target.version.series > (current := releases[0]).version.series:
        if volume.record and target == volume.record.release:
            return  # This was checked when the host was launched.
        if is_stop(current.version):
            yield from _stop_problems(settings, current, volume)


def _stop_problems(settings: GitLabSettings, stop: Release, volume: Volume) -> Iterator[Problem]:
    reported, state = report_of(volume)
    if reported == stop and state.startswith(STALLED):
        blocking = blocking_migrations(stop.version, state)
        if jobs := [job for job in blocking if job not in settings.allow_stalled_migrations]:
            yield Problem(
                "migrations-stalled", f"{stop.version} is a required stop, and {stall_advice(jobs)}"
            )
    # With no report at all, no host has ever mounted the volume and reached EC2.
    elif reported and (reported, state) != (stop, "ready"):
        unfinished = "PostgreSQL upgrade" if state == "old-database" else "background migrations"
        yield Problem(
            "stop-not-finished",
            f"{stop.version} is a required stop, whose {unfinished} must finish before "
            f"{settings.version}, and the host reports '{reported} {state}'. Stay on "
            f"{stop.version} until it is ready: `moorings status --wait` waits for that.",
        )
