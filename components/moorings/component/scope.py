"""What every component shares: how its children are named, tagged and parented."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pulumi

from moorings.component.adoption import Pins
from moorings.component.pins import pinned
from moorings.lifecycle.children import Child, pin_key


@dataclass(frozen=True)
class Scope:
    """A component, as the code that declares its children sees it."""

    parent: pulumi.ComponentResource
    prefix: str
    common_tags: Mapping[str, pulumi.Input[str]]
    pins: Pins = field(default_factory=dict)

    def name(self, child: Child | str) -> str:
        """Part of the child's URN, so stored in users' state: it must never change."""
        return child.name(self.prefix) if isinstance(child, Child) else f"{self.prefix}-{child}"

    def tags(
        self, child: Child | str, more: Mapping[str, str] | None = None
    ) -> dict[str, pulumi.Input[str]]:
        return {"Name": self.name(child), **self.common_tags, **(more or {})}

    def options(
        self, transformations: Sequence[pulumi.ResourceTransformation] = (), **options: Any
    ) -> pulumi.ResourceOptions:
        """The caller's own options are not merged in: they would override each child's."""
        pinning: list[pulumi.ResourceTransformation] = [self._pin] if self.pins else []
        return pulumi.ResourceOptions(
            parent=self.parent, transformations=[*transformations, *pinning], **options
        )

    def _pin(self, child: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult:
        pins = self.pins.get(pin_key(child.type_, child.name), {})
        inputs = pinned(child.props, pins, self.common_tags)
        return pulumi.ResourceTransformationResult(inputs, child.opts)

    @property
    def lookup(self) -> pulumi.InvokeOptions:
        return pulumi.InvokeOptions(parent=self.parent)
