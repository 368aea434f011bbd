"""Data outlives the hosts that use it."""

from collections.abc import Iterator

from moorings import lifecycle
from moorings_policy.model import Resource, Stack

_HOSTS = (lifecycle.EC2_INSTANCE, lifecycle.SPOT_REQUEST, lifecycle.OCI_INSTANCE)
_VOLUMES = (lifecycle.EBS_VOLUME, lifecycle.OCI_VOLUME)
_VOLUME_ATTACHMENTS = (
    "aws:ec2/volumeAttachment:VolumeAttachment",
    "oci:Core/volumeAttachment:VolumeAttachment",
)
_INTERFACE_ATTACHMENT = "aws:ec2/networkInterfaceAttachment:NetworkInterfaceAttachment"
_FIXED_INTERFACE = (
    *("primaryNetworkInterface", "networkInterfaces", "privateIp"),
    *("createVnicDetails.privateIp", "createVnicDetails.hostnameLabel"),
)


def data_is_protected(resource: Resource) -> Iterator[str]:
    """Standalone volumes and OKE clusters are protected."""
    if not lifecycle.of(resource.type).holds_data or resource.protect:
        return
    danger = "One edit or rename would delete this, with its data. Set the option protect=True"
    if resource.type not in _VOLUMES:
        yield f"{danger}."
    elif resource.tag(lifecycle.SCRATCH_TAG) in (None, "false"):
        yield f"{danger}, or tag it {lifecycle.SCRATCH_TAG} if the data may be lost."


def attached_host_deletes_first(stack: Stack) -> Iterator[tuple[Resource, str]]:
    """A host with an attached volume or a fixed interface is deleted before it is replaced."""
    holds = {
        host.urn: "fixed interface"
        for host in stack.of_type(*_HOSTS)
        if any(host.get(path) for path in _FIXED_INTERFACE)
    }
    for attachment in stack.of_type(*_VOLUME_ATTACHMENTS, _INTERFACE_ATTACHMENT):
        volumes = stack.sources(attachment, "volumeId", *_VOLUMES)
        if attachment.get("isShareable") or any(each.get("multiAttachEnabled") for each in volumes):
            continue
        for host in stack.sources(attachment, "instanceId", *_HOSTS):
            holds[host.urn] = "volume" if attachment.type in _VOLUME_ATTACHMENTS else "interface"
    for urn, held in holds.items():
        if not stack.by_urn[urn].delete_before_replace:
            yield (
                stack.by_urn[urn],
                f"Replacing this host would fail halfway: Pulumi creates the new one first, while "
                f"the old one still holds the {held}. Set the option delete_before_replace=True.",
            )
