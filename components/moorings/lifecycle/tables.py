"""Tables about the providers' resource types. The rows are in `data/`, with their sources.

A row names a type as a program does, `aws.rds.Instance`. Here it becomes the engine's token.
A team's own rows pass through `checked_rows`, as ours do in a test, and then `add_rows`.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self, get_origin

from moorings.lifecycle import catalogue
from moorings.lifecycle.properties import parse_path

Names = Iterator[tuple[Sequence[str], str]]

_TYPE_COLUMNS = ("types", "of", "api", "deployment", "stage", "whole", "members", "by")
_TOKEN = re.compile(r"[\w-]+:[\w./-]+:\w+")
_added: dict[type["Row"], list[Any]] = defaultdict(list)


@dataclass(frozen=True, kw_only=True)
class Row:
    """Each file's first lines explain its columns."""

    FILE: ClassVar[str]
    types: Sequence[str]
    source: str

    @classmethod
    @cache
    def all(cls) -> Sequence[Self]:
        """A team's rows come first, so they win where a rule takes a type's first row."""
        return [*_added[cls], *(cls(**_with_tokens(row)) for row in cls.shipped())]

    @classmethod
    def shipped(cls) -> Sequence[Mapping[str, Any]]:
        text = (Path(__file__).parent / "data" / cls.FILE).read_text(encoding="utf-8")
        return list(tomllib.loads(text)["rows"])

    @classmethod
    def about(cls, resource_type: str) -> Sequence[Self]:
        return cls._by_type().get(resource_type, ())

    @classmethod
    @cache
    def _by_type(cls) -> Mapping[str, Sequence[Self]]:
        rows = defaultdict(list)
        for row in cls.all():
            for resource_type in row.types:
                rows[resource_type].append(row)
        return rows

    def names(self) -> Names:
        """Groups of types, each with an input that at least one of them must have."""
        return iter(())


@dataclass(frozen=True, kw_only=True)
class Holder(Row):
    FILE = "holders.toml"
    loses: str
    protect: bool = False
    unless: Sequence[str] = ()
    shared: bool = False

    def names(self) -> Names:
        return ((self.types, path) for path in self.unless)


@dataclass(frozen=True, kw_only=True)
class Field(Row):
    FILE = "fields.toml"
    what: str
    inline: str = ""
    whole: Mapping[str, str] = field(default_factory=dict)
    members: Mapping[str, str] = field(default_factory=dict)
    listed: Sequence[str] = ()
    when: Mapping[str, str] = field(default_factory=dict)

    def names(self) -> Names:
        yield from _in_each(self.types, [self.inline])
        yield from (([kind], key) for kind, key in {**self.whole, **self.members}.items())
        yield from zip((list(self.whole), list(self.members)), self.listed, strict=False)
        yield from ((list(self.members), key) for key in self.when)


@dataclass(frozen=True, kw_only=True)
class Capacity(Row):
    FILE = "capacities.toml"
    path: str
    by: Mapping[str, str]
    when: Mapping[str, str] = field(default_factory=dict)

    def names(self) -> Names:
        yield self.types, self.path
        for kind, key in self.by.items():
            yield from _in_each([kind], [key, *self.when])


@dataclass(frozen=True, kw_only=True)
class Identity(Row):
    FILE = "identities.toml"
    keys: Sequence[str]
    part_of: str = ""

    def names(self) -> Names:
        return _in_each(self.types, [*self.keys, self.part_of])


@dataclass(frozen=True, kw_only=True)
class Consumer(Row):
    FILE = "consumers.toml"
    of: Sequence[str]
    through: Sequence[str]
    also: Sequence[str] = ()
    advice: str

    def names(self) -> Names:
        yield self.of, ""
        yield from _in_each(self.types, [*self.through, *self.also])


@dataclass(frozen=True, kw_only=True)
class Deployment(Row):
    FILE = "deployments.toml"
    api: str
    keys: Sequence[str]
    inputs: Sequence[str]
    deployment: str
    stage: str

    def names(self) -> Names:
        yield from ((self.types, key) for key in self.keys)
        yield from (([self.stage, self.deployment], key) for key in self.keys[:1])
        yield from _in_each([self.api], self.inputs)


@dataclass(frozen=True, kw_only=True)
class Disruption(Row):
    FILE = "disruptions.toml"
    paths: Sequence[str]
    when: str = ""
    cost: str = ""
    waits: bool = False

    def names(self) -> Names:
        return _in_each(self.types, [*self.paths, *["applyImmediately"] * self.waits])


@dataclass(frozen=True, kw_only=True)
class Retention(Row):
    FILE = "retentions.toml"
    path: str
    endless: bool = False
    harmless: bool = False
    default: float | None = None
    member: str = ""

    def names(self) -> Names:
        return _in_each(self.types, [f"{self.path}[*].{self.member}" if self.member else self.path])


@dataclass(frozen=True, kw_only=True)
class Claim(Row):
    FILE = "claims.toml"
    what: str
    paths: Sequence[str]
    within: Sequence[str] = ()
    unless: Sequence[str] = ()
    only_with: Sequence[str] = ()
    one_has: Mapping[str, str] = field(default_factory=dict)

    def names(self) -> Names:
        conditions = [*self.unless, *self.only_with, *self.one_has]
        return _in_each(self.types, [*self.paths, *self.within, *conditions])


@dataclass(frozen=True, kw_only=True)
class Held(Row):
    FILE = "held.toml"


TABLES: Mapping[str, type[Row]] = {
    table.FILE.removesuffix(".toml"): table for table in Row.__subclasses__()
}


def checked_rows(table_name: str, rows: object) -> list[Row]:
    """Rows of the named table, from parsed TOML or JSON. Raises ValueError for a wrong one.

    Types and inputs are checked against the provider's Python SDK, where that is installed.
    """
    if table_name not in TABLES:
        raise ValueError(f"There is no table {table_name!r}. Use one of {', '.join(TABLES)}.")
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ValueError(f"The rows of {table_name} must be a list of objects.")
    table, checked = TABLES[table_name], []
    for position, columns in enumerate(rows, 1):
        try:
            _check_columns(table, columns)
            checked.append(table(**_with_tokens(columns)))
            _check_names(checked[-1])
        except ValueError as error:
            raise ValueError(f"Row {position} of {table_name}: {error}.") from None
    return checked


def add_rows(rows: Iterable[Row]) -> None:
    """Adds checked rows to their tables, for the rest of this process."""
    for row in rows:
        if row not in _added[type(row)]:
            _added[type(row)].append(row)
    _clear_caches()


def remove_added_rows() -> None:
    _added.clear()
    _clear_caches()


def _clear_caches() -> None:
    Row.all.cache_clear()
    Row._by_type.cache_clear()


def _check_columns(table: type[Row], given: Mapping[str, Any]) -> None:
    columns = {column.name: column for column in fields(table)}
    if unknown := sorted(given.keys() - columns.keys()):
        raise ValueError(f"there is no column {unknown[0]!r}. Use {', '.join(columns)}")
    for name, column in columns.items():
        is_required = column.default is MISSING and column.default_factory is MISSING
        # An identity with no keys is that of a setting which an account has once.
        may_be_empty = table is Identity and name == "keys" and name in given
        if is_required and not (given.get(name) or may_be_empty):
            raise ValueError(f"{name} is missing or empty")
        if name in given and (wanted := _wanted_instead(given[name], column.type)):
            raise ValueError(f"{name} must be {wanted}")


def _wanted_instead(value: Any, annotation: Any) -> str:
    if annotation is bool:
        return "" if isinstance(value, bool) else "true or false"
    if annotation == float | None:
        return "" if isinstance(value, int | float) and not isinstance(value, bool) else "a number"
    if annotation is str:
        return "" if isinstance(value, str) else "text"
    shape, words = (dict, "a map") if get_origin(annotation) is Mapping else (list, "a list")
    members = value.values() if isinstance(value, dict) else value
    fits = isinstance(value, shape) and all(isinstance(member, str) for member in members)
    return "" if fits else f"{words} of texts"


def _check_names(row: Row) -> None:
    for types, path in [(row.types, ""), *row.names()]:
        for token in types:
            if not _TOKEN.fullmatch(token):
                raise ValueError(f"{token!r} is no type. Write it like aws.rds.Instance")
            if catalogue.lacks_type(token):
                raise ValueError(f"the installed SDK has no type {token}")
        if parse_path(path) and types and all(catalogue.lacks_input(kind, path) for kind in types):
            raise ValueError(f"{types[0]} has no input {path}. Write it in camelCase")


def _in_each(types: Sequence[str], paths: Sequence[str]) -> Names:
    return (([kind], path) for kind in types for path in paths)


def _with_tokens(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _tokens(value) if name in _TYPE_COLUMNS else value for name, value in columns.items()
    }


def _tokens(value: Any) -> Any:
    """A type, a list of them or a map keyed by them. A token is left as it is."""
    if isinstance(value, dict):
        return {_tokens(kind): member for kind, member in value.items()}
    if isinstance(value, list):
        return list(map(_tokens, value))
    if not (parts := re.fullmatch(r"([\w-]+)(?:\.(\w+))?\.(\w+)", value)):
        return value
    package, module, name = parts.groups("index")
    return f"{package}:{module}/{name[0].lower()}{name[1:]}:{name}"
