"""Why a resource changes, followed back to the first cause."""

from dataclasses import dataclass

from moorings.lifecycle.properties import PropertyPath, format_path, holds_unknown, value_at
from moorings_cli.check.plan import SECRET, Change, Plan

_DONE = {"replace": "replaced", "create": "created", "update": "updated", "import": "imported"}
_LONGEST_CHAIN = 12
_FOLLOW_THE_INPUT = "Give that input a value that does not follow the other change."


@dataclass(frozen=True)
class Cause:
    words: str
    """They follow "because". They name inputs, and never a value."""
    fix: str = ""
    """Empty if someone asked for this."""
    source: Change | None = None
    """The resource whose own change leads to this one."""


def cause_of(plan: Plan, change: Change) -> Cause:
    paths = sorted(
        change.replacing if change.operation == "replace" else change.changed, key=format_path
    )
    if edited := [path for path in paths if is_direct(plan, change, path)]:
        return Cause(_edit(change, edited))
    causes = _engine_causes(plan, change) if change.operation == "replace" else []
    causes += [_inherited(plan, change, path) for path in paths]
    unexplained = Cause("the plan gives no reason", "Run `pulumi preview --diff` to look for one.")
    return min(causes, key=lambda each: (bool(each.fix), not each.source), default=unexplained)


def explain(plan: Plan, change: Change) -> str:
    """The whole chain of causes."""
    causes = [cause_of(plan, change)]
    while (source := causes[-1].source) and len(causes) < _LONGEST_CHAIN:
        if source.operation in ("create", "import"):
            break
        causes.append(cause_of(plan, source))
    return " because ".join(each.words for each in causes)


def is_direct(plan: Plan, change: Change, path: PropertyPath) -> bool:
    """Whether someone edited this input, as opposed to its following from another change."""
    value = value_at(change.inputs, path)
    # A plan does not say whether a secret is known.
    hides = SECRET in (value, value_at(change.inputs, path[:1]))
    makes_unknown = ("replace", "create") if hides else ("replace",)
    follows = any(each.operation in makes_unknown for each in plan.sources(change, path[0]))
    return not follows and not holds_unknown(value)


def _engine_causes(plan: Plan, change: Change) -> list[Cause]:
    """The reasons to replace that no input shows."""
    causes = []
    if change.old.get("taint"):
        causes.append(Cause("it is tainted, which `pulumi state untaint` undoes"))
    if change.resumed:
        causes.append(Cause("an earlier update deleted it, and ended before it made a new one"))
    before, after = (each.get("replacementTrigger") for each in (change.old, change.new))
    if holds_unknown(after):
        fix = "Give the trigger a value that a preview can know."
        causes.append(Cause("its replacement trigger is unknown until the update", fix))
    elif None not in (before, after) and before != after:
        causes.append(Cause("its replacement trigger changes"))
    for option in ("replaceWith", "deletedWith"):
        # A cascade that deletes first goes by the stored options.
        given = [each.get(option) or [] for each in (change.old, change.new)]
        urns = [urn for each in given for urn in ([each] if isinstance(each, str) else each)]
        causes += [
            Cause(
                f"its option `{option}` names {each.label}, which will be replaced",
                "Undo that change, or remove the option.",
                each,
            )
            for each in plan.named(urns)
            if each.operation == "replace"
        ]
    if change.moves_provider:
        fix = "Put the provider's settings back."
        causes.append(Cause("it gets another provider, or its provider another region", fix))
    return causes


def _inherited(plan: Plan, change: Change, path: PropertyPath) -> Cause:
    sources = [each for each in plan.sources(change, path[0]) if each.operation in _DONE]
    source = min(sources, key=lambda each: list(_DONE).index(each.operation), default=None)
    if source is None:
        return Cause(f"its {format_path(path)} is unknown until the update", _FOLLOW_THE_INPUT)
    origin = f"{source.label}, which will be {_DONE[source.operation]}"
    return Cause(f"its {format_path(path)} comes from {origin}", _FOLLOW_THE_INPUT, source)


def _edit(change: Change, paths: list[PropertyPath]) -> str:
    names = " and ".join(map(format_path, paths))
    stored = change.stored.get("inputs") or {}
    drifted = bool(stored) and all(
        value_at(stored, path[:1]) == value_at(change.inputs, path[:1])
        and SECRET not in str(value_at(stored, path[:1]))
        for path in paths
    )
    if drifted:
        return f"its {names} changed outside Pulumi"
    return f"its {names} {'changes' if len(paths) == 1 else 'change'}"
