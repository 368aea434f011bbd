"""The declaration that each argument carries, as `Annotated[TYPE, LIMITS, Setting(...)]`.

Validation, the guards, the warnings, the migration's proof, the manual's tables and the schema all
read it, and an engine test holds each component to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, auto
from typing import Any

from moorings.lifecycle.children import Child


class Impact(Enum):
    """What a change means for the hosts that run."""

    NONE = auto()
    FUTURE_HOSTS = auto()
    RESTART = auto()
    NEW_HOSTS = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class Effect:
    words: str
    """For the manual. Those of a refusal are also its reason, and follow "since"."""
    impact: Impact = Impact.NONE
    _: KW_ONLY
    updates: Sequence[str] = ()
    """The children that it may update, each as `Type` or `Type name-after-the-component's`."""
    swaps: Sequence[str] = ()
    """Those that it may create, replace or delete. It touches no others."""
    way_out: str = ""
    """Of a refusal: what to do, other than to put the setting back."""

    def plus(self, words: str, updates: Sequence[str] = (), swaps: Sequence[str] = ()) -> "Effect":
        return replace(
            self,
            words=f"{self.words}{words}",
            updates=(*self.updates, *updates),
            swaps=(*self.swaps, *swaps),
        )


def refused(reason: str, way_out: str = "") -> Effect:
    return Effect(reason, Impact.REFUSED, way_out=way_out)


def _equal(value: Any, stored: Any) -> bool:
    """Providers store some numbers as text, and keep no order in a set."""
    if isinstance(value, int | float) and isinstance(stored, str):
        return bool(stored) and value == float(stored)
    if isinstance(value, list | tuple):
        return sorted(value) == sorted(stored or [])
    return bool(value == stored or not (value or stored))


def _less(value: Any, stored: Any) -> bool:
    return isinstance(value, int | float) and bool(stored) and value < float(stored)


@dataclass(frozen=True)
class Drives:
    """A child's input that a setting decides. A guard compares the two to see what changes."""

    child: Child
    path: str
    _: KW_ONLY
    view: Callable[[Any], Any] = lambda value: value
    """The setting, or the part of it that matters here, in the input's terms."""
    same: Callable[[Any, Any], bool] = _equal
    lowers: Callable[[Any, Any], bool] = _less


class LibraryDefault(str):
    """A default that a later release may move. Only a new host follows it."""


@dataclass(frozen=True, eq=False)
class Setting:
    doc: str
    effect: Effect | None = None
    """None inside a small value, such as a rule, whose fields all have the effect of the whole."""
    _: KW_ONLY
    lowered: Effect | None = None
    """If going down or back differs from going up."""
    removed: Effect | None = None
    """If going back to the default differs from any other change."""
    default: str = ""
    """In words, where the value does not speak for itself."""
    drives: Sequence[Drives] = ()
    instead_of: Child | None = None
    """The child that is deleted once this is given, and which it therefore must not name."""
    secret: bool = False
    """It is kept secret all the way to the cloud. Any other setting refuses a secret."""
    needs_cutover: bool | None = None
    """An adopted host cannot follow it. That is assumed of whatever takes a new host."""

    def has(self, *impacts: Impact) -> bool:
        return self.effect is not None and self.effect.impact in impacts

    @property
    def waits_for_cutover(self) -> bool:
        if self.needs_cutover is None:
            return self.has(Impact.NEW_HOSTS, Impact.FUTURE_HOSTS)
        return self.needs_cutover

    @property
    def is_in_boot_data(self) -> bool:
        """It takes a new host, and not through an input of its own such as the image."""
        takes_new_host = self.has(Impact.NEW_HOSTS) and self.waits_for_cutover
        return takes_new_host and not (self.drives or self.secret)
