"""What every component shares: how its children are named, tagged and parented."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pulumi

OWNER_TAG = "moorings-owner"
"""Lets a component find what it deployed before. Its value is `owner_of(name)`."""


def owner_of(name: str) -> str:
    return f"{pulumi.get_project()}/{pulumi.get_stack()}/{name}"


@dataclass(frozen=True)
class Scope:
    """A component, as the code that declares its children sees it."""

    parent: pulumi.ComponentResource
    prefix: str
    common_tags: Mapping[str, pulumi.Input[str]]

    def name(self, part: str) -> str:
        """Part of the child's URN, so stored in users' state: it must never change."""
        return f"{self.prefix}-{part}"

    def tags(
        self, part: str, more: Mapping[str, str] | None = None
    ) -> dict[str, pulumi.Input[str]]:
        return {"Name": self.name(part), **self.common_tags, **(more or {})}

    def options(self, **options: Any) -> pulumi.ResourceOptions:
        """The caller's own options are not merged in: they would override each child's."""
        return pulumi.ResourceOptions(parent=self.parent, **options)

    @property
    def lookup(self) -> pulumi.InvokeOptions:
        return pulumi.InvokeOptions(parent=self.parent)
