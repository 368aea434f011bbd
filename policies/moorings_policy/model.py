"""What a rule is, and what it gets to see. Nothing here depends on the policy SDK."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from moorings.properties import UNKNOWN, PropertyPath, covers, is_unknown, parse_path

Level = Literal["mandatory", "advisory"]


@dataclass(frozen=True, kw_only=True)
class Resource:
    """A resource as its program declares it. A value that a preview cannot know is `UNKNOWN`."""

    urn: str
    type: str
    name: str
    inputs: Mapping[str, Any]
    protect: bool = False
    delete_before_replace: bool = False
    ignore_changes: Sequence[str] = ()

    # The engine gives these to stack rules only.
    outputs: Mapping[str, Any] = field(default_factory=dict)
    parent: str | None = None
    sources: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each input, the URNs of the resources that it comes from."""

    def get(self, path: str) -> Any:
        """The input at a path: None if it is unset, and `UNKNOWN` if a parent is unknown."""
        value: Any = self.inputs
        for step in parse_path(path):
            if is_unknown(value):
                return UNKNOWN
            try:
                value = value[step]
            except (LookupError, TypeError):
                return None
        return value

    def tag(self, key: str) -> Any:
        values = (self.get(f'{tags}["{key}"]') for tags in ("tags", "tagsAll", "freeformTags"))
        return next((value for value in values if value is not None), None)

    def ignored_paths(self) -> Iterator[tuple[str, PropertyPath]]:
        for text in self.ignore_changes:
            try:
                yield text, parse_path(text)
            except ValueError:
                yield text, (text,)

    def ignores(self, path: str) -> bool:
        wanted = parse_path(path)
        return any(covers(ignored, wanted) for _, ignored in self.ignored_paths())


class Stack:
    """Every resource of a program, indexed so that rules stay linear in its size."""

    def __init__(self, resources: Iterable[Resource]) -> None:
        self.by_urn = {resource.urn: resource for resource in resources}
        self._by_type: dict[str, list[Resource]] = defaultdict(list)
        for urn in sorted(self.by_urn):  # The engine's own order varies between runs.
            self._by_type[self.by_urn[urn].type].append(self.by_urn[urn])

    def of_type(self, *types: str) -> list[Resource]:
        return [resource for each in types for resource in self._by_type.get(each, [])]

    def sources(self, resource: Resource, key: str, *types: str) -> list[Resource]:
        """The resources of these types that an input comes from."""
        found = (self.by_urn.get(urn) for urn in resource.sources.get(key, ()))
        return [source for source in found if source is not None and source.type in types]


@dataclass(frozen=True)
class Rule:
    id: str
    summary: str
    level: Level


@dataclass(frozen=True)
class ResourceRule(Rule):
    """Stops a resource before it changes, even with `--skip-preview`."""

    check: Callable[[Resource], Iterable[str]]


@dataclass(frozen=True)
class StackRule(Rule):
    """Sees how resources relate, but runs last, and so stops only a preview."""

    check: Callable[[Stack], Iterable[tuple[Resource, str]]]


def resource_rule(
    check: Callable[[Resource], Iterable[str]], level: Level = "mandatory"
) -> ResourceRule:
    """The function's name is the rule's public id, and its docstring the summary."""
    return ResourceRule(*_identity(check), level, check)


def stack_rule(check: Callable[[Stack], Iterable[tuple[Resource, str]]]) -> StackRule:
    return StackRule(*_identity(check), "mandatory", check)


def _identity(check: Callable[..., Any]) -> tuple[str, str]:
    return check.__name__.replace("_", "-"), (check.__doc__ or "").partition("\n")[0]
