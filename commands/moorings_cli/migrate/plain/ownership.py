"""Leaves each field to its one owner: a standalone resource, a scaler or a controller."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import format_path, parse_path, texts_in, values_at
from moorings.lifecycle.tables import Field
from moorings_cli.migrate.plain.conventions import convention_of
from moorings_cli.migrate.plain.declaration import Declaration, LiveResource
from moorings_cli.migrate.plain.neighbours import Neighbours
from moorings_cli.migrate.plain.schemas import schema_of
from moorings_gate.terraform_reader.names import names_of

Owners = Mapping[str, list[LiveResource]]
"""For an input, the other resources that set it."""

_OKE_ADDON = "oci:ContainerEngine/addon:Addon"
# Lists that a resource needs at its creation, with what names a member that is a block.
_MEMBER_KEYS = {
    "ebsBlockDevices": "deviceName",
    "globalSecondaryIndexes": "name",
    "securityGroups": "",
    "tags": "key",
    "userIds": "",
    "vpcSecurityGroupIds": "",
    "vpcs": "vpcId",
}


def inline_inputs(resource: LiveResource) -> set[str]:
    """The inputs that have a standalone resource. With none in use, even a deprecated one stays."""
    rows = Field.about(resource.kind.token)
    return {row.inline for row in rows if row.inline} | {
        *convention_of(resource.terraform_type).standalone
    }


def standalone_owners(resource: LiveResource, neighbours: Neighbours) -> Owners:
    owners = defaultdict(list)
    for row in Field.about(resource.kind.token):
        for token, key in {**row.whole, **row.members}.items() if row.inline else ():
            for owner in neighbours.naming(resource, token, key):
                given = [(owner.outputs.get(key), wanted) for key, wanted in row.when.items()]
                if all(value is None or str(value).lower() == wanted for value, wanted in given):
                    owners[row.inline].append(owner)
    for inline, keys in convention_of(resource.terraform_type).standalone.items():
        for terraform_type, key in keys.items():
            for owner in neighbours.naming(resource, names_of(terraform_type).token, key):
                owners[inline].append(owner)
    return owners


def leave_to_standalone(resource: LiveResource, declared: Declaration, owners: Owners) -> None:
    """A computed input can be left out. Any other would be emptied, and so is ignored."""
    computed = schema_of(resource.terraform_type).computed
    for key, others in owners.items():
        value = declared.inputs.get(key)
        if key == "tags" and isinstance(value, dict):
            for tag in sorted({str(other.outputs.get("key")) for other in others}):
                declared.ignore_changes += [format_path((at, tag)) for at in ("tags", "tagsAll")]
        elif own := _own_members(key, value, others):
            declared.inputs[key] = own
            declared.ignore_changes.append(key)
            declared.notes.append(
                f"Other resources add to `{key}`, so it is ignored, and counts only at creation."
            )
        else:
            declared.inputs.pop(key, None)
            if key not in computed:
                declared.ignore_changes.append(key)


def _own_members(key: str, value: Any, others: list[LiveResource]) -> list[Any]:
    """The members of a list that no standalone resource accounts for, where that can be told."""
    if key not in _MEMBER_KEYS or not isinstance(value, list):
        return []
    theirs = {text for other in others for text in texts_in(other.outputs)}
    names = (
        member.get(_MEMBER_KEYS[key]) if isinstance(member, dict) else member for member in value
    )
    return [member for member, name in zip(value, names, strict=True) if name not in theirs]


def leave_to_cloud(resource: LiveResource, declared: Declaration) -> None:
    for key in convention_of(resource.terraform_type).foreign:
        declared.inputs.pop(key, None)
        declared.ignore_changes.append(key)


def leave_capacity(declared: Declaration, path: str) -> None:
    if values_at(declared.inputs, parse_path(path)) and path not in declared.ignore_changes:
        declared.ignore_changes.append(path)


def externally_scaled(resource: LiveResource, neighbours: Neighbours) -> Iterator[str]:
    """The capacity of a node group that Kubernetes' autoscaler may own."""
    outputs = resource.outputs
    if resource.kind.token == lifecycle.EKS_NODE_GROUP:
        scaling = outputs.get("scalingConfig") or {}
        if scaling.get("minSize") != scaling.get("maxSize"):
            yield "scalingConfig.desiredSize"
    elif resource.kind.token == lifecycle.OKE_NODE_POOL and resource.outputs.get("id"):
        addons = neighbours.of_type(_OKE_ADDON)
        settings = texts_in([addon.outputs.get("configurations") for addon in addons])
        if any(outputs["id"] in text for text in settings):
            yield from lifecycle.of(resource.kind.token).foreign


def leave_to_controller(resource: LiveResource, declared: Declaration) -> None:
    """Freezes a security list that OKE's cloud controller edits."""
    fields = lifecycle.of(resource.kind.token)
    for key in fields.foreign:
        declared.inputs.pop(key, None)
    frozen = [key for key in fields.rewrite_foreign if declared.inputs.get(key)]
    declared.ignore_changes += [*fields.foreign, *frozen]
    declared.notes.append(
        "OKE's cloud controller edits this list, so its rules are ignored, and a new list would "
        "have none. Move your own rules to a network security group."
    )
