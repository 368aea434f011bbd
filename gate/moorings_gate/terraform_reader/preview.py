"""Reads a plan and its configuration into what the gate judges."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moorings.lifecycle.urns import TERRAFORM
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.preview import Preview
from moorings_gate.terraform_reader.changes import Entry, Resource
from moorings_gate.terraform_reader.configuration import Address, Module, data_folder
from moorings_gate.terraform_reader.document import Document, partial, plan_in
from moorings_gate.terraform_reader.pack import NOT_FOR_TERRAFORM, READ_LIFECYCLE, pack_findings
from moorings_gate.terraform_reader.references import References
from moorings_gate.terraform_reader.source import TerraformSource
from moorings_policy.model import Declaration

_READS_PROVISIONERS = "destroy-hook-does-not-fire"


@dataclass(frozen=True)
class TerraformPlan:
    file: Path
    root: Path
    """The root module's folder."""
    stack: str | None = None
    """The name that approvals give this state. By default, its workspace."""

    def read(self, disabled: Collection[str] = ()) -> tuple[Preview, TerraformSource]:
        with plan_in(self.file, self.root) as document:
            root = Module.root(document, self.root)
            resources = _resources(document, root, self._stack_urn())
            changes, declarations = _read_all(document, root, resources)
        plan = Plan(
            {change.urn: change for change in changes if not change.is_leftover},
            [change for change in changes if change.is_leftover],
        )
        unread = [resource for resource in resources if resource.lacks_its_file]
        latent = {
            resource.urn
            for resource in resources
            if resource.operation == "same" or root.along(resource.address)[-1].is_downloaded
        }
        without_files = {resource.urn for resource in unread}
        preview = Preview(
            plan,
            list(pack_findings(declarations, disabled, without_files, latent)),
            errors=[],
            inapplicable=NOT_FOR_TERRAFORM,
            not_checked=self._not_checked(unread),
        )
        return preview, TerraformSource(self.root, root, resources)

    def _stack_urn(self) -> str:
        """Its project is the root's place in the repository, which is the same in any checkout."""
        root = self.root.resolve()
        top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
        project = ".".join(root.relative_to(top or root.parent).parts) or "root"
        names = (name.replace(":", "-") for name in (self.stack or self._workspace(), project))
        return f"{TERRAFORM}{'::'.join(names)}"

    def _workspace(self) -> str:
        selected = ""
        with suppress(OSError, ValueError):
            selected = (data_folder(self.root) / "environment").read_text(encoding="utf-8").strip()
        return os.getenv("TF_WORKSPACE") or selected or "default"

    def _not_checked(self, unread: Sequence[Resource]) -> dict[str, str]:
        if not unread:
            return {}
        others = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
        reason = (
            f"not checked for {unread[0].name}{others}, since no readable file under "
            f"{self.root.resolve().name} declares {'them' if others else 'it'}. Give the root "
            "module as --cwd, after `init`."
        )
        return dict.fromkeys([_READS_PROVISIONERS, *sorted(READ_LIFECYCLE)], reason)


def _resources(document: Document, root: Module, stack_urn: str) -> list[Resource]:
    drift = {
        _address_of(entry): entry
        for entry in document.get("resource_drift") or ()
        if not entry.get("deposed")
    }
    return [
        Resource(entry, _drift_of(entry, drift), root, stack_urn)
        for entry in document.get("resource_changes") or ()
        # Of lookups and ephemeral resources, only a deferred read has any effect.
        if entry.get("mode", "managed") == "managed" or entry["change"]["actions"] == ["read"]
    ]


def _address_of(entry: Entry) -> str:
    """Terraform 1.0.0 gives only the parts of a drifted resource's address."""
    key = f"[{json.dumps(entry['index'])}]" if "index" in entry else ""
    parts = (entry.get("module_address"), entry.get("type"), entry.get("name"))
    return entry.get("address") or ".".join(filter(None, parts)) + key


def _drift_of(entry: Entry, drift: Mapping[str, Entry]) -> Entry | None:
    if entry.get("deposed"):
        return None
    return drift.get(entry["address"]) or drift.get(entry.get("previous_address", ""))


def _read_all(
    document: Document, root: Module, resources: Sequence[Resource]
) -> tuple[list[PlannedChange], list[Declaration]]:
    state = ((document.get("prior_state") or {}).get("values") or {}).get("root_module") or {}
    stored = {entry["address"]: entry.get("depends_on") or () for entry in _managed(state)}
    _require_all_planned(document, stored)
    instances = (resource.instance for resource in resources if not resource.is_deleted)
    references = References(root, document.get("variables") or {}, instances)
    pairs = [
        # Only the rules on deletes read what the state says a resource depends on.
        resource.read(references, stored.get(resource.name, ()) if resource.is_deleted else ())
        for resource in resources
    ]
    declarations = [declaration for _, declaration in pairs if declaration]
    return [change for change, _ in pairs], [*declarations, *_providers(document)]


def _managed(module: Mapping[str, Any]) -> Iterator[Entry]:
    yield from (entry for entry in module.get("resources") or () if entry["mode"] == "managed")
    for child in module.get("child_modules") or ():
        yield from _managed(child)


def _require_all_planned(document: Document, stored: Iterable[str]) -> None:
    """OpenTofu does not mark a targeted plan. It only leaves out the other resources' steps."""
    entries = document.get("resource_changes") or ()
    given = (entry.get(key) for entry in entries for key in ("address", "previous_address"))
    planned = {Address.parse(address).without_keys for address in given if address}
    # Before format 1.0, a state's addresses could lack their module.
    if planned and not str(document.get("format_version")).startswith("0."):
        for address in stored:
            if Address.parse(address).without_keys not in planned:
                raise partial(f"it has no step for {address}, which is in the state")


def _providers(document: Document) -> Iterator[Declaration]:
    """The pack reads one setting of a provider: whether it ignores some tags."""
    for key, provider in (
        (document.get("configuration") or {}).get("provider_config") or {}
    ).items():
        if "ignore_tags" in (provider.get("expressions") or {}):
            yield Declaration(urn=key, type="provider", name=key, inputs={"ignoreTags": True})
