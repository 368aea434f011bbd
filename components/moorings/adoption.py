"""Lets a component take over resources that something else built, without touching them.

`moorings migrate` writes these settings, so users' stacks store their format.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass
from typing import Any

from moorings import payloads
from moorings.arguments import Arguments, Tagged
from moorings.errors import Refusal
from moorings.properties import TAG_MAPS, PropertyPath, camel_case, parse_path

Pins = Mapping[str, Mapping[str, Any]]
"""For each child, as "TypeName logical-name": inputs by snake_case path. "" leaves one unset."""

_THINGS_RUN = {
    "files": r"(?m)^[ -]*path: *[\"']?(/[\w./@-]+)",
    "images": r"(?<![\w/.:-])([a-z][\w.-]*(?:/[\w.-]+)+:[\w.-]+|docker:[\w.-]+)",
    "units": r"\b([\w@-]+\.(?:service|timer))\b",
}


@dataclass(frozen=True, kw_only=True)
class OldHost(Arguments):
    id: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The boot settings as they stood at adoption, where not at their defaults."""
    pins: Pins = field(default_factory=dict)
    """These hold until the cutover."""


@dataclass(frozen=True, kw_only=True)
class Adopted(Arguments):
    source: str | None = None
    """The id by which the system was recognised, so that a migration can resume."""
    pins: Pins = field(default_factory=dict)
    """Physical names, and whatever else no setting drives and must stay as it was built."""
    host: OldHost | None = None


@dataclass(frozen=True, kw_only=True)
class Adoptable(Tagged):
    adopted: Adopted = field(default_factory=Adopted)
    """Written by `moorings migrate`. Default: nothing is adopted. A change to a pin can replace its
    resource."""
    cutover: bool = False
    """Replaces an adopted host with one that Moorings boots. Leave it set. Default: false."""

    @property
    def old_host(self) -> OldHost | None:
        """The adopted host, for as long as it keeps its own boot data."""
        return None if self.cutover else self.adopted.host

    @property
    def pins(self) -> Pins:
        lasting, held = self.adopted.pins, self.old_host.pins if self.old_host else {}
        return {
            child: {**lasting.get(child, {}), **held.get(child, {})} for child in {*lasting, *held}
        }

    def require_unchanged(self, name: str, boot_settings: Sequence[str]) -> None:
        """An adopted host reads none of these, so a change to one would do nothing."""
        if self.old_host is None:
            return
        defaults = {each.name: _default(each) for each in fields(self)}
        changed = [
            camel_case(key)
            for key in boot_settings
            if _plain(getattr(self, key))
            != self.old_host.settings.get(camel_case(key), _plain(defaults[key]))
        ]
        if changed:
            raise needs_cutover(name, changed)


def needs_cutover(name: str, changed: Sequence[str]) -> Refusal:
    return Refusal(
        f"{name}: this was adopted and still runs the boot data that it came with, so a change "
        f"to {', '.join(changed)} would do nothing. Put that back, or set cutover to true to have "
        "Moorings' own boot data take over. The preview then lists what will no longer run."
    )


def what_stops_running(old_user_data: str) -> str:
    """Names only: the rest of the text may hold secrets."""
    text = b"\n".join(payloads.layers(payloads.decoded(old_user_data))).decode(errors="replace")
    found = {kind: sorted(set(re.findall(pattern, text))) for kind, pattern in _THINGS_RUN.items()}
    lists = [f"  {kind}: {', '.join(names)}" for kind, names in found.items() if names]
    return "\n".join(
        [
            "The cutover drops the old boot data, and all that was set up by hand or over SSH.",
            *(["It held these, which the new host will not have:", *lists] if lists else []),
        ]
    )


def pinned(inputs: Mapping[str, Any], pins: Mapping[str, Any], own_tags: Mapping[str, Any]) -> Any:
    """The inputs with the pins laid over them. A tag that the settings name wins over its pin."""
    for text, value in pins.items():
        path = parse_path(text)
        if not (path[0] in TAG_MAPS and path[-1] in own_tags):
            inputs = _with(inputs, path, None if value == "" else value)
    return inputs


def _with(holder: Any, path: PropertyPath, value: Any) -> Any:
    if not path:
        return value
    return {**(holder or {}), path[0]: _with((holder or {}).get(path[0]), path[1:], value)}


def _default(each: Any) -> Any:
    return each.default if each.default_factory is MISSING else each.default_factory()


def _plain(value: Any) -> Any:
    """As it would stand in a settings file."""
    if is_dataclass(value) and not isinstance(value, type):
        value = {camel_case(key): each for key, each in asdict(value).items()}
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
