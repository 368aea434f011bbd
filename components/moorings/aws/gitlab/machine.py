"""Whether the host could start as declared, asked before the running one is stopped for it."""

from collections.abc import Iterator

import pulumi
import pulumi_aws as aws

from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.survey import Survey
from moorings.aws.launching import architectures_of, find_image, launch_problems
from moorings.lookups import look_up

_FIRST_ON_ARM = (18, 1)


def machine_problems(
    settings: GitLabSettings, ami: str, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    yield from launch_problems(ami, [settings.instance_type], opts)
    yield from _offering_problems(settings, opts)
    image = find_image(ami, opts)
    if image and image.architecture == "arm64" and settings.release.version.series < _FIRST_ON_ARM:
        yield "GitLab has no arm64 image before 18.1. Pin an x86_64 image and instance type."


def resize_problems(settings: GitLabSettings, survey: Survey) -> Iterator[str]:
    """Judged by the host and not by its image, which may have been deregistered since."""
    kind = settings.instance_type
    if not survey.host_lacks("instance-type", [kind]):
        return
    yield from _offering_problems(settings, survey.opts)
    # The provider would not resize such a host: it would replace it.
    if survey.host_lacks("architecture", architectures_of(kind, survey.opts)):
        yield (
            f"the host has an architecture which {kind} cannot run. Choose another instance type, "
            "or pin an image for this one, which replaces the host."
        )


def _offering_problems(
    settings: GitLabSettings, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    kind, zone = settings.instance_type, settings.availability_zone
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
