"""Finds resources that stay, and go on naming a cloud object that the plan destroys."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from moorings.lifecycle.properties import PropertyPath, holds_unknown, texts_in, value_at
from moorings_gate.model.identity import KeptResources, identifying_inputs
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.values import is_free_form, leaves, members

# No name is this unlikely, so an input that holds one refers to that object.
_UNMISTAKABLE = re.compile(r"arn:[\w-]+:.+|ocid1\..+|[a-z-]+-[0-9a-f]{8,}")
# What was made from one of these, or runs a revision, does not need it afterwards.
_READ_ONCE = re.compile(
    r".*(Snapshot\w*|Ami\w*|Image|Backup|LaunchTemplate|InstanceConfiguration"
    r"|TaskDefinition|JobDefinition|LayerVersion)"
)
_PRINCIPALS = ("aws:iam/role:Role", "aws:iam/user:User")
_POLICY = re.compile(r"(?i).*polic(y|ies|yDocument)")


@dataclass(frozen=True)
class Reference:
    user: PlannedChange
    path: PropertyPath
    target: PlannedChange


def dangling(plan: Plan) -> Iterator[Reference]:
    """The first input of each resource that will name an object which is gone."""
    doomed = [
        change
        for change in plan.by_urn.values()
        if change.destroys and not _READ_ONCE.fullmatch(change.kind)
    ]
    kept = KeptResources(plan) if doomed else None
    gone = {
        name: change
        for change in doomed
        if kept and not (kept.same_object_as(change) or _may_come_back(change))
        for name in texts_in([change.old.get("id"), change.live.get("arn")])
        if _UNMISTAKABLE.fullmatch(name) and name not in texts_in(change.stored_inputs)
    }
    for user in plan.by_urn.values() if gone else ():
        found = (
            Reference(user, path, gone[value])
            for path, value in leaves(user.inputs if user.stays else {})
            if isinstance(value, str) and value in gone and not is_free_form(path)
        )
        if reference := next(found, None):
            yield reference


def _may_come_back(change: PlannedChange) -> bool:
    """Whether the inputs that its replacement's id is made of are still unknown."""
    keys = identifying_inputs(change) if change.operation == "replace" else None
    return any(holds_unknown(change.inputs.get(key)) for key in keys or ())


def stale_grants(plan: Plan) -> Iterator[Reference]:
    """AWS stores a principal's unique id, so a grant is lost on a new one of the same name."""
    remade = {
        str(change.live.get("arn")): change
        for change in plan.of_type(*_PRINCIPALS)
        if change.operation == "replace" and change.destroys
    }
    for user in plan.by_urn.values() if remade else ():
        found = (
            Reference(user, (key,), remade[arn])
            for key, value in (user.inputs.items() if user.stays else ())
            if _POLICY.fullmatch(key) and not user.touches([key])
            for statement in members(value)
            for arn in texts_in(_granted_to(statement))
            if arn in remade
        )
        if reference := next(found, None):
            yield reference


def _granted_to(statement: object) -> object:
    is_grant = isinstance(statement, Mapping) and statement.get("Effect") == "Allow"
    return value_at(statement, ("Principal", "AWS")) if is_grant else None
