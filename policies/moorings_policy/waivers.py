"""Waivers: `"waive": [{"resource": NAME_OR_URN_GLOB, "reason": TEXT, "until": DATE}]`.

A waiver covers the finding that it was written for, and no worse one: see `Waiver.covers`.
"""

import difflib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from fnmatch import fnmatchcase
from typing import Any

REPORTER = "waived"
"""The advisory policy under which waived findings stay visible."""

GATE_RULE_IDS = (
    "change-takes-effect",
    "replacement-is-intended",
    "data-is-not-destroyed",
    "update-keeps-data",
    "service-stays",
    "replacement-order-works",
    "update-can-be-applied",
    "protection-is-dropped-first",
    "delete-spares-what-is-kept",
    "parts-follow-their-owner",
    "references-stay-valid",
    "destroy-hook-does-not-fire",
    "other-owners-work-survives",
    "foreign-rules-survive",
    "import-matches",
    "replace-on-changes-is-explicit",
    "edit-makes-a-step",
    "nothing-has-drifted",
    "shared-resource-stays",
    "delete-is-real",
    "update-is-not-disruptive",
    "waiver-is-needed",
)
"""The pack lists these too: the gate shares its config, and the engine rejects unknown ids."""

_RULE_KEYS = ("waive", "enforcementLevel")
_WAIVER_KEYS = ("resource", "reason", "until", "baseline", "case", "step")
_GLOB_SIGNS = frozenset("*?[")


class BadConfig(Exception):
    """The message names the cause and the fix."""


@dataclass(frozen=True)
class Case:
    """Tells apart the findings of one rule on one resource."""

    name: str = ""
    """For a gate rule, the step's operation. For a pack rule, a path or the like, if any."""
    step: str = ""
    """The id of the planned step that the finding is about, if any."""
    must_be_named: bool = False
    """Only a waiver with this `case` covers it. One without may be meant for a milder finding."""


@dataclass(frozen=True)
class Waiver:
    resource: str
    reason: str
    until: date | None
    """The last day on which it holds, in UTC."""
    is_baseline: bool
    """A baseline's waiver postpones a finding, and does not say that the fault is intended."""
    case: str = ""
    step: str = ""

    def covers(self, case: Case) -> bool:
        is_its_case = (
            self.case.lower() == case.name.lower() if self.case else not case.must_be_named
        )
        return is_its_case and self.step.lower() in ("", case.step)

    @property
    def expired(self) -> bool:
        return self.until is not None and has_passed(self.until)

    def __str__(self) -> str:
        if self.expired:
            return f"Its waiver expired on {self.until}."
        return (
            f"Waived{f' until {self.until}' if self.until else ''}: {' '.join(self.reason.split())}"
        )


class Waivers:
    """One rule's waivers. A baseline may hold thousands, so exact names are indexed."""

    def __init__(self, entries: Sequence[Waiver] = ()) -> None:
        self.entries = entries
        self._globs = [waiver for waiver in entries if not _GLOB_SIGNS.isdisjoint(waiver.resource)]
        self._by_text: dict[str, list[Waiver]] = defaultdict(list)
        for waiver in entries:
            self._by_text[waiver.resource].append(waiver)

    def matching(self, name: str, urn: str) -> list[Waiver]:
        # A name may hold brackets, which a glob would read as a set.
        found = [*self._by_text.get(name, ()), *self._by_text.get(urn, ())]
        found += [
            waiver
            for waiver in self._globs
            if fnmatchcase(name, waiver.resource) or fnmatchcase(urn, waiver.resource)
        ]
        return found


def pack_cases(found: Iterable[tuple[Hashable, str]]) -> list[Case]:
    """A case for each (subject, case name). A subject with several needs a waiver for each."""
    pairs = list(found)
    counts = Counter(subject for subject, _ in set(pairs))
    return [Case(name, must_be_named=bool(name) and counts[subject] > 1) for subject, name in pairs]


def outcome(named: Sequence[Waiver], case: Case) -> tuple[bool, str]:
    """Whether any of a resource's waivers holds for this case, and what to add to the message."""
    if covering := [waiver for waiver in named if waiver.covers(case)]:
        best = min(covering, key=lambda waiver: waiver.expired)
        return not best.expired, f" {best}"
    if not named:
        return False, ""
    if any(waiver.step for waiver in named):
        return False, " Its waiver was written for another step."
    key = f'"case": {json.dumps(case.name)}' if case.name else 'no "case"'
    return False, f" Its waiver does not cover this. If it should, add one with {key}."


def read(rule_id: str, config: Mapping[str, Any] | None) -> Waivers:
    require_known(config or {}, _RULE_KEYS, f"The config of {rule_id}")
    entries = (config or {}).get("waive", [])
    if not isinstance(entries, list):
        raise BadConfig(f'"waive" of {rule_id} is not a list. Put its waivers in [ ].')
    return Waivers(
        [_waiver(f"Waiver {number} of {rule_id}", entry) for number, entry in enumerate(entries, 1)]
    )


def require_known(given: Iterable[str], known: Sequence[str], where: str) -> None:
    for key in given:
        if key not in known:
            [nearest] = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
            raise BadConfig(f'{where} has the unknown key "{key}". The nearest is "{nearest}".')


def _waiver(where: str, entry: Any) -> Waiver:
    if not isinstance(entry, Mapping):
        raise BadConfig(f'{where} is not an object. Write {{"resource": ..., "reason": ...}}.')
    require_known(entry, _WAIVER_KEYS, where)
    resource, reason = (text_in(entry, key, where) for key in ("resource", "reason"))
    case, step = (text_in(entry, key, where) if key in entry else "" for key in ("case", "step"))
    until = None if entry.get("until") is None else read_date(where, entry["until"])
    return Waiver(resource, reason, until, bool(entry.get("baseline")), case, step)


def text_in(entry: Mapping[str, Any], key: str, where: str) -> str:
    text = entry.get(key)
    if not isinstance(text, str) or not text.strip():
        raise BadConfig(f'{where} has no "{key}". Give it as text.')
    return text.strip()


def has_passed(last_day: date) -> bool:
    return last_day < datetime.now(UTC).date()


def read_date(where: str, text: Any) -> date:
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", str(text).strip()):
            return date.fromisoformat(text.strip())
    except ValueError:
        pass
    raise BadConfig(f'{where} has an "until" that is not a date. Write it as YYYY-MM-DD.')
