"""One resource type's life, in Pulumi's values on one side and Terraform's calls on the other."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from moorings import properties
from moorings.properties import PropertyPath
from moorings_sandbox.adapter import inputs, planning, values
from moorings_sandbox.adapter.catalogue import Binding
from moorings_sandbox.adapter.plugin import TerraformPlugin, errors, pack, unpack

Properties = dict[str, Any]

_PRIVATE = "__meta"


@dataclass(frozen=True)
class Plan:
    prior: Any
    config: Any
    planned: Any
    private: bytes
    replacing: list[PropertyPath]


class Resource:
    def __init__(self, plugin: TerraformPlugin, binding: Binding) -> None:
        self._plugin = plugin
        self._type_name = binding.type_name
        self.shape = binding.shape

    def problems(self, news: Properties) -> list[str]:
        config = pack(values.to_terraform(news, self.shape))
        return errors(
            self._plugin.ask("ValidateResourceTypeConfig", type_name=self._type_name, config=config)
        )

    def plan(self, state: Properties | None, news: Properties, timeout: float = 0) -> Plan:
        prior = values.to_terraform(state, self.shape)
        config = values.to_terraform(news, self.shape)
        if timeout:
            self._set_timeout(config, "create" if state is None else "update", timeout)
        response = self._plugin.call(
            "PlanResourceChange",
            type_name=self._type_name,
            prior_state=pack(prior),
            proposed_new_state=pack(planning.proposed(prior, config, self.shape)),
            config=pack(config),
            prior_private=_private(state),
        )
        replacing = [planning.pulumi_path(path, self.shape) for path in response.requires_replace]
        return Plan(
            prior, config, unpack(response.planned_state), response.planned_private, replacing
        )

    def ignoring(self, plan: Plan, state: Properties, paths: Sequence[str]) -> Plan:
        """As the official plugins do, after planning: what the provider derived still changes."""
        if not paths:
            return plan
        planned = values.to_pulumi(plan.planned, self.shape)
        kept = inputs.ignoring(planned, state, paths)
        converted = values.to_terraform(kept, self.shape)
        restored = {
            field.name: converted[field.name]
            for field in self.shape.fields
            if kept.get(field.key) != planned.get(field.key)
        }
        return replace(plan, planned=plan.planned | restored)

    def plan_deletion(self, state: Properties) -> Plan:
        return Plan(values.to_terraform(state, self.shape), None, None, _private(state), [])

    def diff(self, plan: Plan) -> dict[PropertyPath, str]:
        """Each changed path with its kind, such as UPDATE or UPDATE_REPLACE."""
        found = dict(planning.changes(plan.prior, plan.planned, self.shape))
        declared = values.to_pulumi(plan.config, self.shape)
        planned = values.to_pulumi(plan.planned, self.shape)
        # A value that nobody sets, and that merely turns unknown, is an effect and not a cause.
        causes = {
            path: kind
            for path, kind in found.items()
            if properties.value_at(declared, path) is not None
            or not properties.is_unknown(properties.value_at(planned, path))
        }
        # Providers always list the id, and Terraform skips any listed path that did not change.
        replacing = [path for path in plan.replacing if path != ("id",)]
        return {
            path: f"{kind}_REPLACE"
            if any(properties.overlap(path, each) for each in replacing)
            else kind
            for path, kind in (causes or found).items()
        }

    def apply(self, plan: Plan) -> tuple[Properties | None, list[str]]:
        """The new state and any errors. A failure halfway gives both."""
        response = self._plugin.ask(
            "ApplyResourceChange",
            type_name=self._type_name,
            prior_state=pack(plan.prior),
            planned_state=pack(plan.planned),
            config=pack(plan.config),
            planned_private=plan.private,
        )
        return self._state(response.new_state, response.private), errors(response)

    def read(self, state: Properties) -> Properties | None:
        return self._read(pack(values.to_terraform(state, self.shape)), _private(state))

    def find(self, import_id: str) -> Properties | None:
        response = self._plugin.call("ImportResourceState", type_name=self._type_name, id=import_id)
        found = next(r for r in response.imported_resources if r.type_name == self._type_name)
        return self._read(found.state, found.private)

    def _read(self, current: Any, private: bytes) -> Properties | None:
        response = self._plugin.call(
            "ReadResource", type_name=self._type_name, current_state=current, private=private
        )
        return self._state(response.new_state, response.private)

    def _state(self, packed: Any, private: bytes) -> Properties | None:
        state: Properties | None = values.to_pulumi(unpack(packed), self.shape)
        if state is not None and private:
            state[_PRIVATE] = base64.b64encode(private).decode()
        return state

    def _set_timeout(self, config: Any, operation: str, seconds: float) -> None:
        for field in self.shape.fields:
            operations = [each.name for each in field.shape.fields]
            if field.name == "timeouts" and field.key is None and operation in operations:
                config["timeouts"] = {**dict.fromkeys(operations), operation: f"{seconds:.0f}s"}


def _private(state: Properties | None) -> bytes:
    return base64.b64decode((state or {}).get(_PRIVATE, ""))
