"""Pairs each Terraform attribute with the name and shape that Pulumi's SDK gives it."""

import json
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

Address = tuple[str, ...]
"""A field's place in a schema: Terraform's names, with no indices."""

_NESTING = {2: "list", 3: "set", 4: "map"}


@dataclass(frozen=True)
class Shape:
    kind: str  # string, number, bool, dynamic, list, set, map or object
    element: "Shape | None" = None
    fields: "Sequence[Field]" = ()
    single: bool = False  # A list that Pulumi shows as its only element.

    @property
    def innermost(self) -> "Shape":
        return self.element.innermost if self.element else self

    def field(self, name: str) -> "Field":
        return next(field for field in self.innermost.fields if field.name == name)


@dataclass(frozen=True)
class Field:
    name: str
    shape: Shape
    key: str | None = None  # Pulumi's name. None if the SDK has no such property.
    block: bool = False
    required: bool = False
    settable: bool = True
    computed: bool = False
    sensitive: bool = False
    deprecated: bool = False


def of_block(block: Any) -> Shape:
    """Terraform's view of a schema block, with no Pulumi names yet."""
    fields = [
        Field(
            attribute.name,
            _of_type(json.loads(attribute.type)),
            required=attribute.required,
            settable=attribute.required or attribute.optional,
            computed=attribute.computed,
            sensitive=attribute.sensitive,
            deprecated=attribute.deprecated,
        )
        for attribute in block.attributes
    ]
    for nested in block.block_types:
        shape = of_block(nested.block)
        if nested.nesting in _NESTING:
            shape = Shape(_NESTING[nested.nesting], shape)
        fields.append(Field(nested.type_name, shape, block=True))
    return Shape("object", fields=fields)


def _of_type(cty: Any) -> Shape:
    if isinstance(cty, str):
        return Shape(cty)
    kind, inner = cty[:2]
    if kind == "object":
        return Shape(
            kind, fields=[Field(name, _of_type(cty_type)) for name, cty_type in inner.items()]
        )
    return Shape(kind, _of_type(inner))


def attributes(
    value: Any, shape: Shape, above: Address = ()
) -> Iterator[tuple[Address, Field, Any]]:
    """Every field of a Terraform value, at any depth, with what it holds."""
    if shape.kind == "object" and isinstance(value, dict):
        for field in shape.fields:
            yield (*above, field.name), field, value[field.name]
            yield from attributes(value[field.name], field.shape, (*above, field.name))
    elif shape.element and isinstance(value, list):
        for element in value:
            yield from attributes(element, shape.element, above)


def named(shape: Shape, properties: Mapping[str, Any]) -> Shape:
    """An object's shape with the names of `properties`, the SDK's types by Pulumi name."""
    keys = pair_names([field.name for field in shape.fields], properties)
    return replace(
        shape,
        fields=[
            replace(
                field,
                key=keys[field.name],
                shape=_fitted(field.shape, properties[keys[field.name]]),
            )
            if field.name in keys
            else field
            for field in shape.fields
        ],
    )


def _fitted(shape: Shape, sdk_type: Any) -> Shape:
    from pulumi import _types  # Slow to import, and needed only until a shape is cached.

    sdk_type = _types.unwrap_type(sdk_type)
    arguments = typing.get_args(sdk_type)
    if shape.kind == "object":
        return named(shape, properties_of(sdk_type))
    if shape.element is None:
        return shape
    if shape.kind != "map" and typing.get_origin(sdk_type) is not Sequence:
        return replace(shape, element=_fitted(shape.element, sdk_type), single=True)
    return replace(shape, element=_fitted(shape.element, arguments[-1] if arguments else Any))


def properties_of(sdk_type: Any) -> Mapping[str, Any]:
    from pulumi import _types

    if _types.is_output_type(sdk_type):
        return _types.output_type_types(sdk_type)
    return _types.input_type_types(sdk_type) if _types.is_input_type(sdk_type) else {}


def squash(name: str) -> str:
    return name.replace("_", "").lower()


def pair_names(names: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
    """Pulumi's key for each Terraform name: the same word, its plural, or a part of it."""
    free = {squash(key): key for key in keys}
    names, pairs = list(names), {}
    for spellings in (_same, _plural_or_singular, _last_word, _without_id_suffix):
        for name in names:
            match = next((spelling for spelling in spellings(name) if spelling in free), None)
            if name not in pairs and match:
                pairs[name] = free.pop(match)
    return pairs


def _same(name: str) -> list[str]:
    # A bucket website's `routing_rule` blocks took this text's name.
    return ["routingruledetails"] * (name == "routing_rules") + [squash(name)]


def _plural_or_singular(name: str) -> list[str]:
    word = squash(name)
    plurals = [f"{word}s", f"{word}es", f"{word[:-1]}ies", f"{word[:-1]}as", f"{word[:-2]}a"]
    plurals += [f"{word[:-2]}ices", f"{word[:-2]}es"]
    return [*plurals, word[:-1], word[:-2], f"{word[:-3]}y"]


def _last_word(name: str) -> list[str]:
    return [name.rpartition("_")[2]]


def _without_id_suffix(name: str) -> list[str]:
    """Where Terraform wants `topic_arn` or a `filename`, Pulumi takes the topic or the code."""
    stem, _, last = name.rpartition("_")
    if last in ("arn", "id", "label", "name") and stem:
        return [squash(stem), f"rest{stem}"]
    return ["code"] if name == "filename" else []
