"""How long something is kept, in any of the ways that providers write it."""

import math
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from moorings_gate.model.values import number

_DAYS_IN = {
    "second": 1 / 86400,
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "month": 30,
    "year": 365,
}
_ONE_TO_TEN = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERALS = {word: at for at, word in enumerate(_ONE_TO_TEN, 1)} | {"eighteen": 18, "thirty": 30}
_ISO_DURATION = re.compile(r"-?P(?:(\d{1,9})D)?(?:T(\d{1,9})H)?")


@dataclass(frozen=True)
class Span:
    amount: float
    unit: str = ""
    """Empty where the input's name or its documentation gives the unit."""
    text: str = ""
    """The value as it was written, unless that is a number."""

    def is_shorter_than(self, other: "Span") -> bool:
        ours = self.amount * _DAYS_IN.get(self.unit or other.unit, 1)
        return ours < other.amount * _DAYS_IN.get(other.unit or self.unit, 1)

    def __str__(self) -> str:
        if self.text:
            return self.text
        if self.amount in (0, math.inf):
            return "no limit" if self.amount else "0, which keeps nothing"
        unit = f" {self.unit}{'s' * (self.amount != 1)}" if self.unit else ""
        return f"{self.amount:.12g}{unit}"


ENDLESS = Span(math.inf)


def span_of(value: Any, block: Any = None, is_endless: bool = False) -> Span | None:
    """`block` holds the value, and perhaps its unit. `is_endless` makes 0 or none mean for ever."""
    amount = 0 if value in (None, "") and is_endless else number(value)
    if amount is None:
        return _from_text(value) if isinstance(value, str) else None
    return ENDLESS if amount < 0 or (is_endless and amount == 0) else Span(amount, _unit_in(block))


def day_number(text: Any) -> int | None:
    """The ordinal of the day that an RFC 3339 date or time falls on."""
    try:
        return date.fromisoformat(str(text)[:10]).toordinal()
    except ValueError:
        return None


def _from_text(text: str) -> Span | None:
    """Reads PERMANENT, SIX_MONTHS, MONTHS_6, -P30D or a date."""
    if text.upper() == "PERMANENT":
        return Span(math.inf, text=text)
    if day := day_number(text):
        return Span(day, text=text)
    if (parts := _ISO_DURATION.fullmatch(text)) and any(parts.groups()):
        days, hours = map(int, parts.groups("0"))
        return Span(days + hours / 24, "day", text)
    words = [word.removesuffix("s") for word in text.lower().split("_")]
    for count, unit in (words, words[::-1]) if len(words) == 2 else ():
        if unit in _DAYS_IN and (amount := _NUMERALS.get(count) or number(count)):
            return Span(amount, unit, text)
    return None


def _unit_in(block: Any) -> str:
    siblings = block.items() if isinstance(block, dict) else ()
    units = (
        str(value).lower().rstrip("s")
        for key, value in siblings
        if key.lower().endswith(("unit", "units"))
    )
    return next((unit for unit in units if unit in _DAYS_IN), "")
