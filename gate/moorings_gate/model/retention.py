"""Finds where a step keeps less: a shorter retention, or a safeguard turned off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from moorings.lifecycle.properties import (
    WILDCARD,
    PropertyPath,
    covers,
    format_path,
    holds_unknown,
    parse_path,
    value_at,
    values_at,
)
from moorings.lifecycle.tables import Retention
from moorings_gate.model.plan import PlannedChange
from moorings_gate.model.safeguards import is_switched_off
from moorings_gate.model.spans import ENDLESS, Span, span_of
from moorings_gate.model.values import (
    is_free_form,
    last_name,
    leaves,
    paired_leaves,
    paired_lists,
    parsed,
)

_RETENTION = re.compile(
    r"(?i)(retention\w*|toRetain|toKeep|retained|retain(Interval|AtLeast)|backtrackWindow"
    r"|deleteAfter\w*|recovery(Window|Period)\w*|purgeDuration|maxSnapshotAge\w*"
    r"|(retainRule|retention\w*)\.(count|interval|days|value|duration|ms|minutes|hours|bytes))$"
)
# These bound or trigger a retention, or lock objects against deletion, and delete nothing.
_NOT_A_RETENTION = re.compile(r"(?i)trigger|(?<!b)lock|^(min|max)Retention")
# Without a value, these are off. Any other retention needs a row to say what no value means.
_OFF_WHEN_UNSET = re.compile(r"(?i)snapshotRetentionLimit|backtrackWindow")
_PURGE = re.compile(r"purge\w*Trigger")
# Kafka's settings come as one text, in JSON or as a properties file.
_SETTINGS_TEXTS = ("configs", "serverProperties")
_PROPERTY = re.compile(r"^\s*([\w.]+)\s*[=:]\s*(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Loss:
    words: str
    """A clause that follows "This", with both values."""
    path: PropertyPath = ()


def losses(change: PlannedChange) -> list[Loss]:
    found = [
        Loss(words, path)
        for path, before, after in _changed_values(change)
        if not is_free_form(path) and (words := _loss_of(change, path, before, after))
    ]
    for row in Retention.about(change.type):
        if row.member and change.touches([row.path]):
            found += _removed_members(change, row)
    return found or list(_removed_schedules(change))


def _changed_values(change: PlannedChange) -> Iterator[tuple[PropertyPath, Any, Any]]:
    """A value counts as unset only if the program had declared it, and no longer does."""
    for path, before, after in change.changed_leaves(change.live):
        if path[-1] in _SETTINGS_TEXTS:
            yield from paired_leaves(_settings_in(before), _settings_in(after), path)
        elif after is not None:
            yield path, before, after
    yield from (leaf for leaf in change.changed_leaves(change.stored_inputs) if leaf[2] is None)


def _settings_in(text: Any) -> dict[str, Any]:
    settings = parsed(text)
    return settings if isinstance(settings, dict) else dict(_PROPERTY.findall(str(text)))


def _loss_of(change: PlannedChange, path: PropertyPath, before: Any, after: Any) -> str:
    name = format_path(path)
    if is_switched_off(change.type, _dotted(path), before, after):
        return f"turns {name} from {_shown(before)} to {_shown(after)}"
    if _PURGE.fullmatch(last_name(path)) and after:
        return f"starts a purge, since {name} goes from {_shown(before)} to {_shown(after)}"
    if path == ("ttl", "attributeName") and before and after:
        return f"expires items by their {after}, and before it did so by their {before}"
    old = _span(change.type, path, before, value_at(change.live, path[:-1]))
    new = _span(change.type, path, after, value_at(change.inputs, path[:-1]))
    is_shorter = old and new and new.is_shorter_than(old)
    return f"shortens {name} from {old} to {new}" if is_shorter else ""


def _span(resource_type: str, path: PropertyPath, value: Any, block: Any) -> Span | None:
    """None if the input is no retention, or its value says nothing."""
    rows = (row for row in Retention.about(resource_type) if not row.member)
    row = next((row for row in rows if covers(parse_path(row.path), path)), None)
    name = _dotted(path)
    is_named_so = _RETENTION.search(name) and not _NOT_A_RETENTION.search(name)
    if row.harmless if row else not is_named_so:
        return None
    if value is None:
        value = 0 if _OFF_WHEN_UNSET.fullmatch(name) else row.default if row else None
    return span_of(value, block, is_endless=bool(row and row.endless))


def _removed_members(change: PlannedChange, row: Retention) -> Iterator[Loss]:
    path = parse_path(row.path)
    before, after = (
        values_at(side, (*path, WILDCARD, row.member))
        for side in (change.stored_inputs, change.inputs)
    )
    if not holds_unknown(after or value_at(change.inputs, path)):
        for name in (name for name in before if name not in after):
            yield Loss(f"removes {name} from {row.path}", path)


def _removed_schedules(change: PlannedChange) -> Iterator[Loss]:
    """Schedules may be renamed, merged or split, so only a list's longest retention counts."""
    for key in sorted({path[:1] for path in change.changed}, key=str):
        sides = (value_at(side, key) for side in (change.stored_inputs, change.inputs))
        for path, before, after in paired_lists(next(sides), next(sides), key):
            old = _longest([_kept_by(change.type, path, member) for member in before])
            if old is None or holds_unknown(after) or is_free_form(path):
                continue
            new = _longest([_kept_by(change.type, path, member) or ENDLESS for member in after])
            if new is None:
                yield Loss(f"empties {format_path(path)}, whose longest retention was {old}", path)
            elif new.is_shorter_than(old):
                words = f"shortens the longest retention in {format_path(path)} from {old} to {new}"
                yield Loss(words, path)


def _kept_by(resource_type: str, path: PropertyPath, member: Any) -> Span | None:
    return _longest(
        [
            _span(resource_type, (*path, 0, *inner), value, value_at(member, inner[:-1]))
            for inner, value in leaves(member)
        ]
    )


def _longest(spans: list[Span | None]) -> Span | None:
    longest = None
    for span in filter(None, spans):
        longest = span if longest is None or longest.is_shorter_than(span) else longest
    return longest


def _dotted(path: PropertyPath) -> str:
    return ".".join(step for step in path if isinstance(step, str))


def _shown(value: Any) -> str:
    if value in (None, ""):
        return "unset"
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")
