"""Resource properties as the engine writes them: paths, unknown values and secrets."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

PropertyPath = tuple[str | int, ...]

WILDCARD = "*"
TAG_MAPS = ("tags", "freeform_tags")
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_UNKNOWN_OF_EACH_TYPE = frozenset(
    {
        UNKNOWN,
        "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
        "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
        "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
        "030794c1-ac77-496b-92df-f27374a8bd58",
        "e48ece36-62e2-4504-bad9-02848725956a",
        "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    }
)
_SIGNATURE = "4dabf18193072939515e22adb298388d"
_SECRET = "1b47061264138c4ac30d75fd1eb44270"

_STEP = re.compile(r'\.?(?:\[(?P<bracketed>\d+|\*|"(?:[^"\\]|\\.)*")\]|(?P<bare>[^.\[]+))')


def is_unknown(value: object) -> bool:
    return isinstance(value, str) and value in _UNKNOWN_OF_EACH_TYPE


def as_secret(value: object) -> dict[str, Any]:
    return {_SIGNATURE: _SECRET, "value": value}


def is_secret(value: object) -> bool:
    return isinstance(value, Mapping) and value.get(_SIGNATURE) == _SECRET


def revealed(value: Any) -> Any:
    return value["value"] if is_secret(value) else value


def plain_secret(value: object) -> dict[str, Any]:
    """A secret in the form that `pulumi stack import` encrypts."""
    return {_SIGNATURE: _SECRET, "plaintext": json.dumps(value)}


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[^_])_([^_])", lambda match: match[1].upper(), name)


@lru_cache(maxsize=1024)
def parse_path(text: str) -> PropertyPath:
    """Split `a.b[0]["c.d"]` into its steps. Raises ValueError for text that is no path."""
    steps: list[str | int] = []
    position = 0
    while position < len(text):
        match = _STEP.match(text, position)
        if match is None:
            raise ValueError(f"{text!r} is not a property path")
        bare, bracketed = match["bare"], match["bracketed"]
        steps.append(bare or (WILDCARD if bracketed == WILDCARD else json.loads(bracketed)))
        position = match.end()
    return tuple(steps)


@lru_cache(maxsize=1024)
def format_path(path: PropertyPath) -> str:
    text = ""
    for step in path:
        if step == WILDCARD:
            text += "[*]"
        elif isinstance(step, str) and re.fullmatch(r"[\w-]+", step):
            text += f".{step}" if text else step
        else:
            text += f"[{json.dumps(step, ensure_ascii=False)}]"
    return text


def covers(pattern: PropertyPath, path: PropertyPath) -> bool:
    """Whether `pattern` names `path` or one of its parents."""
    return len(pattern) <= len(path) and all(
        wanted in (WILDCARD, step) for wanted, step in zip(pattern, path, strict=False)
    )


def overlap(first: PropertyPath, second: PropertyPath) -> bool:
    return covers(first, second) or covers(second, first)


def value_at(value: Any, path: PropertyPath) -> Any:
    """None if nothing is there, and `UNKNOWN` if a parent is unknown."""
    for step in path:
        if value is None:
            break
        if type(value) is dict or isinstance(
            value, Mapping
        ):  # A dict is much quicker to recognise.
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return UNKNOWN if is_unknown(value) else None
    return value


def holds_unknown(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(map(holds_unknown, value.values()))
    return any(map(holds_unknown, value)) if isinstance(value, list | tuple) else is_unknown(value)


def values_at(value: Any, pattern: PropertyPath) -> list[Any]:
    """Every value that is set at a path, in which `*` stands for any index of a list."""
    if WILDCARD not in pattern:
        return [found for found in [value_at(value, pattern)] if found is not None]
    split = pattern.index(WILDCARD)
    members = value_at(value, pattern[:split])
    rest = pattern[split + 1 :]
    members = members if isinstance(members, list) else []
    return [found for member in members for found in values_at(member, rest)]


def texts_in(value: object) -> Iterator[str]:
    """Every known string in a value, however deep."""
    if isinstance(value, Mapping | list):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(member)
    elif isinstance(value, str) and value and not is_unknown(value):
        yield value
