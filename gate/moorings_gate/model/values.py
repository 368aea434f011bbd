"""Compares what a program declares with what a cloud reports, which spells it another way."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from moorings.lifecycle.properties import PropertyPath, is_unknown, texts_in, value_at

SECRET = "[secret]"  # What a plan shows in place of a secret value.
TAGS = ("tags", "tagsAll", "freeformTags", "definedTags")
_FREE_FORM = re.compile(r"(?i).*(tags|environment|metadata|variables|parameters|triggers)")
"""Maps whose keys are the user's own, and so say nothing of what a value means."""
_MEMBER_NAMES = ("id", "name", "ruleName", "backupType", "period", "destinationVaultArn")


def holds_secret(value: Any) -> bool:
    return SECRET in texts_in(value)


def is_empty(value: Any) -> bool:
    return value in (None, "", [], {})


def satisfies(live: Any, declared: Any) -> bool:
    """Whether a live value is what was declared, give or take order, spelling and defaults."""
    live, declared = parsed(live), parsed(declared)
    if isinstance(declared, Mapping) and isinstance(live, Mapping):
        return all(
            is_empty(value) or satisfies(live.get(key), value) for key, value in declared.items()
        )
    if isinstance(declared, list) or isinstance(live, list):
        have, wanted = _as_list(live), _as_list(declared)
        return len(have) == len(wanted) and (
            have == wanted
            or all(any(satisfies(actual, entry) for actual in have) for entry in wanted)
        )
    return _spelling(live) == _spelling(declared) or not (live or declared)


def members(value: Any) -> list[Any]:
    """A list's entries, or a policy document's statements."""
    value = parsed(value)
    if isinstance(value, Mapping):
        return _as_list(value.get("Statement"))
    return value if isinstance(value, list) else []


def number(value: Any) -> float | None:
    """Providers store some numbers as text."""
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return None


def differences(before: Any, after: Any, path: PropertyPath = ()) -> Iterator[PropertyPath]:
    """The paths at which two values differ. A list differs as a whole."""
    old, new = value_at(before, path), value_at(after, path)
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(before, after, (*path, key))
    elif old != new:
        yield path


def paired_leaves(
    before: Any, after: Any, path: PropertyPath
) -> Iterator[tuple[PropertyPath, Any, Any]]:
    """Each scalar that differs, with both values. A list's new and removed members are left out."""
    if before == after or is_unknown(after) or SECRET in (before, after):
        return
    if isinstance(before, dict) or isinstance(after, dict):
        old, new = (side if isinstance(side, dict) else {} for side in (before, after))
        for key in old | new:
            yield from paired_leaves(old.get(key), new.get(key), (*path, key))
    elif isinstance(before, list) or isinstance(after, list):
        for position, earlier, member in _paired_members(_as_list(before), _as_list(after)):
            yield from paired_leaves(earlier, member, (*path, position))
    else:
        yield path, before, after


def paired_lists(
    before: Any, after: Any, path: PropertyPath
) -> Iterator[tuple[PropertyPath, list[Any], list[Any]]]:
    """Each list that differs, however deep, with its old and new members."""
    if before == after or is_unknown(after) or SECRET in (before, after):
        return
    if isinstance(before, dict):
        for key, child in before.items():
            yield from paired_lists(child, value_at(after, (key,)), (*path, key))
    elif isinstance(before, list):
        yield path, before, _as_list(after)
        for position, earlier, member in _paired_members(before, _as_list(after)):
            yield from paired_lists(earlier, member, (*path, position))


def leaves(value: Any, path: PropertyPath = ()) -> Iterator[tuple[PropertyPath, Any]]:
    if isinstance(value, Mapping | list):
        for step, child in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(child, (*path, step))
    else:
        yield path, value


def _paired_members(before: list[Any], after: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Pairs members by name, since providers reorder sets. Failing that, by position."""
    for key in _MEMBER_NAMES if len(before) + len(after) > 2 else ():
        old, new = ([value_at(entry, (key,)) for entry in side] for side in (before, after))
        if all(map(_are_names, (old, new))):
            named = dict(zip(old, before, strict=True))
            return ((at, named[name], after[at]) for at, name in enumerate(new) if name in named)
    return zip(range(len(after)), before if len(before) == len(after) else (), after, strict=False)


def _are_names(values: list[Any]) -> bool:
    return all(isinstance(value, str) for value in values) and len(set(values)) == len(values)


def is_free_form(path: PropertyPath) -> bool:
    return any(_FREE_FORM.fullmatch(str(step)) for step in path)


def last_name(path: PropertyPath) -> str:
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def is_older(version: Any, than: Any) -> bool:
    """Compares the numbers that both give, so 15 is not older than 15.4, nor mysql-5 than pg-9."""
    first, second = (re.split(r"(\d{1,18})", str(text)) for text in (version, than))
    for position, (ours, theirs) in enumerate(zip(first, second, strict=False)):
        if ours != theirs:
            return position % 2 == 1 and int(ours) < int(theirs)
    return False


def unknown_paths(value: Any, path: PropertyPath) -> Iterator[PropertyPath]:
    return (found for found, leaf in leaves(value, path) if is_unknown(leaf))


def above_lists(path: PropertyPath) -> PropertyPath:
    """The path up to its first index, which means little: providers reorder sets."""
    return path[: next((at for at, step in enumerate(path) if isinstance(step, int)), None)]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if is_empty(value) else [value]


def parsed(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _spelling(value: Any) -> Any:
    as_number = number(value)
    return str(value).lower().rstrip(".") if as_number is None else as_number
