"""Why a resource changes, followed back to the first cause."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from moorings.lifecycle.properties import PropertyPath, format_path, holds_unknown, value_at
from moorings_gate.model import drift, gitlab
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.values import SECRET, above_lists

_VERBS = {
    "replace": "replaced",
    "create": "created",
    "read": "read only during the apply",
    "update": "updated",
    "import": "imported",
}
_LONGEST_CHAIN = 12
_MOST_NAMED = 6
_INHERITED_FIX = "Give that input a value that does not follow the other change."
_UPGRADE_FIX = "First run `pulumi refresh --run-program`, so that the new version reads it."
_DEFERRED_FIX = (
    "Remove the `depends_on` that holds the lookup back, or move the lookup out of its module and "
    "pass the result in."
)


@dataclass(frozen=True)
class Cause:
    kind: Literal["edit", "request", "consequence", "drift"]
    """A request is a taint, a trigger or the like. An edit may also be a lookup's new result."""
    clause: str
    """The clause after "because". It names inputs, and never a value."""
    fix: str = ""
    paths: tuple[PropertyPath, ...] = ()
    source: PlannedChange | None = None
    """The resource whose own change leads to this one."""


def causes_of(plan: Plan, change: PlannedChange) -> list[Cause]:
    """The causes of a change, the most direct first."""
    if change.operation == "read":
        return [_awaited(plan, change)]
    is_replaced = change.operation == "replace"
    paths = sorted(change.replacing if is_replaced else change.changed, key=format_path)
    direct = [path for path in paths if is_direct(plan, change, path)]
    causes = []
    drifted = tuple(path for path in drift.paths(change) if path in direct)
    if edited := tuple(path for path in direct if change.is_edited(path) and path not in drifted):
        causes.append(
            Cause("edit", f"its {listed(edited)} {_change_verb(change, edited)}", paths=edited)
        )
    others = list(_engine_causes(plan, change)) if is_replaced else []
    others += [_inherited(plan, change, path) for path in paths if path not in direct]
    causes += sorted(others, key=lambda cause: (bool(cause.fix), not cause.source))
    if drifted:
        clause = f"its {listed(drifted)} changed outside Pulumi"
        causes.append(Cause("drift", clause, paths=drifted))
    if reread := tuple(path for path in drift.reread(change) if path in direct):
        clause = f"its provider's new major version reads its {listed(reread)} differently"
        causes.append(Cause("drift", clause, _UPGRADE_FIX, reread))
    look = "Run `pulumi preview --diff` to look for one."
    return causes or [Cause("consequence", "the plan gives no reason", look)]


def explain(plan: Plan, change: PlannedChange) -> str:
    """The whole chain of causes. An update may have one of each kind."""
    causes = causes_of(plan, change)
    firsts = {cause.kind: cause for cause in reversed(causes)}.values()
    chosen = sorted(firsts, key=causes.index) if change.operation == "update" else causes[:1]
    return gitlab.reason(plan, change) or ", and ".join(_chain(plan, cause) for cause in chosen)


def _chain(plan: Plan, cause: Cause) -> str:
    words = [cause.clause]
    while (source := cause.source) and source.operation in ("replace", "update", "read"):
        cause = causes_of(plan, source)[0]
        known = gitlab.reason(plan, source)
        words.append(known or cause.clause)
        if known or len(words) == _LONGEST_CHAIN:
            break
    return " because ".join(words)


def is_direct(plan: Plan, change: PlannedChange, path: PropertyPath) -> bool:
    """Whether this input changes by itself, and not because another resource does."""
    value = value_at(change.inputs, path)
    # A plan does not say whether a secret is known.
    hides = SECRET in (value, value_at(change.inputs, path[:1]))
    makes_unknown = ("replace", "create") if hides else ("replace",)
    follows = any(source.operation in makes_unknown for source in plan.sources(change, path[0]))
    return not follows and not holds_unknown(value)


def listed(paths: Iterable[PropertyPath]) -> str:
    *names, last = _names(paths)
    if len(names) >= _MOST_NAMED:
        names, last = names[: _MOST_NAMED - 1], f"{len(names) + 2 - _MOST_NAMED} other inputs"
    return f"{', '.join(names)} and {last}" if names else last


def ignoring(paths: Iterable[PropertyPath]) -> str:
    """The option that leaves these inputs alone, as a message quotes it."""
    return f"`ignoreChanges: {json.dumps(_names(paths), ensure_ascii=False)}`"


def _names(paths: Iterable[PropertyPath]) -> list[str]:
    return sorted({format_path(above_lists(path)) for path in paths})


def _change_verb(change: PlannedChange, paths: Sequence[PropertyPath]) -> str:
    """`tags` change, but `retentionInDays`, which is one value, changes."""
    first, *others = _names(paths)
    values = (
        value_at(side, above_lists(paths[0])) for side in (change.stored_inputs, change.inputs)
    )
    is_plural = re.search("[^s]s$", first) and any(
        isinstance(value, list | dict) for value in values
    )
    return "change" if others or is_plural else "changes"


def _engine_causes(plan: Plan, change: PlannedChange) -> Iterator[Cause]:
    """The reasons to replace that no input shows."""
    if change.old.get("taint"):
        yield Cause("request", "it is tainted, which `pulumi state untaint` undoes")
    if request := change.new.get("replaceRequest"):
        yield Cause("request", f"{request} asks for it")
    if change.resumed:
        yield Cause("request", "an earlier update deleted it, and ended before it made a new one")
    before, after = (state.get("replacementTrigger") for state in (change.old, change.new))
    if holds_unknown(after):
        fix = "Give the trigger a value that a preview can know."
        yield Cause("consequence", "its replacement trigger is unknown until the update", fix)
    elif None not in (before, after) and before != after:
        yield Cause("request", "its replacement trigger changes")
    for option in ("replaceWith", "deletedWith"):
        # A cascade that deletes first goes by the stored options.
        given = [state.get(option) or [] for state in (change.old, change.new)]
        urns = {urn for value in given for urn in ([value] if isinstance(value, str) else value)}
        for other in plan.named(urns):
            if other.operation == "replace":
                words = f"its option `{option}` names {other.label}, which will be replaced"
                fix = "Undo that change, or remove the option."
                yield Cause("consequence", words, fix, source=other)
    if change.moves_provider:
        words = "it gets another provider, or its provider another region"
        yield Cause("consequence", words, "Put the provider's settings back.")


def _foremost(sources: Sequence[PlannedChange]) -> PlannedChange | None:
    return next((found for verb in _VERBS for found in sources if found.operation == verb), None)


def _awaited(plan: Plan, lookup: PlannedChange) -> Cause:
    if source := _foremost(plan.named(lookup.new.get("dependencies") or ())):
        words = f"it depends on {source.label}, which will be {_VERBS[source.operation]}"
        return Cause("consequence", words, source=source)
    return Cause("consequence", "it depends on something that changes")


def _inherited(plan: Plan, change: PlannedChange, path: PropertyPath) -> Cause:
    source = _foremost(plan.sources(change, path[0]))
    words = f"its {format_path(path)} is unknown until the update"
    if source:
        origin = f"{source.label}, which will be {_VERBS[source.operation]}"
        words = f"its {format_path(path)} comes from {origin}"
    fix = _DEFERRED_FIX if source and source.operation == "read" else _INHERITED_FIX
    return Cause("consequence", words, fix, (path,), source)
