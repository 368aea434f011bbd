"""Finds a resource that a component declared, so that a program's own resources can use it."""

from typing import TypeVar

import pulumi

from moorings.component.scope import declared_children
from moorings.errors import refusal

Kind = TypeVar("Kind", bound=pulumi.Resource)


def child_named(kind: type[Kind], name: str) -> Kind:
    """`name` is its logical name, as a preview shows it. Its component must be declared first."""
    children = declared_children()
    if isinstance(child := children.get((kind, name)), kind):
        return child
    others = ", ".join(sorted(other for its_kind, other in children if its_kind is kind))
    raise refusal(
        "no-such-child",
        f"No component has declared the {kind.__name__} {name}. Of that type there "
        f"{f'are: {others}' if others else 'is none'}. Use another, or remove what uses it.",
    )
