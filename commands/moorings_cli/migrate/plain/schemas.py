"""What the providers' schemas say of a type's inputs, and Pulumi's SDKs do not.

`schemas.json` is generated. An input is given by its Pulumi keys, joined by dots.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from moorings.lifecycle.properties import PropertyPath, parse_path

SCHEMAS_FILE = Path(__file__).with_name("schemas.json")


@dataclass(frozen=True)
class Schema:
    framework: bool = False
    """Whether it uses Terraform's plugin framework, in which an unset input is null, not zero."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Pulumi's own default where it has one, such as the description "Managed by Pulumi"."""
    never_zero: Sequence[str] = ()
    """Inputs with a default that cannot be set to zero. A state has that where none applies."""
    off: Sequence[str] = ()
    """Flags with no default, which are false when unset. A flag in no column is newer."""
    computed: Sequence[str] = ()
    """Inputs that keep their value when they are left out."""
    read_only: Sequence[str] = ()
    """Members of an input's block that cannot be set, though the SDK takes them."""
    deprecated: Sequence[str] = ()
    conflicts: Sequence[Sequence[str]] = ()
    """Pairs of inputs in one block that cannot both be set."""
    needs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Computed inputs that can be set only beside these others."""
    sensitive: Sequence[str] = ()
    """Inputs and outputs, as paths with `[*]`."""


@cache
def schema_of(terraform_type: str) -> Schema:
    """A type that is newer than the table has no known default, so all its values are declared."""
    return Schema(**_entries().get(terraform_type, {"framework": True}))


def sensitive_paths(terraform_type: str) -> Sequence[PropertyPath]:
    return [parse_path(path) for path in schema_of(terraform_type).sensitive]


@cache
def _entries() -> Mapping[str, Mapping[str, Any]]:
    return dict(json.loads(SCHEMAS_FILE.read_bytes()))
