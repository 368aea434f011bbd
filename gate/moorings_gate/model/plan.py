"""A plan: one change for each resource. A reader fills it, and the rules see nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Literal, TypeVar

from moorings.lifecycle.properties import (
    PropertyPath,
    covers,
    is_unknown,
    overlap,
    parse_path,
    value_at,
)
from moorings.lifecycle.urns import name_of, type_of
from moorings_gate.model.values import SECRET, above_lists, holds_secret, is_empty, paired_leaves
from moorings_policy.model import label_of, lenient_path

T = TypeVar("T")
State = Mapping[str, Any]
"""A resource's `id`, `inputs`, `outputs` and options, keyed as in a Pulumi state."""
Operation = Literal["same", "create", "update", "replace", "delete", "import", "read"]
"""`read` is a Terraform lookup that waits for the apply."""


@dataclass(frozen=True, kw_only=True)
class PlannedChange:
    urn: str
    operation: Operation
    stored: State
    """The state that the last update stored."""
    old: State
    """The stored state after the refresh. Empty if the cloud no longer has the resource."""
    new: State
    """The state that the program declares. Empty for a delete."""
    changed: frozenset[PropertyPath]
    """The paths of the inputs that the step changes."""
    replacing: frozenset[PropertyPath]
    """The changed inputs that force a replacement. `causes` finds the other reasons."""
    defaulted: frozenset[str]
    """The inputs that the provider filled in, since the program leaves them out."""
    deferred: frozenset[str] = frozenset()
    """The inputs that come from a lookup which waits for the apply."""
    moves_provider: bool
    """The resource gets another provider, or a setting such as its provider's region changes."""
    upgrades_provider: bool = False
    """Its provider gets a new major version, which has not yet read this resource."""
    deletes_first: bool
    resumed: bool
    """An interrupted update has already deleted the resource, to replace it."""
    is_leftover: bool
    """This is an old copy, which an interrupted update replaced and did not delete."""
    is_only_imported: bool
    """The stored inputs come from an import, and no update has stored the program's yet."""
    import_fault: Literal["differs", "replaces"] | None
    recomputed: frozenset[PropertyPath] = frozenset()
    """The paths in `changed` that are outputs, which the provider will work out again."""

    @cached_property
    def name(self) -> str:
        return name_of(self.urn)

    @cached_property
    def type(self) -> str:
        return type_of(self.urn)

    @property
    def kind(self) -> str:
        """The type's last part, such as `Bucket`."""
        return self.type.rpartition(":")[2]

    @cached_property
    def label(self) -> str:
        return label_of(self.urn, self.name, self.type)

    @property
    def state(self) -> State:
        return self.new or self.old

    @cached_property
    def inputs(self) -> State:
        return self.state.get("inputs") or {}

    @cached_property
    def stored_inputs(self) -> State:
        return (self.stored or self.old).get("inputs") or {}

    @cached_property
    def live(self) -> State:
        return self.old.get("outputs") or {}

    @property
    def is_in_a_cloud(self) -> bool:
        """False for a component or a provider."""
        return bool(self.state.get("custom")) and not self.type.startswith("pulumi:")

    @property
    def destroys(self) -> bool:
        """Whether the step deletes the existing cloud object."""
        is_spared = self.resumed or self.old.get("retainOnDelete") or self.old.get("external")
        return self.operation in ("replace", "delete") and not is_spared

    @property
    def stays(self) -> bool:
        """Whether the stack owns the same cloud object before and after the step."""
        is_owned = bool(self.new) and not self.new.get("external")
        return self.operation in ("same", "update") and is_owned

    @property
    def is_missing(self) -> bool:
        """Whether the stack holds the resource, but the refresh did not find it."""
        return self.operation == "create" and bool(self.stored.get("id"))

    @cached_property
    def _changed_tops(self) -> list[PropertyPath]:
        """The changed paths above any list, less those that lie within another."""
        tops = {above_lists(path) for path in self.changed}
        inner = {top for top in tops if any(top[:length] in tops for length in range(len(top)))}
        return sorted(tops - inner, key=str)

    def changed_leaves(self, before: State) -> Iterator[tuple[PropertyPath, Any, Any]]:
        """Each scalar that the step changes, with its value in `before` and its declared one."""
        for top in self._changed_tops:
            yield from paired_leaves(value_at(before, top), value_at(self.inputs, top), top)

    def declares(self, path: str) -> Any:
        return value_at(self.inputs, parse_path(path))

    def touches(self, paths: Iterable[str]) -> bool:
        return any(overlap(parse_path(path), changed) for path in paths for changed in self.changed)

    def ignores(self, path: str) -> bool:
        ignored = self.new.get("ignoreChanges") or []
        return any(covers(lenient_path(text), parse_path(path)) for text in ignored)

    def is_edited(self, path: PropertyPath) -> bool:
        """Whether the program may have changed this input since the last update."""
        if not self.stored:
            return True
        before = value_at(self.stored_inputs, above_lists(path))
        after = value_at(self.inputs, above_lists(path))
        hidden = holds_secret(after) or value_at(self.inputs, path[:1]) == SECRET
        return hidden or (before != after and not (is_empty(before) and is_empty(after)))

    def is_surely_edited(self, path: PropertyPath) -> bool:
        """A deferred lookup makes a value unknown, though it may come back the same."""
        may_stay = path[0] in self.deferred and is_unknown(value_at(self.inputs, path))
        return self.is_edited(path) and not may_stay


def once_per_change(work: Callable[[PlannedChange], T]) -> Callable[[PlannedChange], T]:
    """Keeps a function's answer on the change, as `cached_property` would."""
    key = f"{work.__module__}.{work.__name__}"

    @wraps(work)
    def remembered(change: PlannedChange) -> T:
        if key not in vars(change):
            vars(change)[key] = work(change)
        answer: T = vars(change)[key]
        return answer

    return remembered


@dataclass
class Plan:
    by_urn: Mapping[str, PlannedChange]
    leftovers: Sequence[PlannedChange] = ()
    """Old copies that await deletion. Each has its replacement's URN."""
    hidden_options: Mapping[str, str] = field(default_factory=dict)
    """Options that this CLI leaves out of a plan, each with the version that shows it."""

    def __post_init__(self) -> None:
        self.changes = [*self.by_urn.values(), *self.leftovers]
        self._by_type: dict[str, list[PlannedChange]] = defaultdict(list)
        for change in self.by_urn.values():
            self._by_type[change.type].append(change)

    def of_type(self, *types: str) -> list[PlannedChange]:
        return [change for kind in types for change in self._by_type.get(kind, [])]

    def distinct_label(self, change: PlannedChange) -> str:
        """The label, or where that is shared, the name with its whole type and its parents'."""
        if sum(other.label == change.label for other in self.namesakes(change)) < 2:
            return change.label
        return f"{change.name} ({change.urn.split('::')[2].replace('$', ' > ')})"

    def namesakes(self, change: PlannedChange) -> list[PlannedChange]:
        """The resources that have this one's name, itself included."""
        return self._by_name.get(change.name, [])

    @cached_property
    def _by_name(self) -> Mapping[str, list[PlannedChange]]:
        by_name = defaultdict(list)
        for change in self.by_urn.values():
            by_name[change.name].append(change)
        return by_name

    def named(self, urns: Iterable[str]) -> list[PlannedChange]:
        return [self.by_urn[urn] for urn in sorted(urns) if urn in self.by_urn]

    def sources(self, change: PlannedChange, key: str | int) -> list[PlannedChange]:
        """The resources that an input comes from."""
        return self.named((change.new.get("propertyDependencies") or {}).get(key) or [])

    def component_of(self, change: PlannedChange) -> PlannedChange | None:
        """The outermost Moorings component among the resource's ancestors."""
        found, parent = None, self.by_urn.get(change.state.get("parent", ""))
        while parent:
            found = parent if parent.type.startswith("moorings:") else found
            parent = self.by_urn.get(parent.state.get("parent", ""))
        return found
