"""Reduces a resource's state to the inputs that it takes to keep it, and to make it again."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from moorings.lifecycle.properties import parse_path, value_at
from moorings_cli.migrate.plain.conventions import convention_of
from moorings_cli.migrate.plain.declaration import LiveResource
from moorings_cli.migrate.plain.schemas import schema_of
from moorings_cli.migrate.plain.sdk import Field, Fields

_PASSED_THROUGH = ("region", "tags", "freeformTags")
_NEVER = ("tagsAll", "timeouts")
_PULUMIS_DESCRIPTION = "Managed by Pulumi"
_COLLECTION = re.compile(r"[\w.\[]*?(Sequence|Mapping)\[")
_PATTERNS = {"displayName": r"[a-z]+20\d{12}"}
"""In any type. OCI names what has no name after its kind and the time."""
_DEFAULT_TAG_NAMESPACE = "oracle-tags."


def needed_inputs(
    resource: LiveResource, chosen: Collection[str], inline: Collection[str]
) -> dict[str, Any]:
    """The name and the required inputs come first, and the tags last.

    `chosen` inputs are written even if the type's row calls them assigned, and `inline` ones even
    if they are deprecated.
    """
    fields = resource.kind.inputs
    defaults = schema_of(resource.terraform_type).defaults
    values = {key: "" for key in defaults if defaults[key] == _PULUMIS_DESCRIPTION}
    values |= fields.known_part(resource.outputs)
    passed = {
        key: values.pop(key) for key in _PASSED_THROUGH if isinstance(values.get(key), str | dict)
    }
    return _Pruner(resource.terraform_type, chosen, inline).block(values, fields) | passed


def unstored_defaults(resource: LiveResource) -> dict[str, Any]:
    """The defaults and empty collections that an older state lacks, and a refresh does not bring.

    Without them in the state, each would show as an update.
    """
    schema, outputs = schema_of(resource.terraform_type), resource.outputs
    if schema.framework:
        return {}
    # A computed list or map that is null is planned as unknown.
    empty: dict[str, Any] = {
        key: [] if found[1] == "Sequence" else {}
        for key in outputs
        if key in schema.computed or not resource.kind.inputs.get(key)
        if (field := resource.kind.outputs.get(key))
        and (found := _COLLECTION.match(field.annotation))
    }
    return {
        key: default
        for key, default in {**empty, **schema.defaults}.items()
        if "." not in key and outputs.get(key) is None and default != _PULUMIS_DESCRIPTION
    }


class _Pruner:
    def __init__(self, terraform_type: str, chosen: Collection[str], inline: Collection[str]):
        self._schema, self._convention = schema_of(terraform_type), convention_of(terraform_type)
        self._chosen = chosen
        self._kept = {*self._convention.kept, *chosen}
        self._assigned = {*self._convention.assigned, *self._schema.read_only} - {*chosen}
        self._deprecated = {*self._schema.deprecated} - {*inline}
        self._defaults = {**self._schema.defaults, **self._convention.defaults}

    def block(self, values: Mapping[str, Any], fields: Fields, above: str = "") -> dict[str, Any]:
        needed, required = {}, set()
        for key, value in values.items():
            field, dotted = fields.get(key), above + key
            if field is None or key in _NEVER or self._is_left_out(dotted, values):
                continue
            if field.required:
                required.add(key)
            if field.block:
                value = self._members(value, field.block, f"{dotted}.")
            if field.required or self._matters(dotted, field, value):
                needed[key] = value
        for key in self._losers({above + key for key in needed}):
            del needed[key.removeprefix(above)]
        names = ("name", "namePrefix", "displayName")
        order = sorted(needed, key=lambda key: (key not in names, key not in required, key))
        return {key: needed[key] for key in order}

    def _members(self, value: Any, fields: Fields, above: str) -> Any:
        """Some inputs, such as a policy, take either a block or its text."""
        if isinstance(value, list):
            return [self._members(member, fields, above) for member in value]
        return self.block(value, fields, above) if isinstance(value, dict) else value

    def _is_left_out(self, dotted: str, siblings: Mapping[str, Any]) -> bool:
        conditions = self._convention.only_when.get(dotted, {})
        successor = self._convention.superseded.get(dotted)
        return (
            dotted in self._assigned
            or bool(successor and value_at(siblings, parse_path(successor)))
            or any(value_at(siblings, parse_path(at)) not in conditions[at] for at in conditions)
        )

    def _matters(self, dotted: str, field: Field, value: Any) -> bool:
        schema, is_computed = self._schema, dotted in self._schema.computed
        if value == self._defaults.get(dotted):
            return False
        pattern = self._convention.default_patterns.get(dotted) or _PATTERNS.get(dotted)
        if pattern and is_computed and isinstance(value, str) and re.fullmatch(pattern, value):
            return False
        if dotted in schema.defaults:
            return bool(value) or dotted not in schema.never_zero
        if dotted in self._kept:
            return value not in ("", [], {})
        if is_computed and dotted in self._deprecated:
            return False
        if field.block and not isinstance(value, str):
            # Any other block says something by being there, as `allow {}` does in a web ACL.
            is_optional = is_computed or dotted in self._convention.optional_blocks
            return value != [] and not (is_optional and self._says_nothing(dotted, value))
        if dotted.endswith("definedTags") and isinstance(value, dict):
            # With a tag of the team's own, leaving out the tenancy's would remove them.
            return not all(key.lower().startswith(_DEFAULT_TAG_NAMESPACE) for key in value)
        if value is False:
            # Only a row of the written table knows that the cloud's own default is off.
            is_off = bool(self._convention.types) if is_computed else dotted in schema.off
            return self._defaults.get(dotted) is True or not is_off
        if dotted == "name" and not is_computed:
            return True  # Pulumi would choose one.
        return bool(value) or (schema.framework and not is_computed)

    def _says_nothing(self, dotted: str, value: Any) -> bool:
        """Whether a pruned value holds only zeros, none of which overrides a default."""
        if isinstance(value, dict):
            return all(self._says_nothing(f"{dotted}.{key}", value[key]) for key in value)
        if isinstance(value, list):
            return all(self._says_nothing(dotted, member) for member in value)
        return not (value or self._defaults.get(dotted) or dotted in self._kept)

    def _losers(self, present: set[str]) -> set[str]:
        """The inputs of one block that the provider would refuse beside the others."""
        pairs = [set(pair) for pair in self._schema.conflicts if present.issuperset(pair)]
        chosen: set[str] = set()
        for dotted in sorted(present, key=self._rank):
            if not any({dotted, rival} in pairs for rival in chosen):
                chosen.add(dotted)
        needs = self._schema.needs
        return present - {dotted for dotted in chosen if chosen.issuperset(needs.get(dotted, ()))}

    def _rank(self, dotted: str) -> tuple[bool | str, ...]:
        """An input that is not computed was the team's choice, and so was a name's prefix."""
        return (
            dotted not in self._chosen,
            dotted not in self._kept,
            dotted in self._schema.computed,
            dotted in self._schema.deprecated,
            not dotted.endswith("Prefix"),
            dotted,
        )
