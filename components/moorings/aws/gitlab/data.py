"""Chooses the volume that GitLab will run on, or refuses the choice."""

from collections.abc import Sequence
from dataclasses import dataclass

from moorings.arguments import Input, settled
from moorings.aws.gitlab import guards
from moorings.aws.gitlab.args import DEFAULT_VOLUME_SIZE, GitLabSettings
from moorings.aws.gitlab.records import ADOPTED, BLANK
from moorings.aws.gitlab.survey import Survey, Volume
from moorings.errors import Refusal, refuse_any


@dataclass(frozen=True, kw_only=True)
class Data:
    """The volume that GitLab will run on."""

    source: str | None
    """BLANK or a snapshot's id for a volume of this stack. None for one that is only used."""
    found: Volume | None
    """None if this update creates it."""
    size: int
    retired: Sequence[Volume]
    """Volumes of this stack that GitLab ran on before. They stay declared, and protected."""


def choose_data(settings: GitLabSettings, survey: Survey, volumes: Sequence[Volume]) -> Data:
    name, size = survey.name, DEFAULT_VOLUME_SIZE
    if settings.volume_id is not None:
        volume_id = _known(name, settings.volume_id, "the volume's id")
        found = next((each for each in volumes if each.id == volume_id), None)
        found = found or _foreign_volume(name, volume_id, survey, settings)
        is_managed = (found.source or settings.adopted.host) and any(
            each.get("id") == found.id for each in survey.owner.stored()
        )
        source = (found.source or ADOPTED) if is_managed else None
    else:
        source = _known(name, settings.snapshot_id or BLANK, "the snapshot's id")
        found = next((each for each in volumes if each.source == source), None)
        if source != BLANK and not (found and found.deployment):
            snapshot = survey.snapshot(source)
            if snapshot is None:
                raise Refusal(
                    f"{name}: there is no snapshot {source} in this region. Check its id."
                )
            refuse_any(name, guards.restore_problems(settings, snapshot))
            size = snapshot.size
        else:
            refuse_any(name, guards.stale_data_problems(found, volumes))
    return Data(
        source=source,
        found=found,
        size=settings.volume_size or (found.size if found else size),
        retired=[each for each in volumes if each.source and each != found],
    )


def _foreign_volume(name: str, volume_id: str, survey: Survey, settings: GitLabSettings) -> Volume:
    volume = survey.volume(volume_id)
    if volume is None:
        raise Refusal(f"{name}: there is no volume {volume_id} in this region. Check its id.")
    adopted_with = settings.adopted.host.settings.get("volumeId") if settings.adopted.host else None
    if volume.attached and volume_id != adopted_with:
        raise Refusal(f"{name}: {volume_id} belongs to another host. Stop that and detach it.")
    return volume


def _known(name: str, value: Input[str], what: str) -> str:
    known = settled(value)
    if known is None:
        raise Refusal(f"{name}: {what} must be known at preview. Create it in an earlier update.")
    return known
