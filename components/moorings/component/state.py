"""What the last update left in the stack's state, which the engine does not show to programs."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Mapping, Sequence
from contextvars import copy_context
from typing import Any

import pulumi

from moorings.arguments.outputs import known
from moorings.component.lookups import is_mocked, once_per_run
from moorings.component.running_cli import running_cli
from moorings.component.stored import Deployed, StoredResource
from moorings.lifecycle.properties import value_at


class _State:
    """Indexed once, since each guard of each component asks for its part."""

    def __init__(self, resources: Sequence[StoredResource]) -> None:
        self.resources = resources
        self.by_type: dict[str, dict[str, StoredResource]] = defaultdict(dict)
        self._by_parent: dict[str, list[StoredResource]] = defaultdict(list)
        for each in resources:
            self.by_type[each["type"]].setdefault(each["urn"].split("::", 3)[-1], each)
            self._by_parent[each.get("parent", "")].append(each)

    def below(self, component: StoredResource) -> list[StoredResource]:
        resources = list(self._by_parent[component["urn"]])
        for each in resources:
            resources += self._by_parent[each["urn"]]
        return resources


async def deployed(component_type: str, name: str, formerly: Sequence[str] = ()) -> Deployed:
    state = await read_state()
    for each in (name, *formerly):
        if component := state.by_type[component_type].get(each):
            return Deployed(each, component.get("outputs") or {}, state.below(component))
    return Deployed(name)


async def deployed_names(component_type: str) -> list[str]:
    return list((await read_state()).by_type[component_type])


async def default_provider(package: str) -> Mapping[str, Any]:
    """Its stored settings, if any resource uses it."""
    state = await read_state()
    used = {each.get("provider", "").rpartition("::")[0] for each in state.resources}
    for name, provider in state.by_type[f"pulumi:providers:{package}"].items():
        if name.startswith("default") and provider["urn"] in used:
            return provider.get("inputs") or {}
    return {}


def read_state() -> Awaitable[_State]:
    """The reading starts at once, in a thread."""
    loop = asyncio.get_event_loop()
    return once_per_run("state", lambda: loop.run_in_executor(None, copy_context().run, _export))


def _export() -> _State:
    if is_mocked():  # A unit test has no stack.
        return _State([])
    exported = running_cli().run("stack", "export", "--stack", qualified_stack())
    resources = value_at(json.loads(exported), ("deployment", "resources")) or []
    return _State([each for each in resources if not each.get("delete")])


def qualified_stack() -> str:
    return f"{pulumi.get_organization()}/{pulumi.get_project()}/{pulumi.get_stack()}"


def owner_of(name: str) -> str:
    return f"{pulumi.get_project()}/{pulumi.get_stack()}/{name}"


def former_names(opts: pulumi.ResourceOptions | None) -> list[str]:
    """The names that a component's aliases give it."""
    aliases = (known(each) for each in (opts and opts.aliases) or [])
    names = (each.name if isinstance(each, pulumi.Alias) else each for each in aliases)
    return [each.rpartition("::")[2] for each in names if isinstance(each, str)]
