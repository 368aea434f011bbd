"""A host's data volumes, whether they are resources of their own or blocks of the instance."""

from moorings_cli.migrate.recognised import part_of
from moorings_cli.migrate.terraform_state import State, TerraformResource

_ROOT_DEVICES = ("/dev/sda1", "/dev/xvda")
"""An `ebs_block_device` may also size the root disk."""


def attachments_of(state: State, host: TerraformResource) -> list[TerraformResource]:
    """A refreshed instance also lists the volumes that attachments gave it."""
    separate = state.where("aws_volume_attachment", "instance_id", host.id)
    attached = {attachment["volume_id"] for attachment in separate}
    inline = [
        part_of(
            host,
            "aws_volume_attachment",
            {
                "instance_id": host.id,
                "device_name": disk["device_name"],
                "volume_id": disk["volume_id"],
            },
        )
        for disk in host["ebs_block_device"] or ()
        if disk["volume_id"] not in attached and disk["device_name"] not in _ROOT_DEVICES
    ]
    return [*separate, *inline]


def volume_of(
    state: State, host: TerraformResource, attachment: TerraformResource
) -> TerraformResource | None:
    """None if something other than this state manages it."""
    volume_id = attachment["volume_id"]
    volume = state.find("aws_ebs_volume", volume_id)
    if volume or attachment in state.where("aws_volume_attachment", "instance_id", host.id):
        return volume
    [disk] = (disk for disk in host["ebs_block_device"] if disk["volume_id"] == volume_id)
    attributes = {"id": volume_id, "type": disk["volume_type"], "encrypted": disk["encrypted"]}
    return part_of(host, "aws_ebs_volume", attributes | {"tags": disk_tags(host, disk)})


def disk_tags(host: TerraformResource, disk: dict[str, dict[str, str] | None]) -> dict[str, str]:
    """The tags of one of the instance's block devices."""
    return {
        **(host["volume_tags"] or {}),
        **(disk.get("tags_all") or {}),
        **(disk.get("tags") or {}),
    }
