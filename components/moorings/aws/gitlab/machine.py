"""Whether the host could be launched or resized, asked before the running one is stopped for it."""

import shlex
from collections.abc import Iterator

from moorings import lifecycle
from moorings.aws.gitlab import children
from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.facts import Facts
from moorings.component.state import stored_value

_FIRST_ON_ARM = (18, 1)


def launch_problems(settings: GitLabSettings, facts: Facts) -> Iterator[str]:
    yield from facts.machines.problems([settings.instance_type])
    yield from _offering_problems(settings, facts)
    image = facts.machines.image
    if image and image.architecture == "arm64" and settings.release.version.series < _FIRST_ON_ARM:
        yield "GitLab has no arm64 image before 18.1. Pin an x86_64 image and instance type."


def resize_problems(settings: GitLabSettings, facts: Facts) -> Iterator[str]:
    """Judged by the host and not by its image, which may have been deregistered since."""
    kind, architectures = settings.instance_type, facts.machines.architectures
    deployed = stored_value(facts.deployed.find(children.HOST), "outputs", "instanceType")
    if deployed in (None, kind):
        return
    yield from _offering_problems(settings, facts)
    # The provider would not resize such a host: it would replace it.
    if facts.is_offered and not {*architectures[kind]} & {*architectures[deployed]}:
        yield (
            f"the host has an architecture which {kind} cannot run. Choose another instance type, "
            "or pin an image for this one, which replaces the host."
        )


def cutover_problems(settings: GitLabSettings, facts: Facts) -> Iterator[str]:
    # Deleting reads its flags from the stored state, and an import stores none.
    attachment = facts.deployed.find(children.ATTACHMENT)
    if attachment and not stored_value(attachment, "inputs", "stopInstanceBeforeDetaching"):
        yield (
            "the cutover would pull the volume from a running GitLab. Run one `pulumi up` without "
            "it first, which stores the order to stop the host."
        )
    yield from facts.machines.cutover_problems(settings)


def interruption_problems(facts: Facts) -> Iterator[str]:
    """What a failed or killed update has left, and a retry would trip over."""
    resources = facts.deployed.resources
    pending = [each for each in resources if each.get("pendingReplacement")]
    if pending and not facts.cli_retries_safely:
        delete = [
            "pulumi",
            "state",
            "delete",
            "--stack",
            facts.stack,
            "--target-dependents",
            "--yes",
        ]
        roots = [each for each in pending if each["type"] in lifecycle.HOSTS] or pending
        yield (
            "the last update failed while it replaced the host, and on this CLI a plain retry "
            "would corrupt the stack's state. The data is safe. Drop what is already gone from "
            "the state, then run `pulumi up` again:\n"
            + "\n".join(shlex.join([*delete, each["urn"]]) for each in roots)
        )
        return
    for host in {*facts.hosts} - {each.get("id") for each in resources}:
        yield (
            f"an interrupted update launched {host}, which holds the server's interface and "
            "never had its data. Terminate it, wait until it is gone, then run `pulumi up` "
            f"again:\naws ec2 terminate-instances --instance-ids {host}"
        )


def _offering_problems(settings: GitLabSettings, facts: Facts) -> Iterator[str]:
    if not facts.is_offered:
        yield (
            f"EC2 does not offer {settings.instance_type} in {settings.availability_zone}. "
            "Choose another instance type."
        )
