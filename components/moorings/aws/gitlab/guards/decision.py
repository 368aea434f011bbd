"""Decides what an update does to the host and its volume, or refuses it. It makes no lookups."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from moorings.aws.gitlab import boot, children
from moorings.aws.gitlab.children import ADOPTED, BLANK
from moorings.aws.gitlab.guards import cutover, machine, offsite
from moorings.aws.gitlab.guards.buckets import bucket_problems, own_buckets
from moorings.aws.gitlab.guards.data import VolumeChoice, choose_volume, data_problems
from moorings.aws.gitlab.guards.dns import dns_problems
from moorings.aws.gitlab.guards.evidence import RecordState, awaits_snapshot, evidence_of, is_unused
from moorings.aws.gitlab.guards.facts import ServerFacts, Volume
from moorings.aws.gitlab.guards.handed_over import handed_over_problems, handed_over_volumes
from moorings.aws.gitlab.guards.hosts import (
    before_the_replacement,
    has_separate_interface,
    is_on_current_host,
    serving_host,
)
from moorings.aws.gitlab.guards.interruption import interruption_problems
from moorings.aws.gitlab.guards.isolation import foreign_snapshot, isolated_from, promotion_problems
from moorings.aws.gitlab.guards.leaving import leaving_problems
from moorings.aws.gitlab.records import (
    BEFORE_HOST_TAG,
    BUCKETS_TAG,
    ISOLATED_TAG,
    Deployment,
    bucket_tags,
    buckets_in,
)
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.aws.launching import user_data_problems
from moorings.boot.keeping import BootData
from moorings.component.changes import changes, own_child_problems, refusals, takes_new_hosts
from moorings.component.stored import stored_value
from moorings.errors import refuse_any
from moorings.problems import Problem

_SHORTEN = "Move long gitlab.rb values to SSM parameters, and list those in gitlabRbSecrets."


class HostAction(Enum):
    KEEP = auto()
    """The host already has this image and boot data. It may be resized."""
    KEEP_ADOPTED = auto()
    """The host came from Terraform, and keeps its own user data until `cutover` is set."""
    LAUNCH = auto()
    """A first host, or one that replaces a host that Moorings launched."""
    CUT_OVER = auto()
    """A new host replaces the adopted one."""

    @property
    def launches(self) -> bool:
        return self in (HostAction.LAUNCH, HostAction.CUT_OVER)


@dataclass(frozen=True, kw_only=True)
class Decision:
    action: HostAction
    choice: VolumeChoice
    boot_data: BootData
    """With a placeholder for the volume's id."""
    record: Deployment
    """The volume's `moorings-deployed` tag, which is written after the host's snapshot."""
    serving_host: str | None
    """The id of the host that has a volume now. It is stopped only for one that is prepared."""
    keeps_interface: bool
    """The host runs on a separate network interface, which goes with the next host."""
    outgoing_host: str | None
    """The id of the adopted host, which a cutover keeps until GitLab serves on its successor."""
    root_disk: cutover.RootDisk | None
    """That host's own disk, for as long as a snapshot of it is declared."""
    needs_snapshot: bool
    """The host is to get used data, and no snapshot has been taken for it."""
    declares_snapshot: bool
    snapshot_record: Deployment | None
    """The same tag for the snapshot, with the GitLab version of its data. None if unknown."""
    extras: boot.Extras
    volume_tags: Mapping[str | None, Mapping[str, str]]
    """Isolation and object-storage tags for each volume, by source."""
    handed_over: Mapping[str, Volume]
    """The volumes in the state that another server has taken over, by source."""
    has_own_key: bool
    """The stack declares a KMS key for the data."""
    is_under_own_key: bool
    """The volume is encrypted with that key, or will be created with it."""


def decide(name: str, settings: GitLabSettings, subnet_id: object, facts: ServerFacts) -> Decision:
    """Takes resolved settings. `subnet_id` is None where the network is not declared yet."""
    refuse_any(name, interruption_problems(facts))
    refuse_any(name, handed_over_problems(settings, facts))

    choice = choose_volume(settings, facts)
    foreign = foreign_snapshot(choice, facts)
    extras = _extras(settings, foreign, facts)
    action, boot_data = _plan_host(settings, choice, extras, facts)
    refuse_any(name, _taken_back_problems(action, settings, choice, extras, facts))
    refuse_any(name, cutover.unfinished_problems(settings, facts))
    problems = [
        *data_problems(settings, choice, facts),
        *promotion_problems(settings, foreign, facts),
        *bucket_problems(settings, choice, facts),
        *offsite.backup_problems(name, settings, choice, facts),
        *leaving_problems(settings, facts),
        *_placement_problems(settings, subnet_id, choice, facts),
        *dns_problems(settings, facts),
        *_link_problems(settings, extras),
        *own_child_problems(settings, facts.deployed),
        *_host_problems(action, settings, boot_data, facts),
    ]
    refuse_any(name, problems or _immutable_settings(action, settings, facts))

    needs_snapshot = _needs_snapshot(action, choice.volume, facts)
    record = _next_record(action, settings, boot_data, choice.volume, facts)
    has_own_key = offsite.has_own_key(settings, bool(foreign) and not choice.volume, facts)
    return Decision(
        action=action,
        choice=choice,
        boot_data=boot_data,
        record=record,
        serving_host=serving_host(facts).get("id"),
        keeps_interface=_keeps_interface(action, facts),
        outgoing_host=cutover.outgoing_host(settings, facts).get("id"),
        root_disk=cutover.root_disk_to_snapshot(settings, record.host, facts),
        needs_snapshot=needs_snapshot,
        declares_snapshot=needs_snapshot or _keeps_snapshot(action, record, choice.volume, facts),
        snapshot_record=_snapshot_record(choice.volume, facts),
        extras=extras,
        volume_tags=_volume_tags(choice, extras, facts),
        handed_over=handed_over_volumes(facts),
        has_own_key=has_own_key,
        is_under_own_key=has_own_key and offsite.is_under_own_key(choice, facts),
    )


def _plan_host(
    settings: GitLabSettings, choice: VolumeChoice, extras: boot.Extras, facts: ServerFacts
) -> tuple[HostAction, BootData]:
    running = _keepable_boot_data(settings, choice.volume, facts)
    may_format = choice.source == BLANK
    boot_data = boot.boot_data(settings, facts.account.region, may_format, running, extras)
    if settings.adopted_boot:
        return HostAction.KEEP_ADOPTED, boot_data
    if _has_adopted_host(settings, facts):
        return HostAction.CUT_OVER, boot_data
    return HostAction.KEEP if boot_data.text == running else HostAction.LAUNCH, boot_data


def _taken_back_problems(
    action: HostAction,
    settings: GitLabSettings,
    choice: VolumeChoice,
    extras: boot.Extras,
    facts: ServerFacts,
) -> Iterator[Problem]:
    """Pulumi cannot unmark a replaced host, and would stop GitLab to launch its twin."""
    earlier = before_the_replacement(facts)
    if earlier is None or action is HostAction.KEEP:
        return
    if not _plan_host(settings, choice, extras, earlier)[0].launches:
        yield Problem(
            "new-host-waiting",
            f"{serving_host(facts)['id']} still serves with these settings, but the last update "
            "launched its successor, so Pulumi would delete it. To keep it, with no outage, run "
            "this and then `pulumi up` again:\n"
            + shlex.join(["moorings", "upgrade", "--abandon", "--stack", facts.stack]),
        )


def _keeps_interface(action: HostAction, facts: ServerFacts) -> bool:
    if action is HostAction.KEEP_ADOPTED:
        return bool(facts.deployed.find(children.INTERFACE))
    return action is HostAction.KEEP and has_separate_interface(facts.deployed.find(children.HOST))


def _link_problems(settings: GitLabSettings, extras: boot.Extras) -> Iterator[Problem]:
    """A drill's settings are often a copy of the original's."""
    if extras.is_isolated and not settings.attach_to.is_empty:
        yield Problem(
            "isolated-but-attached",
            "this GitLab has another server's data, and with attachTo it could take that server's "
            "traffic. Remove attachTo until this one is promoted.",
        )


def _has_adopted_host(settings: GitLabSettings, facts: ServerFacts) -> bool:
    adopted = settings.adopted.host
    return adopted is not None and facts.deployed.find(children.HOST).get("id") == adopted.id


def _keepable_boot_data(
    settings: GitLabSettings, volume: Volume | None, facts: ServerFacts
) -> str | None:
    """The running host's boot data. None if the host is gone, adopted, or replaced in any case."""
    host = facts.deployed.find(children.HOST)
    if not volume or host.get("id") not in facts.hosts or _has_adopted_host(settings, facts):
        return None
    if has_separate_interface(host) and not volume.on_our_host:
        return None  # It would open the volume without waiting for the snapshot.
    if host.get("taint") or takes_new_hosts(changes(settings, facts.deployed)):
        return None
    return boot.without_volume(stored_value(host, "inputs", "userData") or "", volume.id)


def _host_problems(
    action: HostAction, settings: GitLabSettings, boot_data: BootData, facts: ServerFacts
) -> Iterator[Problem]:
    if action.launches:
        yield from user_data_problems(boot_data.text, _SHORTEN)
        yield from machine.launch_problems(settings, facts)
    else:
        yield from machine.resize_problems(settings, facts)
    if action is HostAction.CUT_OVER:
        yield from cutover.cutover_problems(settings, facts)
    if action is HostAction.KEEP_ADOPTED and facts.adopted_user_data is None:
        yield Problem(
            "adopted-host-gone", "the adopted host is gone. Set cutover to true for a new one."
        )


def _immutable_settings(
    action: HostAction, settings: GitLabSettings, facts: ServerFacts
) -> Sequence[Problem]:
    """Changes that a running host cannot take, such as a smaller root disk. A new host can."""
    if action.launches or _has_adopted_host(settings, facts):
        return []
    return list(refusals(changes(settings, facts.deployed)))


def _next_record(
    action: HostAction,
    settings: GitLabSettings,
    boot_data: BootData,
    volume: Volume | None,
    facts: ServerFacts,
) -> Deployment:
    """The volume's record if it still holds, or else one with the next host number."""
    is_adopted = action is HostAction.KEEP_ADOPTED
    digest = ADOPTED if is_adopted else boot.digest(settings.ami, boot_data.text)
    last_host = max((known.record.host for known in facts.volumes if known.record), default=0)
    same = Deployment(settings.release, last_host, digest)
    is_trusted = volume and evidence_of(volume, facts).state is not RecordState.UNTRUSTED
    if not _needs_snapshot(action, volume, facts):
        if volume and is_trusted and volume.record == same:
            return same
        # An update ended between this host's snapshot and its record.
        taken = facts.host_snapshot if action is HostAction.KEEP else None
        if taken and (number := int(taken.tags.get(BEFORE_HOST_TAG, 0))) > last_host:
            return Deployment(settings.release, number, digest)
    # A number that has named a snapshot is never reused, or a stale snapshot would pass for new.
    named = facts.deployed.keys(children.SNAPSHOT) | facts.deployed.keys(children.ROOT_SNAPSHOT)
    last_host = max([last_host, *map(int, named)])
    return Deployment(settings.release, last_host + 1, digest)


def _needs_snapshot(action: HostAction, volume: Volume | None, facts: ServerFacts) -> bool:
    if volume is None or action is HostAction.KEEP_ADOPTED or is_unused(volume, facts):
        return False
    changes_hands = action.launches or not is_on_current_host(volume, facts)
    return changes_hands or awaits_snapshot(volume, facts)


def _keeps_snapshot(
    action: HostAction, record: Deployment, volume: Volume | None, facts: ServerFacts
) -> bool:
    """It stays declared until the next one. Declaring a pruned one would take it again."""
    is_stored = bool(facts.deployed.find(children.SNAPSHOT.of(str(record.host))))
    exists = bool(facts.host_snapshot) or (volume is not None and volume.is_snapshotted)
    return action is HostAction.KEEP and is_stored and exists


def _snapshot_record(volume: Volume | None, facts: ServerFacts) -> Deployment | None:
    if volume is None:
        return None
    evidence = evidence_of(volume, facts)
    record = {
        RecordState.TRUSTED: volume.record,
        RecordState.UNOPENED: volume.earlier_record,
        RecordState.UNTRUSTED: None,
    }[evidence.state]
    if record and record.release in evidence.releases:
        return record
    return Deployment(evidence.releases[0], 0, "unknown") if len(evidence.releases) == 1 else None


def _extras(settings: GitLabSettings, foreign: str | None, facts: ServerFacts) -> boot.Extras:
    log_group = facts.deployed.find(children.LOGS).get("id") or f"/{facts.owner}"
    return boot.Extras(
        own_buckets=own_buckets(settings, facts.account, facts.owner, facts.deployed),
        given_buckets=dict(settings.object_storage.buckets.items()),
        log_group=log_group if settings.cloudwatch_logs else None,
        isolated_from=None if settings.promote else foreign,
    )


def _volume_tags(
    choice: VolumeChoice, extras: boot.Extras, facts: ServerFacts
) -> dict[str | None, Mapping[str, str]]:
    def tags(isolation: str | None, buckets: Mapping[str, str]) -> dict[str, str]:
        return ({ISOLATED_TAG: isolation} if isolation else {}) | bucket_tags(buckets)

    def buckets_of(retired: Volume) -> Mapping[str, str]:
        return buckets_in(retired.tags) or (extras.buckets if BUCKETS_TAG in retired.tags else {})

    return {
        choice.source: tags(extras.isolated_from, extras.buckets),
        **{
            source: tags(isolated_from(volume, facts), buckets_of(volume))
            for source, volume in choice.retired.items()
        },
    }


def _placement_problems(
    settings: GitLabSettings, subnet_id: object, choice: VolumeChoice, facts: ServerFacts
) -> Iterator[Problem]:
    in_use = stored_value(serving_host(facts), "outputs", "subnetId")
    if subnet_id not in (None, in_use) and in_use and choice.volume and choice.volume.on_our_host:
        yield Problem(
            "host-changes-subnet",
            f"the host is in {in_use}, and another subnet would rebuild it. Keep that subnet, or "
            "run `pulumi destroy --exclude-protected` first, which leaves the data.",
        )
    elif facts.subnet_zone not in (None, settings.availability_zone):
        yield Problem(
            "subnet-in-other-zone",
            f"{subnet_id} is in {facts.subnet_zone}. Choose a subnet in "
            f"{settings.availability_zone}.",
        )
