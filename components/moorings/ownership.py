"""How a component finds what it deployed before: by a tag, and after a rename by the state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pulumi

from moorings.arguments import settled
from moorings.properties import TAG_MAPS, camel_case, value_at
from moorings.stack_state import StoredResource, children_of

OWNER_TAG = "moorings-owner"
"""Its value is `owner_of(name)`."""


def owner_of(name: str) -> str:
    return f"{pulumi.get_project()}/{pulumi.get_stack()}/{name}"


def former_names(opts: pulumi.ResourceOptions | None) -> list[str]:
    """The names that a component's aliases give it."""
    aliases = (settled(each) for each in (opts and opts.aliases) or [])
    names = (each.name if isinstance(each, pulumi.Alias) else each for each in aliases)
    return [each.rpartition("::")[2] for each in names if isinstance(each, str)]


@dataclass(frozen=True)
class Owner:
    component_type: str
    name: str
    formerly: Sequence[str]

    def stored(self) -> list[StoredResource]:
        return children_of(self.component_type, self._names)

    def tags(self, any_tagged: Callable[[str], object]) -> list[str]:
        """What its owner tags may say. `any_tagged` asks the cloud, and takes `*` as a wildcard."""
        ours = [owner_of(name) for name in self._names]
        if any(map(any_tagged, ours)) or not any(any_tagged(f"*/{name}") for name in self._names):
            return ours
        # That one is another stack's, unless this one was renamed. Only the state can tell.
        stored = (
            value_at(child, ("outputs", camel_case(tags), OWNER_TAG))
            for child in self.stored()
            for tags in TAG_MAPS
        )
        return list(dict.fromkeys([*ours, *filter(None, stored)]))

    @property
    def _names(self) -> list[str]:
        return list(dict.fromkeys([self.name, *self.formerly]))
