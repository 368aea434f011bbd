"""The plan for a reviewer: each step with what changes and what it costs, the worst first."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import PropertyPath, format_path, is_unknown, value_at
from moorings.lifecycle.urns import name_of, type_of
from moorings_gate.model import drift, gitlab, service
from moorings_gate.model.causes import causes_of, explain
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.source import SourceCode
from moorings_gate.model.values import SECRET, is_free_form
from moorings_gate.rules import effects
from moorings_gate.rules.data import data_held, holds_data
from moorings_gate.rules.retention import data_losses
from moorings_gate.rules.updates import disruptions
from moorings_policy.model import label_of

_WORST_FIRST = ("delete", "replace", "update", "forget", "import", "create", "read", "rename")
# A program may pass a password without marking it, so only such inputs show their values.
_HARMLESS = re.compile(
    r"(?i).*(type|class|shape|version|cidrBlock|size|count|capacity|days|gbs|cpus|zone|imageId)"
    r"|ami|region|engine|runtime|port|timeout"
)
_LONGEST_VALUE = 40
_LAUNCHED_FROM = (*effects.LAUNCH_INPUTS, "instanceConfigurationId")
_SIZES = (
    ("desiredCapacity",),
    ("scalingConfig", "desiredSize"),
    ("nodeConfigDetails", "size"),
    ("size",),
)


@dataclass(frozen=True)
class Step:
    urn: str
    label: str
    operation: str
    """The plan's operation, or `forget` for a delete that keeps the cloud object, or `rename`."""
    cause: str
    """The clause after "because"."""
    values: str
    """The old and new values of the inputs that are safe to show."""
    cost: str


def steps_of(plan: Plan, source: SourceCode) -> list[Step]:
    ranked = []
    for change in plan.changes:
        if operation := _operation(change):
            costs = list(_costs(plan, change))
            label = plan.distinct_label(change)
            words = (
                _cause(plan, change),
                _values(plan, change),
                ", ".join([*costs, *_order(change)]),
            )
            cause, values, cost = (text and source.spelled(text, change.urn) for text in words)
            step = Step(change.urn, label, operation, cause, values, cost)
            loses_data = change.destroys and holds_data(change)
            is_costly = bool(costs) and operation != "forget"
            ranked.append(((not loses_data, not is_costly, _WORST_FIRST.index(operation)), step))
    return [step for _, step in sorted(ranked, key=lambda pair: pair[0])]


def _order(change: PlannedChange) -> Iterator[str]:
    if change.operation == "replace" and change.destroys:
        yield "deletes the old one first" if change.deletes_first else "creates the new one first"


def _operation(change: PlannedChange) -> str:
    if change.operation == "same":
        return "rename" if change.old.get("urn", change.urn) != change.urn else ""
    return "forget" if change.operation == "delete" and not change.destroys else change.operation


def _cause(plan: Plan, change: PlannedChange) -> str:
    if change.operation in ("replace", "update", "read"):
        return explain(plan, change)
    if change.is_missing:
        return "it was deleted outside Pulumi"
    if change.is_leftover:
        return "an earlier update replaced it, and ended before it deleted the old one"
    if change.operation == "same":
        return f"an alias moves it from {_former_name(change)}"
    return ""


def _former_name(change: PlannedChange) -> str:
    """With its type, if that is what changes."""
    urn = change.old["urn"]
    name, former_type = name_of(urn), type_of(urn)
    return name if former_type == change.type else label_of(urn, name, former_type)


def _values(plan: Plan, change: PlannedChange) -> str:
    is_edited = change.operation in ("replace", "update")
    if not (is_edited and any(map(_is_harmless, change.changed | change.replacing))):
        return ""
    cause = causes_of(plan, change)[0]
    before = change.live if cause.kind == "drift" else change.stored_inputs
    pairs = (
        (path, _shown(value_at(before, path)), _shown(value_at(change.inputs, path)))
        for path in (cause.paths if cause.kind in ("edit", "drift") else ())
        if _is_harmless(path)
    )
    return ", ".join(
        f"{format_path(path)} {old} to {new}"
        for path, old, new in pairs
        if old and new and old != new
    )


def _is_harmless(path: PropertyPath) -> bool:
    return bool(_HARMLESS.fullmatch(str(path[-1]))) and not is_free_form(path)


def _shown(value: Any) -> str:
    if isinstance(value, str):
        is_hidden = value == SECRET or is_unknown(value) or len(value) > _LONGEST_VALUE
        return "" if is_hidden else value
    return json.dumps(value) if isinstance(value, int | float) else ""


def _costs(plan: Plan, change: PlannedChange) -> Iterator[str]:
    if change.operation == "update":
        yield from disruptions(change)
        yield from _rollouts(change)
        for path, count in drift.lost_members(change):
            yield f"removes {drift.entries(count, path)}"
        if any(drift.lost_capacities(change)):
            yield "lowers its capacity"
        if data_losses(plan, change):
            yield "keeps less data"
    elif change.operation in ("replace", "delete"):
        yield from _losses(plan, change)
        leaves_a_gap = change.operation == "replace" and change.destroys and change.deletes_first
        if leaves_a_gap and service.serves_traffic(change) and not gitlab.cost(plan, change):
            yield "causes an outage until the new one is ready"


def _losses(plan: Plan, change: PlannedChange) -> Iterator[str]:
    if change.old.get("retainOnDelete"):
        subject = "" if change.operation == "delete" else "the old one "
        yield f"{subject}leaves the stack, and is kept"
    elif outage := gitlab.cost(plan, change):
        yield outage
    elif not change.destroys:
        return
    elif row := data_held(change):
        yield f"loses {row.loses}"
    elif change.type in lifecycle.HOSTS:
        yield "loses the host's own disks"
    elif change.type in lifecycle.HOST_GROUPS:
        yield f"ends {_hosts(change)} at once"


def _rollouts(change: PlannedChange) -> Iterator[str]:
    if change.type == lifecycle.OKE_NODE_POOL and change.touches(effects.NODE_INPUTS):
        yield f"cycles {_hosts(change)}" if effects.cycles(change) else "reaches only future nodes"
    elif change.type == lifecycle.EKS_NODE_GROUP:
        if change.touches(["version", "releaseVersion", "launchTemplate"]):
            yield f"cycles {_hosts(change)}"
    elif change.type == lifecycle.SCALING_GROUP and effects.starts_refresh(change):
        yield f"rolls {_hosts(change)}"
    elif change.type in lifecycle.HOST_GROUPS and change.touches(_LAUNCHED_FROM):
        yield "reaches only future hosts"


def _hosts(group: PlannedChange) -> str:
    sizes = (value_at(group.live, path) for path in _SIZES)
    size = next((int(value) for value in sizes if isinstance(value, int | float)), None)
    noun = "node" if group.type in (lifecycle.OKE_NODE_POOL, lifecycle.EKS_NODE_GROUP) else "host"
    return f"its {noun}s" if size is None else f"{size} {noun}{'s' * (size != 1)}"
