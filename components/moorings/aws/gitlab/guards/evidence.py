"""Works out the GitLab version of a volume's data from its tags, its host and the state."""

from dataclasses import dataclass
from enum import Enum, auto

from moorings.aws.gitlab import boot, children
from moorings.aws.gitlab.children import ADOPTED, BLANK
from moorings.aws.gitlab.guards.facts import ServerFacts, Volume
from moorings.aws.gitlab.guards.hosts import holder_of, is_on_current_host
from moorings.aws.gitlab.records import REFUSED, SOURCE_TAG
from moorings.aws.gitlab.versions import Release
from moorings.boot.keeping import is_stamped
from moorings.component.stored import stored_value
from moorings.lifecycle import REPORT_TAG


class RecordState(Enum):
    """How far the volume's `moorings-deployed` tag gives the version of its data."""

    TRUSTED = auto()
    """Nothing contradicts the tag."""
    UNOPENED = auto()
    """The tag's version never started, so the upgrade can be taken back."""
    UNTRUSTED = auto()
    """The tag is missing, or the running host or its report contradicts it."""


@dataclass(frozen=True)
class Evidence:
    state: RecordState
    releases: tuple[Release, ...]
    """The releases that may have written the data last. Empty if nothing says."""


def evidence_of(volume: Volume, facts: ServerFacts) -> Evidence:
    evidence = _compare_sources(volume, facts)
    if evidence.state is RecordState.UNTRUSTED or not _is_unopened(volume, facts):
        return evidence
    reported, state = report_of(volume)
    earlier = (volume.earlier_record.release,) if volume.earlier_record else ()
    if state == REFUSED:  # If the volume's first host refused, the version is unknown.
        return Evidence(RecordState.UNOPENED, earlier)
    if reported:
        earlier = (max([reported, *earlier]),)
    return Evidence(RecordState.UNOPENED, earlier) if earlier else evidence


def _compare_sources(volume: Volume, facts: ServerFacts) -> Evidence:
    """The running host's boot data outranks the tag, and so does a report of a newer release."""
    record, running = volume.record, running_boot_data(volume, facts)
    reported, state = report_of(volume)
    # A volume that was made for a host has its version, whether or not the host has opened it.
    is_first = not (record or reported) and source_of(volume, facts) not in (None, ADOPTED)
    may_have_run = is_first or not awaits_snapshot(volume, facts)
    if running and may_have_run and (release := boot.release_in(running)):
        releases = (release, record.release) if record and record.release > release else (release,)
        agrees = _is_recorded(volume, facts)
        return Evidence(RecordState.TRUSTED if agrees else RecordState.UNTRUSTED, releases)
    if reported and state != REFUSED and (record is None or reported > record.release):
        return Evidence(RecordState.UNTRUSTED, (reported,))
    if record is None:
        return Evidence(RecordState.UNTRUSTED, ())
    return Evidence(RecordState.TRUSTED, (record.release,))


def awaits_snapshot(volume: Volume, facts: ServerFacts) -> bool:
    """The host has the volume, and will not open it until a snapshot is taken for it."""
    if facts.host_snapshot or not is_on_current_host(volume, facts):
        return False
    is_unrecorded = facts.host_is_before_the_data and not _is_recorded(volume, facts)
    return facts.host_awaits_snapshot or is_unrecorded


def _is_recorded(volume: Volume, facts: ServerFacts) -> bool:
    """The volume's record is that of the host which has it."""
    ami = stored_value(holder_of(volume, facts), "outputs", "ami")
    running = running_boot_data(volume, facts) or ""
    return volume.record is not None and volume.record.boot == boot.digest(ami, running)


def _is_unopened(volume: Volume, facts: ServerFacts) -> bool:
    """A host with stamped boot data reports its release before it lets GitLab start."""
    assert volume.record is not None
    reported, state = report_of(volume)
    if reported == volume.record.release:
        return state == REFUSED
    host = holder_of(volume, facts) or facts.deployed.find(children.HOST)
    user_data = stored_value(host, "inputs", "userData") or ""
    is_recorded_host = boot.release_in(user_data) == volume.record.release
    if volume.in_use or facts.deployed.find(children.ATTACHMENT):
        return reported is not None and is_recorded_host and is_stamped(user_data)
    return reported is not None or (is_recorded_host and host.get("id") in facts.hosts)


def running_boot_data(volume: Volume, facts: ServerFacts) -> str | None:
    """The boot data of our host, if it has this volume attached."""
    text = stored_value(holder_of(volume, facts), "inputs", "userData")
    return boot.without_volume(text, volume.id) if text else None


def report_of(volume: Volume) -> tuple[Release | None, str]:
    """The release and the state that the last host to mount the volume reported."""
    release, _, state = volume.tags.get(REPORT_TAG, "").partition(" ")
    return Release.parse(release) if state else None, state


def source_of(volume: Volume, facts: ServerFacts) -> str | None:
    """BLANK, ADOPTED or a restore's source, for a volume that the state has."""
    stored = {
        BLANK: facts.deployed.find(children.VOLUME),
        **facts.deployed.keys(children.OTHER_VOLUME),
    }
    return next((source for source, child in stored.items() if child.get("id") == volume.id), None)


def is_forgotten(volume: Volume, facts: ServerFacts) -> bool:
    """This stack created the volume, and its state no longer has it."""
    return SOURCE_TAG in volume.tags and source_of(volume, facts) is None


def is_unused(volume: Volume, facts: ServerFacts) -> bool:
    """This stack created the volume, and no host is known to have had it."""
    ours = source_of(volume, facts) not in (None, ADOPTED)
    stored = (child for child in facts.deployed.resources if child["type"] != children.VOLUME.type)
    was_given_to_a_host = any(
        stored_value(resource, "inputs", "volumeId") == volume.id for resource in stored
    )
    has_history = volume.record or evidence_of(volume, facts).releases
    return ours and not (was_given_to_a_host or volume.in_use or has_history)


def live_volume(facts: ServerFacts) -> Volume | None:
    """The volume that GitLab ran on last."""
    used = [
        volume for volume in facts.volumes if volume.on_our_host or not is_unused(volume, facts)
    ]
    # A used volume without a record has lost its tag, and may be the newest.
    return max(
        used,
        key=lambda volume: (
            volume.on_our_host,
            volume.record.host if volume.record else float("inf"),
        ),
        default=None,
    )


def lost_volume(facts: ServerFacts) -> str | None:
    """The id of the last update's volume, if it is gone. After a refresh only an output has it."""
    last: str | None = facts.deployed.outputs.get("volumeId")
    is_found = any(volume.id == last or volume.on_our_host for volume in facts.found_volumes)
    return None if is_found else last
