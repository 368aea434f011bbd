"""Why a resource changes, followed back to the first cause."""

from moorings.properties import PropertyPath, format_path, holds_unknown, value_at
from moorings_cli.check.plan import Change, Plan

_DONE = {"replace": "replaced", "create": "created", "update": "updated", "import": "imported"}
_LONGEST_CHAIN = 12


def is_direct(plan: Plan, change: Change, path: PropertyPath) -> bool:
    """Whether someone edited this input, as opposed to its following from another change."""
    replaced = any(each.operation == "replace" for each in plan.sources(change, path[0]))
    return not replaced and not holds_unknown(value_at(change.inputs, path))


def explain(plan: Plan, change: Change) -> str:
    """The words that follow "because". They name inputs, and never a value."""
    links: list[str] = []
    while len(links) < _LONGEST_CHAIN:
        paths = sorted(change.replacing or change.changed, key=format_path)
        if direct := [path for path in paths if is_direct(plan, change, path)]:
            links.append(_edit(change, direct))
            break
        if not paths:
            links.append("the engine gives no reason")
            break
        source = _changing_source(plan, change, paths[0])
        if source is None:
            links.append(f"its {format_path(paths[0])} is unknown until the update")
            break
        origin = f"{source.label}, which will be {_DONE[source.operation]}"
        links.append(f"its {format_path(paths[0])} comes from {origin}")
        if source.operation in ("create", "import"):
            break
        change = source
    return " because ".join(links)


def _edit(change: Change, paths: list[PropertyPath]) -> str:
    names = " and ".join(map(format_path, paths))
    stored = change.stored.get("inputs") or {}
    drifted = bool(stored) and all(
        value_at(stored, path) == value_at(change.inputs, path) != "[secret]" for path in paths
    )
    if drifted:
        return f"its {names} changed outside Pulumi"
    return f"its {names} {'changes' if len(paths) == 1 else 'change'}"


def _changing_source(plan: Plan, change: Change, path: PropertyPath) -> Change | None:
    sources = [each for each in plan.sources(change, path[0]) if each.operation in _DONE]
    return min(sources, key=lambda each: list(_DONE).index(each.operation), default=None)
