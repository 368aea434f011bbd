"""What every component shares: how its children are named, tagged and parented."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import pulumi

from moorings.arguments.outputs import Input, known
from moorings.component.adoption import Pins
from moorings.component.lookups import once_per_run
from moorings.component.pins import pinned
from moorings.component.stored import Deployed, stored_value
from moorings.lifecycle.children import Child, name_part, pin_key


@dataclass(frozen=True)
class Scope:
    """A component, as the code that declares its children sees it."""

    parent: pulumi.ComponentResource
    prefix: str
    common_tags: Mapping[str, pulumi.Input[str]]
    pins: Pins = field(default_factory=dict)
    deployed: Deployed = field(default_factory=lambda: Deployed(""))
    validation: pulumi.Output[Any] | None = None
    """From `Arguments.for_guards`. Every child waits for it, and the program does not."""

    def name(self, child: Child | str) -> str:
        """The child's logical name. It is part of a stored URN, so it must never change."""
        return child.name(self.prefix) if isinstance(child, Child) else f"{self.prefix}-{child}"

    def stable_keys(
        self, child: Child, path: str, values: Sequence[Input[str]]
    ) -> dict[str, Input[str]]:
        """A name suffix for each value of a list, so that adding or removing one renames no other.

        `path` is the child's input that holds the value. A deployed value keeps its key. A new
        Output may have no content yet, so it takes the first free number.
        """
        stored = self.deployed.keys(child)
        key_of = {stored_value(resource, "inputs", path): key for key, resource in stored.items()}
        by_key, new_outputs = {}, []
        for value in values:
            content = known(value)
            if content is not None and content in key_of:
                by_key[key_of[content]] = value
            elif isinstance(value, str):
                by_key[name_part(value)] = value
            else:
                new_outputs.append(value)
        free = (key for key in map(str, count()) if key not in by_key)
        return by_key | dict(zip(free, new_outputs, strict=False))

    def tags(
        self, child: Child | str, more: Mapping[str, pulumi.Input[str]] | None = None
    ) -> dict[str, pulumi.Input[str]]:
        return {"Name": self.name(child), **self.common_tags, **(more or {})}

    def options(
        self, transformations: Sequence[pulumi.ResourceTransformation] = (), **options: Any
    ) -> pulumi.ResourceOptions:
        """The caller's own options are not merged in: they would override each child's."""
        pinning: list[pulumi.ResourceTransformation] = [self._pin] if self.pins else []
        if self.validation is not None:
            options["depends_on"] = [*(options.get("depends_on") or ()), self.validation]
        return pulumi.ResourceOptions(
            parent=self.parent, transformations=[_record, *pinning, *transformations], **options
        )

    def _pin(self, child: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult:
        pins = self.pins.get(pin_key(child.type_, child.name), {})
        inputs = pinned(child.props, pins, self.common_tags)
        return pulumi.ResourceTransformationResult(inputs, child.opts)

    @property
    def lookup(self) -> pulumi.InvokeOptions:
        return pulumi.InvokeOptions(parent=self.parent)


def declared_children() -> dict[tuple[type, str], pulumi.Resource]:
    """Every component's children so far, by class and logical name."""
    return once_per_run("children", dict)


def _record(child: pulumi.ResourceTransformationArgs) -> None:
    declared_children()[type(child.resource), child.name] = child.resource
