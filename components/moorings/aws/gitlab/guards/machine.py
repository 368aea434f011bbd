"""Checks that the host can be launched or resized, before the running one is stopped."""

from collections.abc import Iterator
from math import inf

from moorings.aws.gitlab import children
from moorings.aws.gitlab.boot import configuration
from moorings.aws.gitlab.guards.facts import ServerFacts
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.component.stored import stored_value
from moorings.problems import Problem

_FIRST_ON_ARM = (18, 1)
# GitLab's installation requirements: 16 GB is the baseline, and 8 GB the least.
_LEAST_MEMORY_MIB = 8 * 1024
# The system, and GitLab's image of about 6 GB, which Docker downloads and then unpacks.
_LEAST_ROOT_DISK_GIB = 20


def launch_problems(settings: GitLabSettings, facts: ServerFacts) -> Iterator[Problem]:
    yield from facts.machines.problems([settings.instance_type])
    yield from facts.machines.system_problems()
    yield from facts.machines.disk_problems(settings.root_volume_size)
    if settings.root_volume_size < _LEAST_ROOT_DISK_GIB:
        yield Problem(
            "root-disk-too-small",
            f"a root disk of {settings.root_volume_size} GiB leaves a new host too little room for "
            f"GitLab's image. Set rootVolumeSize to {_LEAST_ROOT_DISK_GIB} or more.",
        )
    yield from _type_problems(settings, facts)
    yield from configuration.nginx_problems(settings)
    if not facts.key_is_usable:
        yield Problem(
            "key-unusable",
            f"the key {settings.kms_key_arn} is missing or disabled. Check its ARN, or enable it.",
        )
    # A first host loses nothing by waiting for a parameter.
    for name in facts.unreadable_parameters if facts.deployed.find(children.HOST) else ():
        yield Problem(
            "parameter-unreadable",
            f"the new host needs the SSM parameter {name}, which is missing, or which these "
            "credentials may not read. Create it first, or correct gitlabRbSecrets.",
        )
    image = facts.machines.image
    if image and image.architecture == "arm64" and settings.release.version.series < _FIRST_ON_ARM:
        yield Problem(
            "no-arm-image",
            "GitLab has no arm64 image before 18.1. Pin an x86_64 image and instance type.",
        )


def resize_problems(settings: GitLabSettings, facts: ServerFacts) -> Iterator[Problem]:
    """Compares with the host's type, since its image may have been deregistered."""
    wanted, types = settings.instance_type, facts.machines.types
    deployed = stored_value(facts.deployed.find(children.HOST), "outputs", "instanceType")
    if deployed in (None, wanted):
        return
    memory_now = types[deployed].memory_mib if deployed in types else None
    yield from _type_problems(settings, facts, memory_now)
    # The provider would not resize such a host: it would replace it.
    are_known = wanted in types and deployed in types
    if are_known and set(types[wanted].architectures).isdisjoint(types[deployed].architectures):
        yield Problem(
            "architecture-mismatch",
            f"the host has an architecture which {wanted} cannot run. Choose another instance "
            "type, or pin an image for this one, which replaces the host.",
        )


def _type_problems(
    settings: GitLabSettings, facts: ServerFacts, memory_now: int | None = None
) -> Iterator[Problem]:
    """A running host that is short of memory may be resized to any type that has no less."""
    if not facts.is_offered:
        yield Problem(
            "instance-type-not-offered",
            f"EC2 does not offer {settings.instance_type} in {settings.availability_zone}. "
            "Choose another instance type.",
        )
    elif (described := facts.machines.types.get(settings.instance_type)) is None:
        return
    elif not described.is_nitro:
        yield Problem(
            "not-nitro",
            f"{settings.instance_type} is not a Nitro type, so the host could not find its data "
            "volume. Choose a newer type, such as m6i.xlarge.",
        )
    elif (memory := described.memory_mib) and memory < min(memory_now or inf, _LEAST_MEMORY_MIB):
        yield Problem(
            "too-little-memory",
            f"{settings.instance_type} has {memory / 1024:g} GiB of memory, and GitLab needs "
            f"{_LEAST_MEMORY_MIB // 1024}. Choose a larger instance type, such as m6i.large.",
        )
