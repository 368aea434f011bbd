"""Imports with `pulumi import --file` and a refresh, which only read the cloud."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from moorings import lifecycle
from moorings.exits import CouldNotRun
from moorings.lifecycle.tables import Holder
from moorings_cli.migrate import pulumi_state
from moorings_cli.migrate.progress import say
from moorings_cli.migrate.recognised import Component, Import
from moorings_cli.migrate.terraform_state import TerraformResource
from moorings_cli.shared.engine import Engine

_BATCH = 50
_IDENTIFYING_TYPES = (lifecycle.EBS_VOLUME, lifecycle.SCALING_GROUP, lifecycle.OKE_CLUSTER)


def import_all(engine: Engine, imports: Mapping[TerraformResource, Import]) -> None:
    """Skips resources that the stack already has, so an interrupted run can be repeated."""
    prefix = pulumi_state.urn_prefix(engine)
    stored = {resource["urn"]: resource for resource in engine.stored_resources()}
    waiting = []
    for child in imports.values():
        found = stored.get(child.urn(prefix))
        if found is None:
            waiting.append(child)
        elif child.type in _IDENTIFYING_TYPES and found.get("id") != child.id:
            raise CouldNotRun(
                f"The stack already has {child.name}, and it is not {child.id}. "
                "Migrate into a new stack."
            )

    done = len(imports) - len(waiting)
    not_hosts = [
        child
        for child in waiting
        if not (pulumi_state.boot_keys(child.type) or child.known_outputs)
    ]
    # Resources that hold data are imported with `protect` already set.
    for protect in (True, False):
        group = (child for child in not_hosts if _is_protected(child) == protect)
        while batch := list(islice(group, _BATCH)):
            _report(done + 1, done + len(batch), len(imports))
            _import(engine, _import_file(batch, prefix, set(stored)), protect)
            stored = {resource["urn"]: resource for resource in engine.stored_resources()}
            done += len(batch)
    if done < len(imports):
        _report(done + 1, len(imports), len(imports))
    pulumi_state.complete(engine, prefix, imports)


def _report(first: int, last: int, total: int) -> None:
    say(f"Importing {first} to {last} of {total}...")


def _is_protected(child: Import) -> bool:
    return any(row.protect for row in Holder.about(child.type))


def _import_file(batch: Sequence[Import], prefix: str, stored: set[str]) -> dict[str, Any]:
    existing: dict[str, str] = {}
    components: dict[str, dict[str, Any]] = {}

    def alias(component: Component) -> str:
        key, urn = f"parent-{component.name}", component.urn(prefix)
        if urn in stored:
            existing[key] = urn
        else:
            parent = {"parent": alias(component.parent)} if component.parent else {}
            components[key] = {
                "type": component.type,
                "name": key,
                "logicalName": component.name,
                "component": True,
                **parent,
            }
        return key

    children = [
        {
            "type": child.type,
            "name": f"child-{number}",  # Logical names repeat across types, and these may not.
            "logicalName": child.name,
            "id": child.id,
            "parent": alias(child.parent),
            "properties": child.only,
        }
        for number, child in enumerate(batch)
    ]
    return {"nameTable": existing, "resources": [*components.values(), *children]}


def _import(engine: Engine, content: dict[str, Any], protect: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "import.json")
        file.write_text(json.dumps(content))
        options = ("--yes", "--skip-preview", "--generate-code=false")
        engine.run("import", "--file", file, *options, f"--protect={str(protect).lower()}")
