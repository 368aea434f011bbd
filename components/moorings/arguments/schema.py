"""The components' arguments as a Pulumi package schema, from their declarations."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING
from importlib.metadata import version
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from moorings.arguments import wording
from moorings.arguments.base import Arguments, declarations
from moorings.arguments.outputs import MayBeOutput

_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string"}
_ANY = {"$ref": "pulumi.json#/Any"}


def package_schema(components: Iterable[Any]) -> dict[str, Any]:
    types: dict[str, Any] = {}
    resources = {}
    for component in components:
        properties, required = _properties(get_type_hints(component.__init__)["args"], types)
        resources[component.TYPE] = {
            "description": inspect.getdoc(component),
            "isComponent": True,
            "inputProperties": properties,
            "requiredInputs": required,
        }
    return {
        "name": "moorings",
        "version": version("moorings"),
        "resources": resources,
        "types": types,
    }


def _properties(kind: type, types: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """No default is given as a value: a program in another language would then pin it."""
    declared = declarations(kind)
    properties = {
        each.key: {
            **_type(each.type, types),
            "description": wording.description(each),
            **({"secret": True} if each.setting.secret else {}),
        }
        for each in declared
    }
    return properties, [each.key for each in declared if each.default is MISSING]


def _type(hint: Any, types: dict[str, Any]) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        is_input = any(isinstance(each, MayBeOutput) for each in arguments)
        return _type(get_args(arguments[0])[0] if is_input else arguments[0], types)
    if origin in (Union, UnionType):
        choices = [_type(each, types) for each in arguments if each is not NoneType]
        return choices[0] if len(choices) == 1 else {"oneOf": choices}
    if origin is Literal:
        return _type(type(arguments[0]), types)
    if origin is Sequence:
        return {"type": "array", "items": _type(arguments[0], types)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _type(arguments[1], types)}
    if isinstance(hint, type) and issubclass(hint, Arguments):
        token = f"moorings:index:{hint.__name__}"
        properties, required = _properties(hint, types)
        types[token] = {"type": "object", "properties": properties, "required": required}
        return {"$ref": f"#/types/{token}"}
    return {"type": _SCALARS[hint]} if hint in _SCALARS else _ANY
