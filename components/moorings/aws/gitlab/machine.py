"""Whether the host could start as declared, asked before the running one is stopped for it."""

from collections.abc import Iterator

import pulumi
import pulumi_aws as aws

from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.launching import find_image, launch_problems
from moorings.lookups import look_up

_FIRST_ON_ARM = (18, 1)


def machine_problems(
    settings: GitLabSettings, ami: str, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    kind, zone = settings.instance_type, settings.availability_zone
    yield from launch_problems(ami, [kind], opts)
    offered = look_up(
        aws.ec2.get_instance_type_offerings,
        location_type="availability-zone",
        filters=[
            {"name": "instance-type", "values": [kind]},
            {"name": "location", "values": [zone]},
        ],
        opts=opts,
    )
    if not offered.instance_types:
        yield f"EC2 does not offer {kind} in {zone}. Choose another instance type."
    image = find_image(ami, opts)
    if image and image.architecture == "arm64" and settings.release.version.series < _FIRST_ON_ARM:
        yield "GitLab has no arm64 image before 18.1. Pin an x86_64 image and instance type."
