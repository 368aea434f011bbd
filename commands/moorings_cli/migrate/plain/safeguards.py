"""The options and flags that make a later change take effect, and destroy nothing."""

from moorings import lifecycle
from moorings.lifecycle.properties import parse_path, value_at, values_at
from moorings.lifecycle.tables import Claim, Holder
from moorings_cli.migrate.plain.declaration import Declaration, LiveResource
from moorings_cli.migrate.plain.neighbours import Neighbours
from moorings_policy import model
from moorings_policy.rules import data, groups, hosts

_ATTACHMENTS = (
    "aws:ec2/networkInterfaceAttachment:NetworkInterfaceAttachment",
    *data.VOLUME_ATTACHMENTS,
)
# The pack does not insist on these, since a program often makes one to throw away.
_ALSO_PROTECTED = (
    *("aws_backup_vault", "aws_ecr_repository", "aws_kms_key", "aws_s3_bucket"),
    *("aws_elasticsearch_domain", "aws_opensearch_domain", "aws_secretsmanager_secret"),
    *("oci_kms_key", "oci_kms_vault", "oci_objectstorage_bucket"),
)
_NO_ROLLOUT_TAG = {"key": lifecycle.ROLLOUT_TAG, "value": "none", "propagateAtLaunch": False}


def protect_data(resource: LiveResource, declared: Declaration) -> None:
    is_scratch = _for_pack(resource, declared).may_be_tagged(lifecycle.SCRATCH_TAG)
    is_kept_too = resource.terraform_type in _ALSO_PROTECTED
    declared.protect = not is_scratch and any(
        (row.protect or is_kept_too) and not any(map(declared.inputs.get, row.unless))
        for row in Holder.about(resource.kind.token)
    )


def replace_on_boot_data(resource: LiveResource, declared: Declaration) -> None:
    token = resource.kind.token
    paths = lifecycle.of(token).user_data if token in lifecycle.HOSTS else ()
    declared.replace_on_changes += [
        path for path in paths if value_at(declared.inputs, parse_path(path))
    ]
    needs_flag = declared.replace_on_changes and token in lifecycle.EC2_HOSTS
    if needs_flag and not declared.inputs.get("userDataReplaceOnChange"):
        _add_flag(declared, "userDataReplaceOnChange", True)


def roll_group(resource: LiveResource, declared: Declaration) -> None:
    if resource.kind.token != lifecycle.SCALING_GROUP:
        return
    group = _for_pack(resource, declared)
    if not (any(groups.rolls(group)) or any(groups.version_is_numbered(group))):
        return
    versions = (template.get("version") for _, template in groups.template_references(group.inputs))
    if all(str(version).isdigit() for version in versions):
        _add_flag(declared, "instanceRefresh", {"strategy": "Rolling"})
        declared.notes.append("A change to the launch template will now roll this group's hosts.")
        return
    # With a refresh declared, the update that numbers the version would itself roll the hosts.
    if declared.inputs.pop("instanceRefresh", None):
        declared.provider_only["instanceRefresh"] = None
    if not groups.chooses_not_to_roll(declared.inputs):
        declared.inputs["tags"] = [*declared.inputs.get("tags", []), _NO_ROLLOUT_TAG]
        declared.updates["tags"] = (
            f"gains {lifecycle.ROLLOUT_TAG}=none, since its template's changes reach only new hosts"
        )
    declared.notes.append(
        "This group names no numbered version of its template, so a change to that rolls no host. "
        "To have it roll, pass the template's `latest_version` in one update. In the next, set "
        f"`instance_refresh` and remove the tag {lifecycle.ROLLOUT_TAG}."
    )


def delete_first(resource: LiveResource, declared: Declaration, neighbours: Neighbours) -> None:
    """Where a replacement needs what the old resource holds, such as its address range."""
    is_attached = resource.kind.token in lifecycle.HOSTS and any(
        not attachment.outputs.get("isShareable")
        for token in _ATTACHMENTS
        for attachment in neighbours.naming(resource, token, "instanceId")
    )
    holds = is_attached or any(hosts.fixed_part_deletes_first(_for_pack(resource, declared)))
    # The plugins already delete first where the program fixes a name.
    claims = not resource.create_before_destroy and any(
        any(values_at(declared.inputs, parse_path(path)))
        for row in Claim.about(resource.kind.token)
        if not (row.one_has or any(map(declared.inputs.get, row.unless)))
        for path in row.paths
        if path != "name"
    )
    declared.delete_before_replace = holds or claims
    if holds and resource.create_before_destroy:
        declared.notes.append(
            "Terraform created its replacement first. Here the old host goes first, since it "
            "holds a volume, an interface or an address that the new one needs."
        )


def _add_flag(declared: Declaration, key: str, value: object) -> None:
    declared.inputs[key] = declared.provider_only[key] = value


def _for_pack(resource: LiveResource, declared: Declaration) -> model.Declaration:
    return model.Declaration(urn="", type=resource.kind.token, name="", inputs=declared.inputs)
