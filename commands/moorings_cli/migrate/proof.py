"""Checks in a preview that the first `pulumi up` after a migration will disturb nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from moorings import lifecycle
from moorings.arguments.setting import Impact
from moorings.aws import GitLabSettings
from moorings.component.changes import driven_inputs
from moorings.lifecycle.properties import PropertyPath, covers, format_path, parse_path, value_at
from moorings.oci import HostSettings, NodePool
from moorings_cli.migrate.first_update import ONLY_STORED, first_updates
from moorings_gate.model.causes import explain
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.values import holds_secret
from moorings_gate.rules.effects import starts_refresh

_RESTARTS = [
    *driven_inputs(GitLabSettings, Impact.RESTART),
    *driven_inputs(HostSettings, Impact.RESTART),
]
_NEW_NODES = driven_inputs(NodePool, Impact.NEW_HOSTS)
_TAGS = (("tagsAll", "tags"), ("freeformTags",), ("definedTags",))
# Each element of these grants access or a route.
_MAY_ONLY_GROW = (
    *("securityGroups", "securityListIds", "routeRules", "ingress", "egress"),
    "suspendedProcesses",
    *("createVnicDetails.nsgIds", "endpointConfig.nsgIds", "nodeConfigDetails.nsgIds"),
)


Listed = Mapping[str, Mapping[str, str]]
"""By a plain resource's URN, each input that may change, with the reason."""


def disruptions(plan: Plan, listed: Listed) -> Iterator[str]:
    adopting = {
        component.urn
        for change in plan.by_urn.values()
        if change.stored and change.is_in_a_cloud and (component := plan.component_of(change))
    }
    for change in plan.by_urn.values():
        component = plan.component_of(change)
        if not change.is_in_a_cloud:
            continue
        if change.operation == "replace":
            yield f"{change.label} would be replaced, because {explain(plan, change)}."
        elif change.operation == "delete":
            yield f"{change.label} would be deleted."
        elif change.operation == "create" and not (component and component.urn in adopting):
            yield f"{change.label} would be created, and is no part of what was adopted."
        elif change.operation == "update":
            reasons = _reasons(plan, change, listed)
            unlisted = [key for key, reason in reasons.items() if reason is None]
            harms = [*_harms(change), *_lost_tags(change)]
            if unlisted and not harms:
                harms.append(f"change its {', '.join(unlisted)}, which the plan did not list")
            yield from (f"{change.label} would {harm}." for harm in harms)


def pending_changes(plan: Plan, listed: Listed) -> Iterator[str]:
    for change in plan.by_urn.values():
        if change.operation == "create" and change.is_in_a_cloud:
            yield f"create {change.label}"
        elif change.operation == "update" and change.is_in_a_cloud:
            by_reason: dict[str, list[str]] = defaultdict(list)
            for path, reason in _reasons(plan, change, listed).items():
                by_reason[reason or "not listed"].append(path)
            parts = (f"{', '.join(paths)} ({reason})" for reason, paths in by_reason.items())
            yield f"update {change.label}: {'; '.join(parts)}"


def _reasons(plan: Plan, change: PlannedChange, listed: Listed) -> dict[str, str | None]:
    """Why each input changes. None for one that must not."""
    allowed = (
        first_updates(change.type) if plan.component_of(change) else listed.get(change.urn, {})
    )
    reasons: dict[str, str | None] = {}
    for path in sorted(change.changed - change.recomputed, key=str):
        if field := next((text for text in allowed if covers(parse_path(text), path)), None):
            reasons[field] = allowed[field]
        else:
            reasons[format_path(path)] = ONLY_STORED if _is_unread_default(change, path) else None
    return reasons


def _is_unread_default(change: PlannedChange, path: PropertyPath) -> bool:
    """A refresh fills in all that the cloud knows of, so such a default is the provider's own."""
    # A list may be in another order, and a secret hides what it holds.
    if any(isinstance(step, int) for step in path) or holds_secret(change.inputs.get(str(path[0]))):
        return False
    is_undeclared = path[0] in change.defaulted or value_at(change.inputs, path) is None
    return is_undeclared and value_at(change.live, path) is None


def _lost_tags(change: PlannedChange) -> Iterator[str]:
    for places in _TAGS:
        if not change.touches(places):
            continue
        before, after = (_tags_in(side, places) for side in (change.live, change.inputs))
        lost = [
            key
            for key, value in before.items()
            if after.get(key) != value
            and not any(change.ignores(format_path((place, key))) for place in places)
        ]
        if lost:
            yield f"lose the tag{'s' * (len(lost) > 1)} {', '.join(sorted(lost))}"


def _tags_in(properties: Mapping[str, Any], places: Sequence[str]) -> dict[str, Any]:
    tags: dict[str, Any] = {}
    for found in map(properties.get, places):
        if isinstance(found, list):  # A scaling group's.
            found = {tag.get("key"): tag.get("value") for tag in found if isinstance(tag, dict)}
        tags |= found if isinstance(found, dict) else {}
    return tags


def _harms(change: PlannedChange) -> Iterator[str]:
    host = lifecycle.of(change.type)
    if change.type in lifecycle.HOSTS and change.touches(
        [*_RESTARTS, *host.boot_data, *host.image]
    ):
        yield "be restarted"
    if change.type == lifecycle.SCALING_GROUP and starts_refresh(change):
        yield "be rolled"
    if change.type == lifecycle.OKE_NODE_POOL:
        if change.touches(_NEW_NODES) and change.declares(
            "nodePoolCyclingDetails.isNodeCyclingEnabled"
        ):
            yield "be rolled"
        if change.touches(["nodeConfigDetails.size"]):
            yield "be resized"
    if change.touches(["compartmentId"]):
        yield "be moved to another compartment"
    for path in _MAY_ONLY_GROW:
        before = value_at(change.old, ("outputs", *parse_path(path))) or []
        after = change.declares(path) or []
        if change.touches([path]) and any(entry not in after for entry in before):
            yield f"lose some of its {path}"
