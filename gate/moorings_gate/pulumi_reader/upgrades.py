"""A provider's major upgrade. The old version refreshes the state, and the new one plans."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from moorings.lifecycle.properties import value_at
from moorings_gate.model.plan import State

_DEFAULT_PROVIDER = re.compile(r"::default_(\d+)_")


def upgraded_providers(steps: Iterable[Mapping[str, Any]]) -> set[str]:
    """The URNs of the explicit providers that get another major version."""
    return {
        step["urn"]
        for step in steps
        if step["op"] == "update"
        and "::pulumi:providers:" in step["urn"].replace("$", "::")
        and _differ(
            *(value_at(step, (side, "inputs", "version")) for side in ("oldState", "newState"))
        )
    }


def is_upgraded(old: State, new: State, explicit: set[str]) -> bool:
    before, after = old.get("provider", ""), new.get("provider", "")
    if after.rpartition("::")[0] in explicit:
        return bool(old)
    majors = (_DEFAULT_PROVIDER.search(text) for text in (before, after))
    return before != after and _differ(*(major and major[1] for major in majors))


def _differ(before: Any, after: Any) -> bool:
    return bool(before and after) and str(before).partition(".")[0] != str(after).partition(".")[0]


def reshaped(state: State, declared: State) -> State:
    """The old version's state, with its lists of one block as the new version's plain blocks."""
    sides = (side for side in ("inputs", "outputs") if side in state)
    return {**state, **{side: _like(declared, state[side]) for side in sides}}


def _like(model: Any, value: Any) -> Any:
    if isinstance(model, list) and isinstance(value, list):
        blocks = (member for member in model if isinstance(member, dict))
        merged = {key: child for block in blocks for key, child in block.items()}
        return [_like(merged, member) for member in value]
    if isinstance(model, dict) and isinstance(value, list) and len(value) == 1:
        return _like(model, value[0])
    if not (isinstance(model, dict) and isinstance(value, dict)):
        return value
    singular = {
        f"{key}s": key
        for key, child in model.items()
        if isinstance(child, dict) and key not in value and f"{key}s" not in model
    }
    renamed = {singular.get(key, key): child for key, child in value.items()}
    return {key: _like(model.get(key), child) for key, child in renamed.items()}
