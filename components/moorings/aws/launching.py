"""Whether EC2 would launch a host, asked before an old one is given up for it."""

from asyncio import gather
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pulumi

from moorings import lifecycle
from moorings.component.adoption import Adoptable
from moorings.component.lookups import filters, find, nothing
from moorings.lifecycle.properties import holds_unknown, is_unknown


@dataclass(frozen=True)
class Image:
    name: str
    architecture: str
    root_device: str


@dataclass(frozen=True)
class Machines:
    """What EC2 says of an image and some instance types."""

    image_id: str
    image: Image | None
    architectures: Mapping[str, Sequence[str]]
    """Of each type. Empty for one that does not exist."""

    def problems(self, instance_types: Sequence[str]) -> Iterator[str]:
        if self.image is None and not is_unknown(self.image_id):
            yield (
                f"the image {self.image_id} does not exist in this region. Pin one that does. The "
                "SSM parameters under /aws/service/ami-amazon-linux-latest name the newest."
            )
        for kind in instance_types:
            if not self.architectures[kind]:
                yield f"EC2 has no instance type {kind} in this region. Check its spelling."
            elif self.image and self.image.architecture not in self.architectures[kind]:
                yield (
                    f"the image {self.image_id} is built for {self.image.architecture}, which "
                    f"{kind} cannot run. Change one to match the other."
                )

    def cutover_problems(self, settings: Adoptable) -> Iterator[str]:
        """A cutover must not put our boot data on whatever the adopted host happened to run."""
        old = settings.adopted.host
        is_the_old_image = old is not None and old.settings.get("ami") == self.image_id
        if is_the_old_image and self.image and not self.image.name.startswith("al2023-"):
            yield (
                f"the image {self.image_id} is the adopted host's, and Moorings' boot data needs "
                "Amazon Linux 2023. Pin such an image along with the cutover."
            )


async def machines(
    image_id: object, instance_types: Sequence[str], opts: pulumi.InvokeOptions | None
) -> Machines:
    by_id = filters({"image-id": str(image_id)})
    image, *types = await gather(
        nothing()
        if holds_unknown(image_id)
        else find("aws:ec2/getAmi", opts, filters=by_id, includeDeprecated=True),
        *(find("aws:ec2/getInstanceType", opts, instanceType=each) for each in instance_types),
    )
    return Machines(
        str(image_id),
        Image(image.get("name", ""), image["architecture"], image.get("rootDeviceName", ""))
        if image
        else None,
        {
            kind: found["supportedArchitectures"] if found else ()
            for kind, found in zip(instance_types, types, strict=True)
        },
    )


def user_data_problems(user_data: str, fix: str) -> Iterator[str]:
    size, limit = len(user_data.encode()), lifecycle.EC2_USER_DATA_LIMIT
    if size > limit:
        yield f"the user data would be {size:,} bytes, and EC2 takes {limit:,}. {fix}"
