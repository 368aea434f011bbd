"""Declarations as JSON Schema, for an editor that has a stack's settings open.

No key is required, since it may come from an ESC environment or from the settings that fleets
share. The program has the last word, and also checks the forms of text.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from annotated_types import Ge, GroupedMetadata, Gt, Le, MinLen

from moorings.arguments import wording
from moorings.arguments.base import Arguments, Declared, declarations
from moorings.arguments.forms import Scalar
from moorings.arguments.outputs import MayBeOutput

Schema = dict[str, Any]

SECRET: Schema = {
    "type": "object",
    "properties": {"secure": {"type": "string"}},
    "required": ["secure"],
    "additionalProperties": False,
}
# Text may be written as a number, as in `CostCenter: 42`.
_TYPES = {bool: ["boolean"], int: ["integer"], float: ["number"], str: ["string", "number"]}


@dataclass(frozen=True)
class Describer:
    null_unsets: bool = False
    """Whether any key may be null, as in a fleet that takes out a shared setting."""

    def arguments(self, kind: type) -> Schema:
        properties = {declared.key: self._setting(declared) for declared in declarations(kind)}
        return {"type": "object", "properties": properties, "additionalProperties": False}

    def _setting(self, declared: Declared) -> Schema:
        value = self._member(SECRET if declared.setting.secret else self._value(declared.type))
        return value | described(wording.description(declared))

    def _member(self, schema: Schema) -> Schema:
        return _or_null(schema) if self.null_unsets else schema

    def _value(self, hint: Any) -> Schema:
        origin, parts = get_origin(hint), get_args(hint)
        if origin is Annotated:
            inner, *notes = parts
            if get_args(Scalar)[1] in notes:
                return {"type": ["string", "number", "boolean"]}
            is_input = any(isinstance(note, MayBeOutput) for note in notes)
            schema = self._value(get_args(inner)[0] if is_input else inner)
            return schema | _limits(notes)
        if origin in (Union, UnionType):
            options = [self._value(part) for part in parts if part is not NoneType]
            schema = options[0] if len(options) == 1 else {"anyOf": options}
            return _or_null(schema) if NoneType in parts else schema
        if origin is Literal:
            return {"enum": list(parts)}
        if origin is Sequence:
            return {"type": "array", "items": self._value(parts[0])}
        if origin is Mapping:
            keys, values = map(self._value, parts)
            schema = {"type": "object", "additionalProperties": self._member(values)}
            return schema | ({"propertyNames": keys} if "enum" in keys else {})
        if hint in (Any, object):
            return {}
        return self.arguments(hint) if issubclass(hint, Arguments) else {"type": _TYPES[hint]}


def described(text: str) -> Schema:
    """Editors show the first key as plain text, and prefer the second."""
    return {"description": text, "markdownDescription": text}


def _or_null(schema: Schema) -> Schema:
    if types := schema.get("type"):
        listed = [types] if isinstance(types, str) else types
        return schema | {"type": list(dict.fromkeys([*listed, "null"]))}
    if "enum" in schema:
        return schema | {"enum": list(dict.fromkeys([*schema["enum"], None]))}
    return {"anyOf": [schema, {"type": "null"}]} if schema else schema


def _limits(notes: Iterable[Any]) -> Schema:
    limits: Schema = {}
    for note in notes:
        match note:
            case Ge(ge=least):
                limits["minimum"] = least
            case Gt(gt=bound):
                limits["exclusiveMinimum"] = bound
            case Le(le=most):
                limits["maximum"] = most
            case MinLen(min_length=fewest):
                limits["minItems"] = fewest
            case GroupedMetadata():
                limits |= _limits(note)
    return limits
