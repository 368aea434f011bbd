"""A preview's steps, merged into one change for each resource."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from moorings.properties import PropertyPath, overlap, parse_path, value_at
from moorings_cli.engine import name_of

State = Mapping[str, Any]

_OPERATIONS = ("replace", "import", "create", "update", "delete")
_AS_OPERATION = {
    "create-replacement": "replace",
    "delete-replaced": "replace",
    "import-replacement": "replace",
}


@dataclass
class Change:
    urn: str
    steps: set[str] = field(default_factory=set)
    stored: State = field(default_factory=dict)
    """The state before the refresh."""
    old: State = field(default_factory=dict)
    new: State = field(default_factory=dict)
    changed: set[PropertyPath] = field(default_factory=set)
    replacing: set[PropertyPath] = field(default_factory=set)

    @property
    def name(self) -> str:
        return name_of(self.urn)

    @property
    def type(self) -> str:
        return self.urn.split("::")[2].rpartition("$")[2]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.type.rpartition(':')[2]})"

    @property
    def operation(self) -> str:
        found = {_AS_OPERATION.get(step, step) for step in self.steps}
        if found == {"replace"} and not self.new:
            return "delete"  # Deleted in a cascade, and no longer in the program.
        return next((each for each in _OPERATIONS if each in found), "same")

    @property
    def inputs(self) -> State:
        inputs: State = (self.new or self.old).get("inputs") or {}
        return inputs

    def declares(self, path: str) -> Any:
        return value_at(self.inputs, parse_path(path))

    def touches(self, paths: Iterable[str]) -> bool:
        return any(overlap(parse_path(path), changed) for path in paths for changed in self.changed)

    def add(self, step: Mapping[str, Any]) -> None:
        if step["op"] == "refresh":
            self.stored = step.get("oldState") or {}
            return
        self.steps.add(step["op"])
        self.old = step.get("oldState") or self.old
        self.new = step.get("newState") or self.new
        detailed = {
            _path(path): diff["kind"] for path, diff in (step.get("detailedDiff") or {}).items()
        }
        self.changed |= _deepest(detailed, step.get("diffReasons") or [])
        replacing = [path for path, kind in detailed.items() if kind.endswith("replace")]
        self.replacing |= _deepest(replacing, step.get("replaceReasons") or [])


class Plan:
    def __init__(
        self, steps: Sequence[Mapping[str, Any]], warnings: Mapping[str, str] | None = None
    ) -> None:
        changes: dict[str, Change] = {}
        for step in steps:
            changes.setdefault(step["urn"], Change(step["urn"])).add(step)
        self.by_urn = {urn: changes[urn] for urn in sorted(changes)}
        self.warnings = warnings or {}
        """What the engine said about each URN."""
        self._by_type: dict[str, list[Change]] = defaultdict(list)
        for change in self.by_urn.values():
            self._by_type[change.type].append(change)

    def of_type(self, *types: str) -> list[Change]:
        return [change for each in types for change in self._by_type.get(each, [])]

    def sources(self, change: Change, key: str | int) -> list[Change]:
        """The resources that an input comes from."""
        urns = (change.new.get("propertyDependencies") or {}).get(key) or []
        return [self.by_urn[urn] for urn in sorted(urns) if urn in self.by_urn]


def _path(text: str) -> PropertyPath:
    try:
        return parse_path(text)
    except ValueError:
        return (text,)


def _deepest(detailed: Iterable[PropertyPath], keys: Iterable[str]) -> set[PropertyPath]:
    """A step may give only top-level keys, only detailed paths, or some of each."""
    paths = set(detailed)
    explained = {path[0] for path in paths}
    return paths | {path for path in map(_path, keys) if path[0] not in explained}
