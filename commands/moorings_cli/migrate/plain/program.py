"""Decides every statement of the generated program, and the state and config that go with it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from moorings.lifecycle import HOSTS
from moorings.lifecycle.properties import plain_secret, texts_in
from moorings_cli.migrate import helpers
from moorings_cli.migrate.plain.declaration import Declaration, LiveResource
from moorings_cli.migrate.plain.declaring import declare
from moorings_cli.migrate.plain.expressions import (
    SECRET,
    SECRET_OBJECT,
    Assets,
    Expressions,
    as_document,
)
from moorings_cli.migrate.plain.naming import module_words, type_words
from moorings_cli.migrate.plain.ordering import Ordering
from moorings_cli.migrate.plain.python import Attribute, Call, Name, nodes_in
from moorings_cli.migrate.plain.references import References, Target
from moorings_cli.migrate.plain.secrets import Secrets, marked_in
from moorings_cli.migrate.plain.selection import PlainResource, Selection, class_of
from moorings_cli.migrate.plain.stored import Entry, Reading, translated
from moorings_cli.migrate.terraform_state import Output

_COMPONENTS_OUTPUTS = ("network", "gitlab", "runners", "oke")


@dataclass(eq=False)
class Statement:
    """One resource's constructor call."""

    resource: PlainResource
    target: Target
    declaration: Declaration
    inputs: dict[str, Any]
    """Each input's expression, by Pulumi's key."""
    depends_on: Sequence[Target] = field(default_factory=list)

    @property
    def uses(self) -> list[Target]:
        return list(dict.fromkeys([*targets_in(self.inputs), *self.depends_on]))


class Program:
    def __init__(self, selection: Selection, readings: Mapping[PlainResource, Reading]) -> None:
        self.selection = selection
        self.assets = Assets()
        self._readings = readings
        self._secrets = Secrets(selection.state)
        self._keep_generated_values()

        adopted = [
            # A host's own attribute is preferred, since a cutover removes its old interface.
            Target(resource, kind, translated(resource, kind), -2 if kind.token in HOSTS else -1)
            for resource in selection.adopted
            if (kind := class_of(resource))
        ]
        targets = {
            resource: Target(resource.terraform, resource.kind, reading.outputs, position)
            for position, (resource, reading) in enumerate(readings.items())
        }
        self._references = References([*adopted, *targets.values()])
        self._order = Ordering([*adopted, *targets.values()])
        declarations = declare(list(map(_live, targets.values())), list(map(_live, adopted)))
        self.statements = [
            self._statement(resource, target, declaration)
            for (resource, target), declaration in zip(targets.items(), declarations, strict=True)
        ]
        taken = _COMPONENTS_OUTPUTS if selection.adopted else ()
        self.outputs = {
            f"terraform_{name}" if name in taken else name: self._output(name, output)
            for name, output in selection.state.outputs.items()
        }
        self._secrets.trace(self.assets.secrets.values())

    def entries(self, prefix: str) -> dict[PlainResource, Entry]:
        """The state that an update of this program would have stored."""
        urns = {
            statement.target.terraform: statement.resource.urn(prefix)
            for statement in self.statements
        }
        urns |= {resource: child.urn(prefix) for resource, child in self.selection.adopted.items()}
        entries = {}
        for statement in self.statements:
            declaration, reading = statement.declaration, self._readings[statement.resource]
            inputs = {key: _as_declared(key, value) for key, value in declaration.inputs.items()}
            entries[statement.resource] = {
                "id": reading.outputs["id"],
                "inputs": self._encrypted(statement, inputs | declaration.ignored_inputs),
                "outputs": self._encrypted(statement, reading.outputs | declaration.provider_only),
                "protect": declaration.protect,
                "dependencies": [urns[target.terraform] for target in statement.uses],
                "propertyDependencies": {
                    key: [urns[target.terraform] for target in targets_in(expression)]
                    for key, expression in statement.inputs.items()
                },
            }
        return entries

    def updates(self, prefix: str) -> dict[str, Mapping[str, str]]:
        """By URN, each input that the first update will change in the cloud, with the reason."""
        return {
            statement.resource.urn(prefix): statement.declaration.updates
            for statement in self.statements
        }

    def _keep_generated_values(self) -> None:
        for helper in filter(helpers.is_helper, self.selection.state.managed):
            own = self.selection.own_words(helper)
            name = "_".join([*module_words(helper.module), *own, *type_words(helper)[1:]])
            attributes = [] if helper.deposed else list(helpers.generated(helper))
            for attribute in attributes:
                value = helper[attribute]
                key = f"{name}_{attribute}" if len(attributes) > 1 else name
                is_text = isinstance(value, str)
                if is_text and (value in marked_in(helper) or self._secrets.holds_one(value)):
                    self.assets.keep_secret(key, value)
                else:
                    self.assets.keep(key, value)

    def _statement(
        self, resource: PlainResource, target: Target, declaration: Declaration
    ) -> Statement:
        _leave_to_provider(resource, target.outputs, declaration)
        name = "_".join([*module_words(resource.terraform.module), *resource.own_words])
        expressions = self._expressions(
            name or "_".join(type_words(resource.terraform)),
            target,
            self._readings[resource].marked,
        )
        inputs = {
            key: expressions.of(value, (key,), known.block)
            for key, value in declaration.inputs.items()
            if (known := resource.kind.inputs.get(key))
        }
        depends_on = self._order.beyond(target, targets_in(inputs))
        return Statement(resource, target, declaration, inputs, depends_on)

    def _output(self, name: str, output: Output) -> Any:
        marked = {name: set(texts_in(output.value))} if output.sensitive else {}
        if output.sensitive and not isinstance(output.value, str):
            key = self.assets.keep_secret(name, json.dumps(output.value), shared=False)
            return Call(SECRET_OBJECT, [key])
        expression = self._expressions(name, None, marked).of(output.value, (name,))
        if output.sensitive and isinstance(expression, Attribute):
            return Call(Name("pulumi.Output.secret", "pulumi"), [expression])
        return expression

    def _expressions(
        self, name: str, user: Target | None, marked: Mapping[str, Any]
    ) -> Expressions:
        return Expressions(name, user, marked, self._references, self._secrets, self.assets)

    def _encrypted(self, statement: Statement, properties: Mapping[str, Any]) -> dict[str, Any]:
        marked = self._readings[statement.resource].marked

        def encrypted(value: Any, own: set[str]) -> Any:
            if isinstance(value, dict):
                return {key: encrypted(member, own) for key, member in value.items()}
            if isinstance(value, list):
                return [encrypted(member, own) for member in value]
            is_secret = isinstance(value, str) and (value in own or self._secrets.holds_one(value))
            return plain_secret(value) if is_secret else value

        stored = {}
        for key, value in properties.items():
            own = {self.assets.secrets[name] for name in _secret_keys(statement.inputs.get(key))}
            # A JSON document is one secret if any part of it is.
            whole = {value} if own and isinstance(value, str) else set()
            stored[key] = encrypted(value, own | whole | marked.get(key, set()))
        return stored


def targets_in(expression: Any) -> list[Target]:
    found = (node.resource for node in nodes_in(expression) if isinstance(node, Attribute))
    return list(dict.fromkeys(found))


def _secret_keys(expression: Any) -> Iterator[str]:
    calls = (node for node in nodes_in(expression) if isinstance(node, Call))
    return (call.arguments[0] for call in calls if call.function is SECRET)


def _live(target: Target) -> LiveResource:
    resource = target.terraform
    return LiveResource(resource.type, target.kind, target.outputs, resource.create_before_destroy)


def _leave_to_provider(
    resource: PlainResource, live: Mapping[str, Any], declaration: Declaration
) -> None:
    """Takes out the provider's region and default tags. Every other tag is declared."""
    inputs, provider = declaration.inputs, resource.provider
    if resource.kind.package == "aws" and inputs.get("region") == provider.settings.get("region"):
        inputs.pop("region", None)
    if isinstance(live.get("tagsAll"), dict):
        inputs.pop("tags", None)
        tags = live["tagsAll"].items() - provider.default_tags.items()
        inputs["tags"] = dict(sorted(tags))
    for key in ("tags", "freeformTags"):
        if inputs.get(key) == {}:
            del inputs[key]


def _as_declared(key: str, value: Any) -> Any:
    document = isinstance(value, str) and as_document(key, value)
    return json.dumps(document) if document else value
