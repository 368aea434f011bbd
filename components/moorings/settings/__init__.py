"""Reads a stack's settings into components' arguments, and explains what is wrong with them."""

import dataclasses
import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

import pulumi
from pulumi.runtime.config import CONFIG, get_config_env
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from moorings.arguments.base import (
    Tagged,
    declarations,
    limit_problem,
    missing_problem,
    secret_problem,
)
from moorings.arguments.nearest import mistyped, nearest
from moorings.errors import refusal, refuse_any
from moorings.lifecycle.properties import (
    PropertyPath,
    camel_case,
    format_path,
    parse_path,
    value_at,
)
from moorings.problems import Problem
from moorings.settings import stack_file
from moorings.settings.layers import has_own_token
from moorings.settings.spelling import misread
from moorings.settings_keys import NAMESPACE

T = TypeVar("T")
A = TypeVar("A", bound=Tagged)

_SYSTEMS_WITH_A_PAGE = ("network", "gitlab", "runners", "oke")
_MAX_KEYS_SHOWN = 8

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class StackSettings:
    """The settings `keys`, in Moorings' namespace or the project's, which may hold others too."""

    def __init__(self, keys: Iterable[str]) -> None:
        config, allowed = CONFIG.get() or get_config_env(), list(keys)
        refuse_any(stack_file.name(), _unread_keys(config, allowed))
        self._keys = {key: stack_file.key_in(config, key) for key in allowed}
        self._texts = {key: config[full] for key, full in self._keys.items() if full in config}

    def __contains__(self, key: str) -> bool:
        return key in self._texts

    def raw(self, key: str) -> dict[str, Any]:
        try:
            value = json.loads(self._texts.get(key) or "{}")
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise refusal(
                "invalid-setting",
                f"{key} must be an object. Indent its keys under it, or set them with "
                f"`pulumi config set --path {self._for_config_set(key)}.KEY VALUE`.",
                stack_file.name(),
            )
        return value

    def listed(self, key: str) -> list[str]:
        text = self._texts.get(key) or "[]"
        return self.parse(key, list[str], json.loads(text) if text.startswith("[") else [text])

    def fleet_names(self) -> list[str | None]:
        """None is the unnamed fleet: `runners` itself, unless it has named fleets and no token."""
        runners = self.raw("runners")
        fleets = runners.get("fleets")
        named: list[str | None] = list(fleets) if isinstance(fleets, dict) else []
        has_unnamed = "runners" in self and (has_own_token(runners) or not named)
        return [None, *named] if has_unnamed else named

    def read(self, key: str, kind: type[T], defaults: Mapping[str, Any] | None = None) -> T:
        self.refuse_stray_secrets(key, kind)
        return self.parse(key, kind, {**(defaults or {}), **self.raw(key)})

    def parse(self, path: str, kind: type[T], value: Any) -> T:
        parsed, steps = parse(path, kind, value, stack_file.name()), parse_path(path)
        written = {key: stack_file.written(key) for key in self._texts}
        refuse_any(stack_file.name(), misread(steps, parsed, value_at(written, steps)))
        return parsed

    def read_tagged(self, key: str, kind: type[A], defaults: Mapping[str, Any] | None = None) -> A:
        return self.with_stack_tags(self.read(key, kind, defaults))

    def with_stack_tags(self, args: A) -> A:
        """The same arguments, with their own tags merged into the stack's."""
        self.refuse_stray_secrets("tags", Tagged)
        common = self.parse("", Tagged, {"tags": self.raw("tags")})
        return dataclasses.replace(args, tags={**common.tags, **args.tags})

    def refuse_stray_secrets(
        self, key: str, kind: type, places: Iterable[PropertyPath] = ((),)
    ) -> None:
        """At each place under `key`, refuse a secret in a plain setting, and the reverse."""
        secret = [declared.key for declared in declarations(kind) if declared.setting.secret]
        wanted = {(*place, name) for place in places for name in secret}
        refuse_any(stack_file.name(), self._secrecy_problems(key, wanted))

    def _for_config_set(self, key: str) -> str:
        return self._keys[key].removeprefix(f"{pulumi.get_project()}:")

    def _secrecy_problems(self, key: str, wanted: set[PropertyPath]) -> Iterator[Problem]:
        """The engine marks a whole object secret, so the file tells which values really are."""
        holds_secret = key in self and pulumi.runtime.is_config_secret(self._keys[key])
        in_clear = stack_file.stored_in_clear(key) if holds_secret else None
        for path in stack_file.leaves(self.raw(key)):
            is_secret = in_clear is not None and path not in in_clear
            if is_secret and path not in wanted:
                yield secret_problem((key, *path), "set it in the stack's file, without --secret")
            elif path in wanted and not is_secret:
                name = format_path((key, *path))
                full_name = self._for_config_set(key) + name.removeprefix(key)
                yield Problem(
                    "secret-in-clear",
                    f"{name} is in the settings in clear. Reset it if the file was shared, and "
                    f"store it with `pulumi config set --path --secret {full_name}`.",
                )


def _unread_keys(config: Mapping[str, str], allowed: list[str]) -> Iterator[Problem]:
    namespaces = (NAMESPACE, pulumi.get_project())
    by_prefix = {f"{namespace.lower()}:": namespace for namespace in namespaces}
    for key in config:
        namespace, _, name = key.rpartition(":")
        if namespace == pulumi.get_project():
            if name not in allowed:
                yield from _unless_the_teams_own(name, config[key], allowed)
        elif namespace == NAMESPACE:
            if name not in allowed:
                yield _unknown((name,), allowed)
        elif name in allowed:
            for meant in difflib.get_close_matches(f"{namespace.lower()}:", by_prefix, 1, 0.8):
                fix = f"Write {by_prefix[meant]}:{name}."
                yield Problem("unknown-setting", f"nothing reads {key}. {fix}")


def _unless_the_teams_own(name: str, text: str, sections: list[str]) -> Iterator[Problem]:
    """The project's namespace also holds a team's keys, so refuse only an attempt at a section."""
    if re.split(r"[.\[]", name)[0] in sections:
        yield Problem(
            "unknown-setting",
            f"nothing reads {name}, which is written as one key. Remove it with `pulumi config "
            "rm`, and set it again with --path.",
        )
    # Every section is an object or a list, and a plain `key` is one typo away from `oke`.
    elif text.startswith(("{", "[")) and (meant := mistyped(name, sections)):
        yield Problem(
            "unknown-setting",
            f"{name} is not a setting. The nearest one is {meant}. If it is your own, rename it.",
        )


def parse(key: str, kind: type[T], value: Any, where: str) -> T:
    try:
        parsed: T = _adapter(kind).validate_python(value)
        return parsed
    except ValidationError as invalid:
        problems = [_explained(key, kind, error) for error in invalid.errors()]
    refuse_any(where, problems)
    raise AssertionError("pydantic reports at least one error")


def _explained(key: str, kind: type, error: ErrorDetails) -> Problem:
    path = (*parse_path(key), *error["loc"])
    if error["type"] == "unexpected_keyword_argument":
        return _unknown(path, list(_keys_at(kind, error["loc"][:-1])))
    if error["type"] == "missing":
        return missing_problem(path)
    return limit_problem(path, error)


def _unknown(path: PropertyPath, keys: list[str]) -> Problem:
    if meant := nearest(str(path[-1]), keys):
        fix = f"The nearest one is {format_path((*path[:-1], meant))}."
    elif path[0] in _SYSTEMS_WITH_A_PAGE and len(keys) > _MAX_KEYS_SHOWN:
        fix = f"The settings are listed in docs/{path[0]}.md."
    else:
        fix = f"The settings there are {', '.join(keys)}."
    return Problem("unknown-setting", f"{format_path(path)} is not a setting. {fix}")


def _keys_at(kind: Any, path: tuple[str | int, ...]) -> Iterator[str]:
    if dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        fields = {camel_case(field.name): hints[field.name] for field in dataclasses.fields(kind)}
        if not path:
            yield from fields
        elif path[0] in fields:
            yield from _keys_at(fields[str(path[0])], path[1:])
    else:
        # A list or a map uses up a step of the path. An optional value does not.
        arguments = get_args(kind)
        for argument in arguments:
            yield from _keys_at(argument, path if type(None) in arguments else path[1:])
