"""Rules against undoing changes that something else made, such as an autoscaler."""

from collections.abc import Iterator
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import (
    PropertyPath,
    format_path,
    is_unknown,
    parse_path,
    value_at,
)
from moorings_gate.model import drift, service
from moorings_gate.model.causes import causes_of, ignoring, is_direct, listed
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.rules.data import data_held
from moorings_gate.rules.model import Findings
from moorings_gate.rules.retention import data_losses

_SECRET_VERSION = "aws:secretsmanager/secretVersion:SecretVersion"


def other_owners_work_survives(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        yield from ((change, message) for message in _undone(plan, change))


def nothing_has_drifted(plan: Plan) -> Findings:
    reported = {change.urn for change in service.vanished(plan)}
    for change in plan.by_urn.values():
        if change.is_missing and not (change.urn in reported or any(_undone(plan, change))):
            without = (
                f", without {row.loses}" if (row := data_held(change)) and not row.shared else ""
            )
            yield change, f"This was deleted outside Pulumi, and will be made again{without}."
        elif change.operation == "update" and (paths := drift.paths(change)):
            if any(_undone(plan, change)) or _lost_rules(change) or data_losses(plan, change):
                continue  # A mandatory rule reports it.
            yield (
                change,
                f"Its {listed(paths)} changed outside Pulumi, and will be put back. "
                + _keep(*paths),
            )


def _undone(plan: Plan, change: PlannedChange) -> Iterator[str]:
    if change.is_missing and change.type == _SECRET_VERSION:
        if not any(secret.is_missing for secret in plan.sources(change, "secretId")):
            yield (
                "Newer values of the secret have displaced this version. Making it again will "
                "overwrite the current value. Remove it from the program."
            )
    elif change.operation == "replace" and _revives_an_old_secret(change):
        yield (
            "Something else has since given the secret a newer value, and replacing this version "
            "will overwrite it. Undo that change, or remove this from the program."
        )
    elif change.operation == "replace":
        cause = causes_of(plan, change)[0]
        if cause.kind == "drift":
            yield (
                f"This was not edited, but will be replaced, because {cause.clause}. "
                + (cause.fix or _keep(*cause.paths))
            )
    elif change.operation == "update" and change.type not in lifecycle.SECURITY_LISTS:
        for path, live, declared in drift.lost_capacities(change):
            yield (
                f"Something else raised {format_path(path)} to {live:g}, and this update will "
                f"lower it to {declared:g}. {_keep(path)}"
            )
        for path, running, wanted in drift.lost_releases(change):
            yield (
                f"Something else moved {format_path(path)} to {_release(running)}, and this update "
                f"will roll it back to {_release(wanted)}. {_keep(path)}"
            )
        for path in drift.lost_secrets(change):
            yield (
                f"Something else changed the secret in {format_path(path)}, and this update will "
                f"overwrite it. {_keep(path)}"
            )
        for path in drift.lost_settings(change):
            yield (
                f"Something else set {format_path(path)}, which the program does not declare, and "
                f"this update will clear it. {_keep(path)}"
            )
        for path, count in drift.lost_members(change):
            yield (
                f"This update will remove {drift.entries(count, path)} that something else added. "
                "Declare what should stay, or declare your own entries as separate resources, "
                "which leave the others alone."
            )


def _revives_an_old_secret(change: PlannedChange) -> bool:
    """A new value, or a new secret, is the program's own doing."""
    stages = change.live.get("versionStages") if change.type == _SECRET_VERSION else None
    is_outdated = isinstance(stages, list) and "AWSCURRENT" not in stages
    is_for_a_new_secret = is_unknown(change.inputs.get("secretId"))
    has_a_new_value = any(path[0] != "secretId" for path in change.replacing)
    return is_outdated and not (is_for_a_new_secret or has_a_new_value)


def _keep(*paths: PropertyPath) -> str:
    return f"To keep that change, set the option {ignoring(paths)}."


def _release(value: Any) -> str:
    """The end of an ARN or an image's address, which holds its revision or tag."""
    return str(value).rpartition("/")[2].removesuffix(".0" if isinstance(value, float) else "")


def foreign_rules_survive(plan: Plan) -> Findings:
    for change in plan.of_type(*lifecycle.SECURITY_LISTS):
        is_default = change.type == lifecycle.DEFAULT_SECURITY_LIST
        if is_default and change.operation == "create":
            if is_direct(plan, change, ("manageDefaultResourceId",)):
                yield (
                    change,
                    "Creating this will overwrite the rules of a list that exists. Import it.",
                )
        elif lost := _lost_rules(change):
            yield (
                change,
                f"This will erase {lost} rule{'s' * (lost > 1)} that something else added. "
                "Ignore both rule sets, and set `retainOnDelete: true` on a default list.",
            )


def _lost_rules(change: PlannedChange) -> int:
    keys = lifecycle.of(change.type).foreign if change.type in lifecycle.SECURITY_LISTS else ()
    return sum(_lost_from(change, key) for key in keys)


def _lost_from(change: PlannedChange, key: str) -> int:
    # Deleting a default list empties it. Any other cannot be deleted while a subnet uses it.
    is_default = change.type == lifecycle.DEFAULT_SECURITY_LIST
    empties = is_default and not change.old.get("retainOnDelete")
    if change.operation not in ("update", "replace", *(["delete"] if empties else [])):
        return 0
    if change.operation == "update" and change.ignores(key):
        return 0
    rule_sets = (value_at(state, ("inputs", key)) for state in (change.stored, change.new))
    ours = {_rule_key(rule) for rules in rule_sets if isinstance(rules, list) for rule in rules}
    return sum(_rule_key(rule) not in ours for rule in value_at(change.old, ("outputs", key)) or [])


def _rule_key(rule: Any) -> tuple[Any, ...]:
    """What identifies a security rule, without the defaults that only its live form has."""
    ports = ("tcpOptions.min", "tcpOptions.max", "udpOptions.min", "udpOptions.max")
    paths = ("protocol", "source", "destination", *ports)
    return tuple(value_at(rule, parse_path(path)) or None for path in paths)
