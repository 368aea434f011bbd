"""An adopted host, and the step from it to one of ours."""

from collections.abc import Iterator, Sequence

import pulumi
import pulumi_aws as aws

from moorings import payloads
from moorings.adoption import OldHost, what_stops_running
from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.launching import operating_system_problems
from moorings.lookups import look_up
from moorings.stack_state import StoredResource


def old_user_data(host: OldHost, opts: pulumi.InvokeOptions) -> pulumi.Output[str] | None:
    """Read from EC2, since older Terraform states hold only a hash. It may hold secrets."""
    text = payloads.decoded(_encoded_user_data(host, opts)).decode(errors="replace")
    return pulumi.Output.secret(text) if text else None


def cutover_problems(
    settings: GitLabSettings, stored: Sequence[StoredResource], opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    # Deleting reads its flags from the stored state, and an import stores none.
    attachments = [each for each in stored if each["type"].endswith(":VolumeAttachment")]
    if not all(each["inputs"].get("stopInstanceBeforeDetaching") for each in attachments):
        yield (
            "the cutover would pull the volume from a running GitLab. Run one `pulumi up` without "
            "it first, which stores the order to stop the host."
        )
    yield from operating_system_problems(settings, settings.ami, opts)


def announce_cutover(
    server: pulumi.Resource, settings: GitLabSettings, opts: pulumi.InvokeOptions
) -> None:
    host = settings.adopted.host
    if (
        host
        and look_up(
            aws.ec2.get_instances, filters=[{"name": "instance-id", "values": [host.id]}], opts=opts
        ).ids
    ):
        pulumi.log.warn(what_stops_running(_encoded_user_data(host, opts)), server)


def _encoded_user_data(host: OldHost, opts: pulumi.InvokeOptions) -> str:
    found = look_up(aws.ec2.get_instance, instance_id=host.id, get_user_data=True, opts=opts)
    return found.user_data_base64 or ""
