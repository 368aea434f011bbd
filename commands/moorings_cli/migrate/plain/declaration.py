"""A plain resource as the cloud has it, and as the generated program will declare it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from moorings_cli.migrate.plain.sdk import ResourceClass


@dataclass(frozen=True, eq=False)
class LiveResource:
    terraform_type: str
    kind: ResourceClass
    outputs: Mapping[str, Any]
    """Its refreshed state by Pulumi's keys, with `id`, and with secrets in clear."""
    create_before_destroy: bool = False


@dataclass
class Declaration:
    inputs: dict[str, Any]
    """By Pulumi's keys, in the order in which they are written."""
    protect: bool = False
    delete_before_replace: bool = False
    ignore_changes: list[str] = field(default_factory=list)
    replace_on_changes: list[str] = field(default_factory=list)
    ignored_inputs: dict[str, Any] = field(default_factory=dict)
    """Inputs under `ignore_changes` that the state holds, and the program does not declare."""
    provider_only: dict[str, Any] = field(default_factory=dict)
    """Added inputs that the cloud never sees. They are stored as outputs, and so need no update."""
    updates: dict[str, str] = field(default_factory=dict)
    """Each input that the first update will change in the cloud, with the reason."""
    notes: list[str] = field(default_factory=list)
    """What the team must know or do. Each is reported, and written as a comment."""
