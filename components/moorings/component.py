"""What every component shares: how its children are named, tagged and parented."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pulumi

from moorings.adoption import Pins, pinned
from moorings.properties import child_key


@dataclass(frozen=True)
class Scope:
    """A component, as the code that declares its children sees it."""

    parent: pulumi.ComponentResource
    prefix: str
    common_tags: Mapping[str, pulumi.Input[str]]
    pins: Pins = field(default_factory=dict)

    def name(self, part: str) -> str:
        """Part of the child's URN, so stored in users' state: it must never change."""
        return f"{self.prefix}-{part}"

    def tags(
        self, part: str, more: Mapping[str, str] | None = None
    ) -> dict[str, pulumi.Input[str]]:
        return {"Name": self.name(part), **self.common_tags, **(more or {})}

    def options(
        self, transformations: Sequence[pulumi.ResourceTransformation] = (), **options: Any
    ) -> pulumi.ResourceOptions:
        """The caller's own options are not merged in: they would override each child's."""
        pinning: list[pulumi.ResourceTransformation] = [self._pin] if self.pins else []
        return pulumi.ResourceOptions(
            parent=self.parent, transformations=[*transformations, *pinning], **options
        )

    def pins_of(self, kind: str, name: str) -> Mapping[str, Any]:
        return self.pins.get(child_key(kind, name), {})

    def _pin(self, child: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult:
        inputs = pinned(child.props, self.pins_of(child.type_, child.name), self.common_tags)
        return pulumi.ResourceTransformationResult(inputs, child.opts)

    @property
    def lookup(self) -> pulumi.InvokeOptions:
        return pulumi.InvokeOptions(parent=self.parent)
