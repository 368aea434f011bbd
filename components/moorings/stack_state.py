"""Reads the running stack's stored state, which the engine does not show to programs."""

import json
from collections.abc import Sequence
from typing import Any

import pulumi

from moorings.lookups import look_up
from moorings.properties import value_at
from moorings.running_cli import is_mocked, running_cli

StoredResource = dict[str, Any]


def qualified_stack() -> str:
    return f"{pulumi.get_organization()}/{pulumi.get_project()}/{pulumi.get_stack()}"


def children_of(component_type: str, names: Sequence[str]) -> list[StoredResource]:
    """The stored children of a component with any of these names. Secrets stay encrypted."""
    suffixes = tuple(f"{component_type}::{name}" for name in names)
    return [each for each in look_up(_resources) if each.get("parent", "").endswith(suffixes)]


def _resources() -> list[StoredResource]:
    if is_mocked():
        return []  # A unit test has no stack.
    exported = running_cli().run("stack", "export", "--stack", qualified_stack())
    return value_at(json.loads(exported), ("deployment", "resources")) or []
