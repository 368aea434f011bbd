"""A GitLab server, runner fleet or OKE cluster in Terraform's state: its imports and settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from moorings.lifecycle.children import Child
from moorings.lifecycle.properties import TAG_MAPS, PropertyPath, format_path
from moorings_cli.migrate.terraform_state import TerraformResource

UNSET = ""
"""As a pin's value: leave the input out."""


@dataclass(frozen=True)
class Component:
    """A Moorings component, as the parent of imported resources."""

    type: str
    name: str
    parent: "Component | None" = None
    pins: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)
    """Input values to keep, by child. Nested components share their parent's."""

    def below(self, child: Child) -> "Component":
        return Component(child.type, child.name(self.name), self, self.pins)

    @property
    def type_chain(self) -> str:
        return f"{self.parent.type_chain}${self.type}" if self.parent else self.type

    def urn(self, prefix: str) -> str:
        return f"{prefix}{self.type_chain}::{self.name}"


@dataclass(frozen=True)
class Import:
    parent: Component
    type: str
    name: str
    id: str
    only: tuple[str, ...] = ()
    """The inputs to store. Empty means all."""
    ignored_inputs: Mapping[str, Any] = field(default_factory=dict)
    """The inputs under `ignore_changes`, which are the only ones stored for a host."""
    known_outputs: Mapping[str, Any] = field(default_factory=dict)
    """What the provider needs in order to read it. With these it enters the state unimported."""

    def urn(self, prefix: str) -> str:
        return f"{prefix}{self.parent.type_chain}${self.type}::{self.name}"


@dataclass
class RecognisedSystem:
    key: str
    """Its top-level key in the stack's settings."""
    title: str
    anchor: TerraformResource
    """The resource by which it was recognised."""
    released_module: tuple[str, ...] = ()
    """Its upstream Terraform module, which can only be released whole."""
    imports: dict[TerraformResource, Import] = field(default_factory=dict)
    references: dict[TerraformResource, str] = field(default_factory=dict)
    """Resources that are used and not adopted, each with its role."""
    remarks: dict[TerraformResource, str] = field(default_factory=dict)
    """Advice on resources that are left unmanaged."""
    blocked: dict[TerraformResource, str] = field(default_factory=dict)
    ceded: dict[TerraformResource, str] = field(default_factory=dict)
    """Resources that name the host, each with the attribute that the component sets from now on."""
    hosts: list[TerraformResource] = field(default_factory=list)
    config: dict[str, Any] = field(default_factory=dict)
    """Stack settings to write. A key with no colon is in the project's namespace."""
    questions: dict[str, str] = field(default_factory=dict)
    """What the state cannot supply, by the setting's path."""
    fleet: str | None = None
    """Its name, if it is one of `runners.fleets`."""

    @property
    def path(self) -> PropertyPath:
        """The path of its settings."""
        return (self.key, "fleets", self.fleet) if self.fleet else (self.key,)

    def adopt(
        self,
        resource: TerraformResource,
        parent: Component,
        child: Child,
        *,
        import_id: str | None = None,
        keep: Iterable[str] = (),
        pin: Mapping[str, Any] | None = None,
        only: tuple[str, ...] = (),
        ignored_inputs: Mapping[str, Any] | None = None,
        known_outputs: Mapping[str, Any] | None = None,
    ) -> None:
        """Import the resource as `child`. Its tags and the attributes in `keep` are pinned."""
        self.imports[resource] = Import(
            parent,
            child.type,
            child.name(parent.name),
            import_id or resource.id,
            only,
            ignored_inputs or {},
            known_outputs or {},
        )
        if only:
            return
        tags = {place: _tags_of(resource, place) for place in TAG_MAPS}
        if empty := [key for found in tags.values() for key, value in found.items() if not value]:
            self.blocked[self.anchor if isinstance(resource, _Part) else resource] = (
                f"The first update would remove the tag {empty[0]}, which has no value. Give it "
                "one, or remove it."
            )
        pins: dict[str, Any] = {}
        for place, found in tags.items():
            pins |= tag_pins((place,), found)
        if pins := pins | pins_of(resource, keep) | dict(pin or {}):
            parent.pins[child.pin_key(parent.name)] = pins

    def refer(self, resource: TerraformResource | None, role: str) -> None:
        if resource is not None:
            self.references[resource] = role

    def other_compartment(self, resource: TerraformResource) -> dict[str, str]:
        """A `compartmentId` setting, if the resource is not in the anchor's compartment."""
        own = resource["compartment_id"]
        return {} if own in (None, self.anchor["compartment_id"]) else {"compartmentId": own}

    def pin_aws_account(self, resource: TerraformResource) -> None:
        _, _, _, region, account, *_ = str(resource["arn"]).split(":")
        self.config |= {"aws:region": region, "aws:allowedAccountIds": [account]}


def imports_of(systems: Iterable[RecognisedSystem]) -> dict[TerraformResource, Import]:
    return {resource: child for system in systems for resource, child in system.imports.items()}


class _Part(TerraformResource):
    """It is not in the state, and so gets no verdict."""


def part_of(
    owner: TerraformResource, kind: str, attributes: Mapping[str, Any]
) -> TerraformResource:
    """Something to import that Terraform keeps inside `owner`, such as an instance's volume."""
    return replace(_Part(**vars(owner)), type=kind, attributes=attributes)


def pins_of(resource: TerraformResource, attributes: Iterable[str]) -> dict[str, Any]:
    return {key: UNSET if resource[key] is None else resource[key] for key in attributes}


def non_empty(values: Mapping[str, Any] | None) -> dict[str, Any]:
    """False and 0 do not count as empty."""
    return {key: value for key, value in (values or {}).items() if value not in (None, "", [], {})}


def tag_pins(path: PropertyPath, tags: Mapping[str, str]) -> dict[str, str]:
    return {format_path((*path, key)): value for key, value in tags.items() if value}


def _tags_of(resource: TerraformResource, place: str) -> dict[str, str]:
    """`tags_all` adds the `default_tags` of the AWS provider."""
    maps = (resource[f"{place}_all"], resource[place])
    return {key: value for tags in maps if isinstance(tags, dict) for key, value in tags.items()}
