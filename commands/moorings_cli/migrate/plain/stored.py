"""Translates Terraform's state to Pulumi's, and has the providers read the cloud's values.

`pulumi import` would need a special id for many types, cannot import some at all, and loses what
the cloud does not return, such as a password or `force_destroy`.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from uuid import uuid4

from moorings import lifecycle
from moorings.exits import CouldNotRun
from moorings.lifecycle.properties import (
    PropertyPath,
    is_secret,
    parse_path,
    plain_secret,
    texts_in,
)
from moorings_cli.migrate import throwaway
from moorings_cli.migrate.plain.providers import region_of
from moorings_cli.migrate.plain.schemas import sensitive_paths
from moorings_cli.migrate.plain.sdk import ResourceClass
from moorings_cli.migrate.plain.secrets import texts_at
from moorings_cli.migrate.plain.selection import PlainResource
from moorings_cli.migrate.pulumi_state import edited_state, refresh, root_of, urn_prefix
from moorings_cli.migrate.terraform_state import TerraformResource
from moorings_cli.shared.engine import Engine
from moorings_gate.terraform_reader.names import names_of

_READS_AT_ONCE = 32

Entry = dict[str, Any]
"""A resource in a Pulumi state."""


class Reading(NamedTuple):
    """A resource as a refresh finds it."""

    outputs: dict[str, Any]
    marked: Mapping[str, set[str]]
    """By output, the texts that Terraform or the provider calls sensitive."""


def translated(resource: TerraformResource, kind: ResourceClass) -> dict[str, Any]:
    """Its attributes as Pulumi's outputs."""
    names = names_of(resource.type)
    attributes = {"region": region_of(resource)} if kind.package == "aws" else {}
    outputs = kind.outputs.known_part(
        names.renamed({**attributes, **resource.attributes}, empty_lists=True)
    )
    return outputs | ({"id": resource.id} if resource.id else {})


def read_cloud(
    real: Engine, resources: Sequence[PlainResource], config: Mapping[str, Any]
) -> dict[PlainResource, Reading]:
    """The real stack sees nothing of this, since only the answers show which values are secret."""
    entries: dict[PlainResource, Entry] = {}
    for resource in resources:
        outputs = translated(resource.terraform, resource.kind)
        entries[resource] = {
            "id": resource.terraform.id or resource.terraform["arn"] or "missing ID",
            "outputs": _meta(resource.terraform)
            | {
                key: plain_secret(value) if _may_be_secret(resource, key) else value
                for key, value in outputs.items()
            },
        }
    with throwaway.empty_stack(real) as engine:
        store(engine, entries, config)
        refresh(engine, f"--parallel={_READS_AT_ONCE}")
        exported = json.loads(engine.run("stack", "export", "--show-secrets"))
    found = {entry["urn"]: entry for entry in exported["deployment"]["resources"]}
    prefix = urn_prefix(real)
    gone = [
        resource.terraform.address for resource in resources if resource.urn(prefix) not in found
    ]
    if gone:
        raise CouldNotRun(
            f"The cloud has no {', '.join(gone)}. Check your credentials. If they are right, run "
            "`terraform apply`, and pull the state again."
        )
    return {resource: reading_of(resource, found[resource.urn(prefix)]) for resource in resources}


def reading_of(resource: PlainResource, entry: Entry) -> Reading:
    outputs, marked = {}, {}
    for key, value in entry["outputs"].items():
        secrets: list[str] = []
        outputs[key] = _in_clear(value, secrets)
        # The engine hands back our own marks too, which were only a precaution.
        marked[key] = set(() if _may_be_secret(resource, key) else secrets)
    for path in _sensitive(resource):
        marked.setdefault(str(path[0]), set()).update(texts_at(outputs, [path]))
    return Reading(outputs | {"id": entry["id"]}, marked)


@cache
def _sensitive(resource: PlainResource) -> list[PropertyPath]:
    names = names_of(resource.terraform.type)
    marked = filter(None, map(names.path, resource.terraform.sensitive))
    return [*marked, *sensitive_paths(resource.terraform.type)]


def _may_be_secret(resource: PlainResource, key: str) -> bool:
    boot_data = map(parse_path, lifecycle.of(resource.kind.token).user_data)
    return any(path[0] == key for path in (*_sensitive(resource), *boot_data))


def store(
    engine: Engine, entries: Mapping[PlainResource, Entry], config: Mapping[str, Any]
) -> None:
    """Adds those that the stack lacks, with their providers, in one write."""
    prefix = urn_prefix(engine)
    with edited_state(engine) as stored:
        by_urn = {entry["urn"]: entry for entry in stored}
        root = root_of(prefix, stored)
        references = {}
        for provider in dict.fromkeys(resource.provider for resource in entries):
            kind = f"pulumi:providers:{provider.package}"
            urn = f"{prefix}{kind}::{provider.logical_name}"
            if urn not in by_urn:
                inputs = provider.stored_inputs(config)
                by_urn[urn] = {"urn": urn, "custom": True, "type": kind, "id": str(uuid4())}
                by_urn[urn] |= {"inputs": inputs, "outputs": inputs}
                stored.append(by_urn[urn] | ({"parent": root} if provider.name else {}))
            references[provider] = f"{urn}::{by_urn[urn]['id']}"
        stored += [
            {"urn": resource.urn(prefix), "custom": True, "type": resource.kind.token}
            | {"parent": root, "provider": references[resource.provider], **entry}
            for resource, entry in entries.items()
            if resource.urn(prefix) not in by_urn
        ]


def _in_clear(value: Any, secrets: list[str]) -> Any:
    """A value from an export that shows secrets. Their texts are added to `secrets`."""
    if is_secret(value):
        revealed = _in_clear(json.loads(value["plaintext"]), secrets)
        secrets += texts_in(revealed)
        return revealed
    if isinstance(value, dict):
        return {key: _in_clear(member, secrets) for key, member in value.items()}
    return [_in_clear(member, secrets) for member in value] if isinstance(value, list) else value


def _meta(resource: TerraformResource) -> dict[str, str]:
    """Where Pulumi's bridge keeps the version from which the provider upgrades a state."""
    version = {"schema_version": str(resource.schema_version)}
    return {"__meta": json.dumps(version)} if resource.schema_version else {}
