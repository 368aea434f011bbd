"""Reads a stack's settings into components' arguments, and explains what is wrong with them."""

import dataclasses
import difflib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar, get_args, get_type_hints

import pulumi
from pulumi.runtime.config import CONFIG, get_config_env
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from moorings.arguments.base import Tagged, declarations, limit_problem, secret_problem
from moorings.errors import Refusal, refuse_any
from moorings.lifecycle.properties import camel_case, format_path, parse_path, value_at
from moorings.settings import stack_file
from moorings.settings.spelling import misread

T = TypeVar("T")
A = TypeVar("A", bound=Tagged)


class StackSettings:
    """The settings in the project's own namespace, of which `keys` are the only ones allowed."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._prefix = f"{pulumi.get_project()}:"
        config = CONFIG.get() or get_config_env()
        self._texts = {
            key.removeprefix(self._prefix): text
            for key, text in config.items()
            if key.startswith(self._prefix)
        }
        allowed = list(keys)
        refuse_any(
            stack_file.name(),
            (_unknown((key,), allowed) for key in self._texts if key not in allowed),
        )
        refuse_any(stack_file.name(), self._misplaced(config, allowed))

    def __contains__(self, key: str) -> bool:
        return key in self._texts

    def raw(self, key: str) -> dict[str, Any]:
        try:
            value = json.loads(self._texts.get(key) or "{}")
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise Refusal(
                f"{stack_file.name()}: {key} must be an object. Indent its keys under it, or set "
                f"them with `pulumi config set --path {key}.KEY VALUE`."
            )
        return value

    def listed(self, key: str) -> list[str]:
        text = self._texts.get(key) or "[]"
        return self.parse(key, list[str], json.loads(text) if text.startswith("[") else [text])

    def read(self, key: str, kind: type[T], defaults: Mapping[str, Any] | None = None) -> T:
        refuse_any(stack_file.name(), self._secrecy_problems(key, kind))
        return self.parse(key, kind, {**(defaults or {}), **self.raw(key)})

    def parse(self, path: str, kind: type[T], value: Any) -> T:
        parsed, steps = parse(path, kind, value, stack_file.name()), parse_path(path)
        written = {key: stack_file.written(key) for key in self._texts}
        refuse_any(stack_file.name(), misread(steps, parsed, value_at(written, steps)))
        return parsed

    def read_tagged(self, key: str, kind: type[A], defaults: Mapping[str, Any] | None = None) -> A:
        """Arguments whose own tags are laid over the stack's."""
        args = self.read(key, kind, defaults)
        refuse_any(stack_file.name(), self._secrecy_problems("tags", Tagged))
        common = self.parse("", Tagged, {"tags": self.raw("tags")})
        return dataclasses.replace(args, tags={**common.tags, **args.tags})

    def _misplaced(self, config: Iterable[str], allowed: list[str]) -> Iterator[str]:
        for key in config:
            namespace, _, name = key.rpartition(":")
            is_near = difflib.get_close_matches(f"{namespace.lower()}:", [self._prefix], cutoff=0.8)
            if is_near and name in allowed and not key.startswith(self._prefix):
                yield f"nothing reads {key}. Write {self._prefix}{name}."

    def _secrecy_problems(self, key: str, kind: Any) -> Iterator[str]:
        """In an object that holds a secret, only what the file shows in clear is not one."""
        wanted = {(each.key,) for each in declarations(kind) if each.setting.secret}
        holds_secret = pulumi.runtime.is_config_secret(self._prefix + key)
        in_clear = stack_file.stored_in_clear(key) if holds_secret else None
        for path in stack_file.leaves(self.raw(key)):
            is_secret = in_clear is not None and path not in in_clear
            if is_secret and path not in wanted:
                yield secret_problem((key, *path), "set it in the stack's file, without --secret")
            elif path in wanted and not is_secret:
                name = format_path((key, *path))
                yield (
                    f"{name} is in the settings in clear. Reset it if the file was shared, and "
                    f"store it with `pulumi config set --path --secret {name}`."
                )


def parse(key: str, kind: type[T], value: Any, where: str) -> T:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as invalid:
        problems = [_explained(key, kind, error) for error in invalid.errors()]
    refuse_any(where, problems)
    raise AssertionError("pydantic reports at least one error")


def _explained(key: str, kind: type, error: ErrorDetails) -> str:
    path = (*parse_path(key), *error["loc"])
    if error["type"] == "unexpected_keyword_argument":
        return _unknown(path, list(_keys_at(kind, error["loc"][:-1])))
    if error["type"] == "missing":
        return f"{format_path(path)} is required. Add it."
    return limit_problem(path, error)


def _unknown(path: tuple[str | int, ...], keys: list[str]) -> str:
    by_lower_case = {key.lower(): key for key in keys}
    nearest = difflib.get_close_matches(str(path[-1]).lower(), by_lower_case, n=1, cutoff=0)
    right = format_path((*path[:-1], by_lower_case[nearest[0]]))
    return f"{format_path(path)} is not a setting. The nearest one is {right}."


def _keys_at(kind: Any, path: tuple[str | int, ...]) -> Iterator[str]:
    if dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        fields = {camel_case(each.name): hints[each.name] for each in dataclasses.fields(kind)}
        if not path:
            yield from fields
        elif path[0] in fields:
            yield from _keys_at(fields[str(path[0])], path[1:])
    else:
        # A list or a map uses up a step of the path. An optional value does not.
        arguments = get_args(kind)
        for argument in arguments:
            yield from _keys_at(argument, path if type(None) in arguments else path[1:])
