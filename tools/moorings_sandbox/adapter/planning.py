"""What Terraform's core does around a provider's plan: propose a state, then compare states."""

from collections.abc import Iterator
from typing import Any

from moorings.properties import PropertyPath
from moorings_sandbox.adapter.plugin import UNKNOWN
from moorings_sandbox.adapter.shapes import Shape

Change = tuple[PropertyPath, str]


def proposed(prior: Any, config: Any, shape: Shape) -> Any:
    """The configuration, with each unset computed attribute kept from the prior state."""
    if prior is None or config is None or config is UNKNOWN:
        return config
    if shape.kind == "object":
        return {
            field.name: proposed(prior[field.name], config[field.name], field.shape)
            if field.block
            else prior[field.name]
            if field.computed and config[field.name] is None
            else config[field.name]
            for field in shape.fields
        }
    element = shape.element
    assert element is not None
    if shape.kind == "map":
        return {key: proposed(prior.get(key), each, element) for key, each in config.items()}
    if shape.kind == "list":
        return [proposed(_at(prior, index), each, element) for index, each in enumerate(config)]
    # A set's element has no identity but its content.
    return [
        next((old for old in prior if proposed(old, each, element) == old), each) for each in config
    ]


def changes(old: Any, new: Any, shape: Shape, path: PropertyPath = ()) -> Iterator[Change]:
    """The deepest Pulumi paths at which two Terraform states differ, as ADD, DELETE or UPDATE."""
    if _same(old, new, shape):
        return
    if new is UNKNOWN or _empty(old) or _empty(new):
        yield path, "ADD" if _empty(old) else "DELETE" if _empty(new) else "UPDATE"
    elif shape.kind == "object":
        for field in shape.fields:
            if field.key:
                yield from changes(
                    old[field.name], new[field.name], field.shape, (*path, field.key)
                )
    elif shape.element is None or (shape.kind == "set" and not shape.single):
        yield path, "UPDATE"
    elif shape.single:
        yield from changes(old[0], new[0], shape.element, path)
    elif shape.kind == "map":
        for key in old | new:
            yield from changes(old.get(key), new.get(key), shape.element, (*path, key))
    else:
        for index in range(max(len(old), len(new))):
            yield from changes(_at(old, index), _at(new, index), shape.element, (*path, index))


def pulumi_path(attribute: Any, shape: Shape) -> PropertyPath:
    """A path from the provider's `requires_replace`, cut short where it enters a set."""
    path: list[str | int] = []
    for step in attribute.steps:
        if shape.kind == "object":
            field = next(each for each in shape.fields if each.name == step.attribute_name)
            path.append(field.key or field.name)
            shape = field.shape
        elif shape.element is None or shape.kind == "set":
            break
        else:
            if not shape.single:
                path.append(
                    step.element_key_string if shape.kind == "map" else step.element_key_int
                )
            shape = shape.element
    return tuple(path)


def _same(old: Any, new: Any, shape: Shape) -> bool:
    if old == new or (_empty(old) and _empty(new)):
        return True
    if shape.kind != "set" or not isinstance(old, list) or not isinstance(new, list):
        return False
    return len(old) == len(new) and all(each in old for each in new)


def _empty(value: Any) -> bool:
    return value is None or value == [] or value == {}


def _at(elements: list[Any], index: int) -> Any:
    return elements[index] if index < len(elements) else None
