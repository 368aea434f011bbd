"""Reads the running stack's stored state, which the engine does not show to programs."""

import json
import shlex
import subprocess
from collections.abc import Sequence
from typing import Any

import pulumi
from pulumi.runtime.mocks import MockMonitor
from pulumi.runtime.settings import get_monitor

from moorings.errors import Refusal
from moorings.lookups import look_up
from moorings.properties import value_at

StoredResource = dict[str, Any]


def qualified_stack() -> str:
    return f"{pulumi.get_organization()}/{pulumi.get_project()}/{pulumi.get_stack()}"


def children_of(component_type: str, names: Sequence[str]) -> list[StoredResource]:
    """The stored children of a component with any of these names. Secrets stay encrypted."""
    suffixes = tuple(f"{component_type}::{name}" for name in names)
    return [each for each in look_up(_resources) if each.get("parent", "").endswith(suffixes)]


def _resources() -> list[StoredResource]:
    if isinstance(get_monitor(), MockMonitor):
        return []  # A unit test has no stack.
    command = ["pulumi", "stack", "export", "--stack", qualified_stack(), "--non-interactive"]
    try:
        exported = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise Refusal(
            "This update is safe only after a look at the stack's state, and "
            f"`{shlex.join(command)}` failed: {getattr(error, 'stderr', error)}\n"
            "Make that command work where the program runs."
        ) from error
    return value_at(json.loads(exported), ("deployment", "resources")) or []
