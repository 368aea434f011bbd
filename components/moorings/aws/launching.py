"""Whether EC2 would launch a host, asked before an old one is given up for it."""

from collections.abc import Iterator, Sequence

import pulumi
import pulumi_aws as aws

from moorings import lifecycle
from moorings.adoption import Adoptable
from moorings.lookups import LookupFailed, look_up


def find_image(image_id: str, opts: pulumi.InvokeOptions | None) -> aws.ec2.GetAmiResult | None:
    try:
        return look_up(
            aws.ec2.get_ami,
            filters=[{"name": "image-id", "values": [image_id]}],
            include_deprecated=True,
            opts=opts,
        )
    except LookupFailed as error:
        if "no results" in str(error):
            return None
        raise


def architectures_of(instance_type: str, opts: pulumi.InvokeOptions | None) -> Sequence[str]:
    found = look_up(aws.ec2.get_instance_type, instance_type=instance_type, opts=opts)
    return found.supported_architectures


def launch_problems(
    image_id: str, instance_types: Sequence[str], opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    image = find_image(image_id, opts)
    if image is None:
        yield (
            f"the image {image_id} does not exist in this region. Pin one that does. The SSM "
            "parameters under /aws/service/ami-amazon-linux-latest name the newest."
        )
        return
    for kind in instance_types:
        if image.architecture not in architectures_of(kind, opts):
            yield (
                f"the image {image_id} is built for {image.architecture}, which {kind} cannot "
                "run. Change one to match the other."
            )


def user_data_problems(user_data: str, fix: str) -> Iterator[str]:
    size, limit = len(user_data.encode()), lifecycle.EC2_USER_DATA_LIMIT
    if size > limit:
        yield f"the user data would be {size:,} bytes, and EC2 takes {limit:,}. {fix}"


def operating_system_problems(
    settings: Adoptable, ami: object, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    """A cutover must not put our boot data on whatever the adopted host happened to run."""
    old = settings.adopted.host
    image = find_image(str(ami), opts) if old and old.settings.get("ami") == ami else None
    if image and not image.name.startswith("al2023-"):
        yield (
            f"the image {ami} is the adopted host's, and Moorings' boot data needs Amazon Linux "
            "2023. Pin such an image along with the cutover."
        )
