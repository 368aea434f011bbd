"""A component as the stack's state has it. The commands read this too, so it needs no SDK."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from moorings.lifecycle.children import Child
from moorings.lifecycle.properties import is_secret, parse_path, value_at

OWNER_TAG = "moorings-owner"
"""Its value is `PROJECT/STACK/COMPONENT`."""

StoredResource = Mapping[str, Any]


@dataclass(frozen=True)
class Deployed:
    """One component in the state. In a preview this is from before the refresh."""

    name: str
    """As it is stored, which is the former name during a rename."""
    outputs: Mapping[str, Any] = field(default_factory=dict)
    resources: Sequence[StoredResource] = ()
    """Everything below it."""

    def find(self, child: Child) -> StoredResource:
        """Empty if the state does not have it, or an update has deleted it to replace it."""
        ending = f"{child.type}::{child.name(self.name)}"
        found = (each for each in self.resources if each["urn"].endswith(ending))
        return next((each for each in found if not each.get("pendingReplacement")), {})

    def keys(self, child: Child) -> dict[str, StoredResource]:
        """For a child with a key in its name, each one by its key."""
        start = f"{child.type}::{child.of('').name(self.name)}"
        return {
            each["urn"].partition(start)[2]: each for each in self.resources if start in each["urn"]
        }


def stored_value(resource: StoredResource, side: str, path: str) -> Any:
    """One of its `inputs` or `outputs`. A secret stays encrypted, and so reads as None."""
    value = value_at(resource, (side, *parse_path(path)))
    return None if is_secret(value) else value
