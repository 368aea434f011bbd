"""Data outlives the hosts that use it."""

from collections.abc import Iterator

from moorings import lifecycle
from moorings_policy.model import Resource, Stack

VOLUME_ATTACHMENTS = (
    "aws:ec2/volumeAttachment:VolumeAttachment",
    "oci:Core/volumeAttachment:VolumeAttachment",
)


def is_protected(resource: Resource) -> Iterator[str]:
    if not lifecycle.of(resource.type).holds_data or resource.protect:
        return
    danger = "One edit or rename would delete this, with its data. Set the option `protect: true`"
    if resource.type not in lifecycle.VOLUMES:
        yield f"{danger}."
    elif not resource.may_be_tagged(lifecycle.SCRATCH_TAG):
        yield f"{danger}, or tag it {lifecycle.SCRATCH_TAG} if the data may be lost."


def volume_outlives_host(stack: Stack) -> Iterator[tuple[Resource, str]]:
    for attachment in stack.of_type(*VOLUME_ATTACHMENTS):
        hosts = {host.urn for host in stack.sources(attachment, "instanceId", *lifecycle.HOSTS)}
        for volume in stack.sources(attachment, "volumeId", *lifecycle.VOLUMES):
            if keys := sorted(key for key, urns in volume.sources.items() if hosts & set(urns)):
                yield (
                    volume,
                    f"This volume takes {', '.join(keys)} from its own host, so replacing the "
                    "host can replace the volume. Take the value from a setting or the subnet.",
                )
