"""The edits to the Pulumi state that `pulumi import` cannot make."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from moorings import lifecycle
from moorings.exits import CouldNotRun
from moorings.lifecycle.properties import parse_path, plain_secret
from moorings_cli.migrate.recognised import Component, Import
from moorings_cli.migrate.terraform_state import TerraformResource
from moorings_cli.shared.engine import Engine
from moorings_gate.terraform_reader.names import names_of

Stored = dict[str, dict[str, Any]]


def has_stack(engine: Engine) -> bool:
    return "no stack named" not in engine.attempt("stack", "export").stderr


def urn_prefix(engine: Engine) -> str:
    return f"urn:pulumi:{engine.stack_name}::{engine.project().name}::"


@contextmanager
def edited_state(engine: Engine) -> Iterator[list[dict[str, Any]]]:
    """The stack's resources. If the list has changed when the block ends, it is stored."""
    document = json.loads(engine.run("stack", "export"))
    if document["deployment"] is None:
        # An older CLI gives a new stack no secrets provider in its state until its first operation.
        refresh(engine)
        document = json.loads(engine.run("stack", "export"))
    before = document["deployment"].get("resources") or []
    resources = document["deployment"]["resources"] = list(before)
    yield resources
    if resources != before:
        engine.run("stack", "import", given=json.dumps(document))


def refresh(engine: Engine, *options: str) -> None:
    """For resources with no inputs yet, which the engine must not ask a provider to plan with."""
    no_plan = {"PULUMI_ENABLE_LEGACY_REFRESH_DIFF": "true"}
    engine.run("refresh", "--yes", "--skip-preview", *options, variables=no_plan)


def root_of(prefix: str, resources: list[dict[str, Any]]) -> str:
    """The URN of the stack's own resource, which is added if no update has stored it yet."""
    stack, project = prefix.removeprefix("urn:pulumi:").split("::")[:2]
    urn = f"{prefix}pulumi:pulumi:Stack::{project}-{stack}"
    if not any(resource["urn"] == urn for resource in resources):
        resources.insert(0, {"urn": urn, "custom": False, "type": "pulumi:pulumi:Stack"})
    return urn


def boot_keys(kind: str) -> set[str]:
    return {str(parse_path(path)[0]) for path in lifecycle.of(kind).user_data}


def complete(engine: Engine, prefix: str, imports: Mapping[TerraformResource, Import]) -> None:
    """Add the hosts to the state, and drop the imported inputs that must not be stored.

    An import would write boot data, and any secret in it, to the backend in clear. So a host enters
    the state as an id whose boot data is marked secret, and a refresh then reads it.
    """
    with edited_state(engine) as resources:
        # A replaced resource that awaits deletion shares its URN with the live one.
        stored = {
            f"{at}" if resource.get("delete") else resource["urn"]: resource
            for at, resource in enumerate(resources)
        }
        for resource, child in imports.items():
            urn = child.urn(prefix)
            if urn not in stored:
                _add_host(stored, prefix, child)
                continue
            if not boot_keys(child.type):
                stored[urn] = _with_unread_flags(stored[urn], resource)
            if child.only:
                # From CLI 3.174, an import stores every input whatever it is asked for.
                inputs = stored[urn].get("inputs", {})
                kept = {key: inputs[key] for key in inputs if key in (*child.only, "__defaults")}
                stored[urn] = stored[urn] | {"inputs": kept}
        resources[:] = stored.values()

    unread_hosts = [
        child
        for child in imports.values()
        if boot_keys(child.type) >= stored[child.urn(prefix)].get("outputs", {}).keys()
    ]
    if unread_hosts:
        _read(engine, {host.urn(prefix): host for host in unread_hosts})


def _with_unread_flags(stored: dict[str, Any], resource: TerraformResource) -> dict[str, Any]:
    """An import leaves out the flags that the cloud does not report. An update would send them."""
    outputs = stored.get("outputs", {})
    flags = names_of(resource.type).renamed(resource.attributes)
    unread = {key: False for key in outputs if outputs[key] is None and flags.get(key) is False}
    return stored | {"outputs": outputs | unread} if unread else stored


def _add_host(stored: Stored, prefix: str, host: Import) -> None:
    package = host.type.partition(":")[0]
    sibling = next(
        resource for resource in stored.values() if resource["type"].startswith(f"{package}:")
    )
    parent = _component(stored, prefix, host.parent)
    empty: Any = "" if host.type in lifecycle.EC2_HOSTS else {}
    stored[host.urn(prefix)] = {
        "urn": host.urn(prefix),
        "custom": True,
        "type": host.type,
        "id": host.id,
        "parent": parent,
        "provider": sibling["provider"],
        "inputs": dict(host.ignored_inputs),
        "outputs": {key: plain_secret(empty) for key in sorted(boot_keys(host.type))}
        | dict(host.known_outputs),
    }


def _component(stored: Stored, prefix: str, component: Component | None) -> str:
    if component is None:
        return next(
            urn for urn, resource in stored.items() if resource["type"] == "pulumi:pulumi:Stack"
        )
    urn, parent = component.urn(prefix), _component(stored, prefix, component.parent)
    stored.setdefault(urn, {"urn": urn, "custom": False, "type": component.type, "parent": parent})
    return urn


def _read(engine: Engine, hosts: dict[str, Import]) -> None:
    refresh(engine, *(f"--target={urn}" for urn in hosts))
    found = {resource["urn"] for resource in engine.stored_resources()}
    if gone := [host.id for urn, host in hosts.items() if urn not in found]:
        raise CouldNotRun(
            f"The cloud has no {', '.join(gone)}. Run `terraform refresh`, and try again."
        )
