"""Reads `pulumi preview --json` into a plan.

The differences between CLI versions, and the Terraform bridge's quirks, are handled here alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from moorings import lifecycle
from moorings.lifecycle.properties import PropertyPath, covers, overlap, parse_path, value_at
from moorings.lifecycle.urns import type_of
from moorings_gate.model.plan import Operation, Plan, PlannedChange, State
from moorings_gate.model.values import TAGS, differences, unknown_paths
from moorings_gate.pulumi_reader import upgrades
from moorings_gate.pulumi_reader.phrases import Phrase
from moorings_policy.model import lenient_path

Step = Mapping[str, Any]
Paths = set[PropertyPath]

_SHOWN_SINCE = {"replaceOnChanges": (3, 163)}
_OPERATIONS: tuple[Operation, ...] = ("replace", "import", "create", "update", "delete")
_PARTS_OF_A_REPLACEMENT = ("create-replacement", "delete-replaced", "import-replacement")
# What the engine lists among the inputs when it replaces for a reason of its own.
_ENGINE_REASONS = {("id",), ("provider",), ("replaceWith",), ("deletedWith",)}
# What the bridge blames when the provider's own logic replaces, and names no input.
_PROVIDER_REASON = ("__meta",)
_DEFAULTS_LIST = ("newState", "inputs", "__defaults")
# The engine stores these only for a resource that a program registers. They vary by CLI and SDK.
_PROGRAM_KEYS = ("sourcePosition", "propertyDependencies", "dependencies")


def read_plan(digest: Mapping[str, Any], cli: tuple[int, ...]) -> Plan:
    steps, leftovers = _by_resource(digest.get("steps") or [])
    notes = digest.get("diagnostics") or []
    mismatched = {note.get("urn") for note in notes if Phrase.IMPORT_DIFFERS.is_in(note["message"])}
    hidden = {option: since for option, since in _SHOWN_SINCE.items() if cli < since}
    upgraded = upgrades.upgraded_providers(digest.get("steps") or [])
    return Plan(
        {urn: _merged(urn, steps[urn], urn in mismatched, upgraded) for urn in sorted(steps)},
        [_merged(step["urn"], [step], False, upgraded) for step in leftovers],
        {option: ".".join(map(str, since)) for option, since in hidden.items()},
    )


def _by_resource(steps: Sequence[Step]) -> tuple[dict[str, list[Step]], list[Step]]:
    """The steps of each URN, and the deletes left over from an interrupted replacement."""
    planned = [step for step in steps if step["op"] != "refresh"]
    # A refresh runs before the program, so it goes by the names from before any alias.
    renamed = {_old(step, "urn"): step["urn"] for step in planned}
    in_use = {(step["urn"], _old(step, "id")) for step in planned if step.get("newState")}
    by_urn: dict[Any, list[Step]] = defaultdict(list)
    leftovers = []
    for step in steps:
        if not _old(step, "delete") or (step["urn"], _old(step, "id")) in in_use:
            new_urn = renamed.get(step["urn"]) if step["op"] == "refresh" else None
            by_urn[new_urn or step["urn"]].append(step)
        elif step["op"] != "refresh":
            leftovers.append(step)
    return by_urn, leftovers


def _old(step: Step, key: str) -> Any:
    return value_at(step, ("oldState", key))


def _merged(urn: str, steps: Sequence[Step], mismatched: bool, upgraded: set[str]) -> PlannedChange:
    planned = [step for step in steps if step["op"] != "refresh"]
    stored = _state((step for step in steps if step["op"] == "refresh"), "oldState")
    old, new = _state(planned, "oldState"), _state(planned, "newState")
    if upgrades_provider := upgrades.is_upgraded(old, new, upgraded):
        stored, old = (upgrades.reshaped(state, new["inputs"]) for state in (stored, old))
    names = {step["op"] for step in planned}
    operation = _operation(names, new)
    changed = {path for step in planned for path in _paths(step, "diffReasons", "")}
    replacing = {path for step in planned for path in _paths(step, "replaceReasons", "replace")}
    moves_provider = ("provider",) in replacing
    before, after = ((state.get("inputs") or {}) for state in (stored or old, new))

    unnamed = _PROVIDER_REASON in replacing
    changed = _edited_inputs(changed | replacing, before, after)
    replacing = _edited_inputs(replacing, before, after)
    if operation == "replace":
        # Boot data replaces its host, and a plan names it only if nothing else does.
        boot_data = [parse_path(text) for text in lifecycle.of(type_of(urn)).boot_data]
        if not changed:  # The engine has its own reason, and asked the provider nothing.
            differing = {
                path for path in boot_data if value_at(before, path) != value_at(after, path)
            }
            changed = _edited_inputs(differing, before, after)
        replacing |= {path for path in changed if any(overlap(path, boot) for boot in boot_data)}
        if unnamed and not replacing:
            replacing = _likely_causes(changed, after)
    return PlannedChange(
        urn=urn,
        operation=operation,
        stored=stored,
        old=old,
        new=new,
        changed=frozenset(changed),
        replacing=frozenset(replacing),
        defaulted=frozenset(
            key for step in planned for key in value_at(step, _DEFAULTS_LIST) or ()
        ),
        moves_provider=moves_provider,
        upgrades_provider=upgrades_provider,
        deletes_first=bool(planned) and planned[0]["op"] == "delete-replaced",
        is_leftover=operation == "delete" and bool(old.get("delete")),
        # A preview sets the flag too, on what it would delete first.
        resumed=bool(old.get("pendingReplacement")) and "delete-replaced" not in names,
        # `importID` does not tell: `pulumi import` stores none, and the option's outlives updates.
        is_only_imported=_is_from_a_program(new) and not _is_from_a_program(stored),
        import_fault=_import_fault(names, bool(changed) or mismatched),
        # An input that goes would be a "delete".
        recomputed=frozenset(
            path for step in planned for path in _paths(step, "", "update") if path[0] not in after
        ),
    )


def _is_from_a_program(state: State) -> bool:
    return any(map(state.get, _PROGRAM_KEYS))


def _operation(names: set[str], new: State) -> Operation:
    found = {"replace" if name in _PARTS_OF_A_REPLACEMENT else name for name in names}
    if found == {"replace"} and not new:
        return "delete"  # Deleted in a cascade, and no longer in the program.
    return next((operation for operation in _OPERATIONS if operation in found), "same")


def _import_fault(names: set[str], differs: bool) -> Literal["differs", "replaces"] | None:
    if "import-replacement" in names:
        return "replaces"
    return "differs" if "import" in names and (differs or "update" in names) else None


def _state(steps: Iterable[Step], key: str) -> State:
    state: State = [{}, *filter(None, (step.get(key) for step in steps))][-1]
    return state and {**state, "inputs": _without_defaults_list(state.get("inputs") or {})}


def _without_defaults_list(value: Any) -> Any:
    """The bridge adds `__defaults` to checked inputs and not to refreshed ones."""
    if isinstance(value, dict):
        return {key: _without_defaults_list(value[key]) for key in value if key != "__defaults"}
    return list(map(_without_defaults_list, value)) if isinstance(value, list) else value


def _paths(step: Step, keys: str, kind: str) -> Paths:
    """A step may give only top-level keys, only detailed paths, or some of each."""
    diffs = (step.get("detailedDiff") or {}).items()
    detailed = {lenient_path(text) for text, diff in diffs if diff["kind"].endswith(kind)}
    explained = {path[0] for path in detailed}
    return detailed | {
        path for path in map(lenient_path, step.get(keys) or []) if path[0] not in explained
    }


def _edited_inputs(paths: Paths, before: State, after: State) -> Paths:
    """The inputs that the program changes, out of the paths that the provider reports."""
    found: Paths = set()
    for path in paths - {_PROVIDER_REASON}:
        if path in _ENGINE_REASONS and path[0] not in after:
            continue
        # Given one unknown value in a map, the bridge reports the whole map, or every key in it.
        unknown = set(unknown_paths(after.get(str(path[0])), path[:1]))
        if above := {parent for parent in unknown if covers(parent, path)}:
            found |= above
        elif unknown:
            found |= set(differences(before, after, path)) or unknown
        else:
            found.add(path)
    # The AWS plugin derives tagsAll from tags.
    derived = {("tagsAll", *path[1:]) for path in found if path[0] == "tags"}
    return found - derived


def _likely_causes(changed: Paths, after: State) -> Paths:
    """The inputs to blame when the provider names none. An unknown one outranks an edit."""
    suspects = {path for path in changed if path[0] not in TAGS} or changed
    unknown = {path for path in suspects if any(unknown_paths(value_at(after, path), path))}
    return unknown or suspects
