"""Plans, applies, reads and imports one resource type: Pulumi's values, Terraform's calls."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from moorings_sandbox.adapter import assets, diff, planning, values
from moorings_sandbox.adapter.catalogue import Binding
from moorings_sandbox.adapter.plugin import TerraformPlugin, errors, pack, unpack
from moorings_sandbox.adapter.shapes import Address, attributes
from moorings_sandbox.adapter.traits import address_of, plan_creation

Properties = dict[str, Any]

META = "__meta"


@dataclass(frozen=True)
class ProviderPlan:
    prior: Any
    config: Any
    planned: Any
    private: bytes
    replacing: list[Address]


class ResourceType:
    def __init__(self, plugin: TerraformPlugin, binding: Binding) -> None:
        self._plugin = plugin
        self._type_name = binding.type_name
        self._framework = binding.framework
        self.shape = binding.shape

    def to_terraform(self, properties: Properties | None) -> Any:
        return values.to_terraform(properties and assets.as_paths(properties), self.shape)

    def problems(self, news: Properties) -> list[str]:
        response = self._plugin.ask(
            "ValidateResourceTypeConfig",
            type_name=self._type_name,
            config=pack(self.to_terraform(news)),
            client_capabilities={"write_only_attributes_allowed": True},
        )
        return errors(response)

    def valid_part(self, inputs: Properties) -> Properties:
        """Imported inputs, less the later of two that conflict and any invalid computed one."""
        keys = {field.name: field.key for field in self.shape.fields if field.key in inputs}
        problems = self.problems(inputs)
        conflicts = [
            (keys[found[1]], keys[found[2]])
            for problem in problems
            if (found := re.search(r'"(\w+)": conflicts with (\w+)$', problem))
            and {found[1], found[2]} <= keys.keys()
        ]
        dropped = sorted(key for key, other in conflicts if key and other and other < key)[:1] or [
            keys[name]
            for name in {problem.partition(":")[0] for problem in problems} & keys.keys()
            if self.shape.field(name).computed
        ]
        kept = {key: value for key, value in inputs.items() if key not in dropped}
        return self.valid_part(kept) if dropped else kept

    def rewritten(self, inputs: Properties) -> set[Address]:
        """Where the provider stores something other than the text given, such as its hash."""
        if self._framework or self.problems(inputs):
            return set()
        config = self.to_terraform(inputs)
        plan = unpack(plan_creation(self._plugin, self._type_name, config).planned_state)
        given, planned = (
            {(at, text) for at, _, text in attributes(side, self.shape) if isinstance(text, str)}
            for side in (config, plan)
        )
        return {at for at, _ in given - planned} & {at for at, _ in planned - given}

    def plan(
        self,
        state: Properties | None,
        news: Properties,
        ignored: Sequence[str] = (),
        timeout: float = 0,
    ) -> ProviderPlan:
        state = values.respelled(state, self.shape)
        if self._framework:
            news = planning.ignoring(news, state, ignored)
        prior, config = self.to_terraform(state), self.to_terraform(news)
        if timeout:
            self._set_timeout(config, "create" if state is None else "update", timeout)
        response = self._plugin.call(
            "PlanResourceChange",
            type_name=self._type_name,
            prior_state=pack(prior),
            proposed_new_state=pack(planning.proposed(prior, config, self.shape)),
            config=pack(config),
            prior_private=self._private(state),
        )
        # Providers list the id whenever they list anything.
        replacing = [at for at in map(address_of, response.requires_replace) if at != ("id",)]
        plan = ProviderPlan(
            prior, config, unpack(response.planned_state), response.planned_private, replacing
        )
        effective = [] if self._framework else planning.effective_ignores(ignored, state, news)
        return self._ignoring(plan, effective) if effective else plan

    def plan_deletion(self, state: Properties) -> ProviderPlan:
        prior = self.to_terraform(values.respelled(state, self.shape))
        return ProviderPlan(prior, None, None, self._private(state), [])

    def changes(self, plan: ProviderPlan, news: Properties) -> list[diff.Difference]:
        prior, planned = (values.to_pulumi(side, self.shape) for side in (plan.prior, plan.planned))
        return diff.changes(prior, planned, news, self.shape)

    def apply(self, plan: ProviderPlan) -> tuple[Properties | None, list[str]]:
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
        current = self.to_terraform(values.respelled(state, self.shape))
        return self._read(pack(current), self._private(state))

    def find(self, import_id: str) -> Properties | None:
        response = self._plugin.call("ImportResourceState", type_name=self._type_name, id=import_id)
        found = [
            imported
            for imported in response.imported_resources
            if imported.type_name == self._type_name
        ]
        return self._read(found[0].state, found[0].private) if found else None

    def _ignoring(self, plan: ProviderPlan, paths: Sequence[str]) -> ProviderPlan:
        """The bridge ignores paths after planning, so values derived from them still change."""
        prior, planned = (values.to_pulumi(side, self.shape) for side in (plan.prior, plan.planned))
        kept = planning.ignoring(planned, prior, paths)
        if diff.normalised(kept, self.shape) == diff.normalised(prior, self.shape):
            return replace(plan, planned=plan.prior)
        converted = values.to_terraform(kept, self.shape)
        restored = {
            field.name: converted[field.name]
            for field in self.shape.fields
            if kept.get(field.key) != planned.get(field.key)
        }
        return replace(plan, planned=plan.planned | restored)

    def _read(self, current: Any, private: bytes) -> Properties | None:
        response = self._plugin.call(
            "ReadResource", type_name=self._type_name, current_state=current, private=private
        )
        return self._state(response.new_state, response.private)

    def _state(self, packed: Any, private: bytes) -> Properties | None:
        state: Properties | None = values.to_pulumi(unpack(packed), self.shape)
        if state is not None and private and self._framework:
            state[META] = json.dumps({"private_state": base64.b64encode(private).decode()})
        elif state is not None and private not in (b"", b"null", b'{"schema_version":"0"}'):
            state[META] = private.decode()
        return state

    def _set_timeout(self, config: Any, operation: str, seconds: float) -> None:
        for field in self.shape.fields:
            operations = [timeout.name for timeout in field.shape.fields]
            if field.name == "timeouts" and field.key is None and operation in operations:
                config["timeouts"] = {**dict.fromkeys(operations), operation: f"{seconds:.0f}s"}

    def _private(self, state: Properties | None) -> bytes:
        meta: str = (state or {}).get(META, "")
        if not meta.startswith("{"):  # As an earlier release stored it.
            return base64.b64decode(meta)
        if self._framework:
            return base64.b64decode(json.loads(meta).get("private_state", ""))
        return meta.encode()
