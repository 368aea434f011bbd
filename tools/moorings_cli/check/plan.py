"""What an update will do: one change for each resource, the same whichever CLI planned it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from moorings.lifecycle.properties import PropertyPath, overlap, parse_path, value_at
from moorings_cli.engine import name_of

State = Mapping[str, Any]
Operation = Literal["same", "create", "update", "replace", "delete", "import"]

SECRET = "[secret]"
"""What a plan shows in place of one."""


@dataclass(frozen=True, kw_only=True)
class Change:
    urn: str
    operation: Operation
    stored: State
    """The state before the refresh."""
    old: State
    new: State
    changed: frozenset[PropertyPath]
    """The inputs that differ."""
    replacing: frozenset[PropertyPath]
    """Those of them that force a replacement. The engine has other reasons too: see `causes`."""
    moves_provider: bool
    """It gets another provider, or its provider gets another region or the like."""
    resumed: bool
    """An earlier update deleted it, to replace it."""
    import_fault: Literal["differs", "replaces"] | None

    @property
    def name(self) -> str:
        return name_of(self.urn)

    @property
    def type(self) -> str:
        return type_of(self.urn)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.type.rpartition(':')[2]})"

    @property
    def inputs(self) -> State:
        inputs: State = (self.new or self.old).get("inputs") or {}
        return inputs

    def declares(self, path: str) -> Any:
        return value_at(self.inputs, parse_path(path))

    def touches(self, paths: Iterable[str]) -> bool:
        return any(overlap(parse_path(path), changed) for path in paths for changed in self.changed)


@dataclass
class Plan:
    by_urn: Mapping[str, Change]
    hidden_options: Mapping[str, str] = field(default_factory=dict)
    """Options that this CLI leaves out of a plan, each with the version that shows it."""

    def __post_init__(self) -> None:
        self._by_type: dict[str, list[Change]] = defaultdict(list)
        for change in self.by_urn.values():
            self._by_type[change.type].append(change)

    def of_type(self, *types: str) -> list[Change]:
        return [change for each in types for change in self._by_type.get(each, [])]

    def named(self, urns: Sequence[str]) -> list[Change]:
        return [self.by_urn[urn] for urn in sorted(urns) if urn in self.by_urn]

    def sources(self, change: Change, key: str | int) -> list[Change]:
        """The resources that an input comes from."""
        return self.named((change.new.get("propertyDependencies") or {}).get(key) or [])


def type_of(urn: str) -> str:
    return urn.split("::")[2].rpartition("$")[2]
