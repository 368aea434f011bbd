"""What the official plugins do to a resource's inputs on the way in and out."""

import hashlib
from collections.abc import Iterable
from typing import Any

from moorings.properties import WILDCARD, PropertyPath, parse_path
from moorings_sandbox.adapter.shapes import Shape

_DEFAULTED = "__defaults"


def auto_named(
    news: dict[str, Any], olds: dict[str, Any], shape: Shape, name: str, seed: bytes
) -> dict[str, Any]:
    """Gives an unnamed resource its logical name and a suffix, the same for as long as it lives."""
    if not takes_name(shape) or news.get("name") is not None or news.get("namePrefix") is not None:
        return news
    chosen = olds.get("name") or f"{name}-{hashlib.sha256(seed).hexdigest()[:7]}"
    return {**news, "name": chosen, _DEFAULTED: ["name"]}


def takes_name(shape: Shape) -> bool:
    return any(
        field.key == "name" and field.settable and field.shape.kind == "string"
        for field in shape.fields
    )


def has_fixed_name(inputs: dict[str, Any]) -> bool:
    return inputs.get("name") is not None and "name" not in inputs.get(_DEFAULTED, [])


def ignoring(news: Any, state: Any, paths: Iterable[str]) -> Any:
    """The new values, with each ignored path filled from the stored state."""
    for path in paths:
        news = _filled(news, state, parse_path(path))
    return news


def _filled(new: Any, old: Any, path: PropertyPath) -> Any:
    if not path:
        return old
    step, rest = path[0], path[1:]
    if isinstance(new, list) and isinstance(old, list):
        return [
            _filled(each, old[index], rest)
            if step in (WILDCARD, index) and index < len(old)
            else each
            for index, each in enumerate(new)
        ]
    if isinstance(new, dict | None) and isinstance(old, dict) and isinstance(step, str):
        given = new or {}
        keys = list(given | old) if step == WILDCARD else [step]
        filled = given | {key: _filled(given.get(key), old.get(key), rest) for key in keys}
        return {key: each for key, each in filled.items() if each is not None} or new
    return new


def refreshed(inputs: Any, state: Any) -> Any:
    """Only the inputs that were set follow the live state."""
    if isinstance(inputs, dict) and isinstance(state, dict):
        return {
            key: each if key == _DEFAULTED else refreshed(each, state[key])
            for key, each in inputs.items()
            if key in state or key == _DEFAULTED
        }
    if isinstance(inputs, list) and isinstance(state, list) and len(inputs) == len(state):
        return list(map(refreshed, inputs, state))
    return state


def imported(state: Any, shape: Shape) -> Any:
    """The inputs that a state implies: all that can be set and is not a zero value."""
    if shape.element is not None and shape.single:
        return imported(state, shape.element)
    if shape.element is not None and isinstance(state, list):
        return [imported(each, shape.element) for each in state]
    if shape.kind != "object":
        return state
    inputs = {}
    for field in shape.fields:
        if field.key in state and field.settable:
            value = imported(state[field.key], field.shape)
            if value or field.required:
                inputs[field.key] = value
    return inputs
