"""The EC2 instance that runs GitLab."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings import lifecycle
from moorings.arguments.outputs import Input
from moorings.aws.gitlab import children
from moorings.aws.gitlab.progress import PROGRESS_TAG
from moorings.aws.gitlab.records import SERVER_TAG
from moorings.aws.gitlab.resources.foreign_tags import leaving_tags
from moorings.aws.gitlab.settings.args import GitLabServerArgs
from moorings.component.scope import Scope
from moorings.component.state import owner_of
from moorings.component.stored import OWNER_TAG


def separate_interface(
    scope: Scope, args: GitLabServerArgs, security_groups: Sequence[Input[str]]
) -> aws.ec2.NetworkInterface:
    """For as long as an adopted host, or one from Moorings 0.1, runs on it."""
    return aws.ec2.NetworkInterface(
        scope.name(children.INTERFACE),
        subnet_id=args.subnet_id,
        security_groups=security_groups,
        tags=scope.tags(children.INTERFACE, {OWNER_TAG: owner_of(scope.prefix)}),
        opts=scope.options(),
    )


def instance(
    scope: Scope,
    args: GitLabServerArgs,
    *,
    network: aws.ec2.NetworkInterface | Sequence[Input[str]],
    identity: pulumi.Input[str],
    profile: pulumi.Input[str],
    boot_data: Mapping[str, Any],
    is_launched: bool,
    after: Sequence[pulumi.Resource],
) -> aws.ec2.Instance:
    """`network` is the host's security groups, or the separate interface that has them."""
    placement: dict[str, Any]
    tags: dict[str, pulumi.Input[str]]
    options: dict[str, Any]
    if isinstance(network, aws.ec2.NetworkInterface):
        placement = {"primary_network_interface": {"network_interface_id": network.id}}
        tags, options = {}, {"delete_before_replace": True}
    elif args.adopted_boot:
        placement = {"subnet_id": args.subnet_id, "vpc_security_group_ids": network}
        tags, options = {}, {}
    else:
        # An interface of its own lets a new host start while the old one still serves.
        placement = {"subnet_id": args.subnet_id, "vpc_security_group_ids": network}
        tags = {OWNER_TAG: owner_of(scope.prefix), SERVER_TAG: identity}
        options = leaving_tags([PROGRESS_TAG])
        if args.front_end and args.front_end.public_address:
            placement["associate_public_ip_address"] = True
            if not is_launched:
                # A stopped host has no public address, for which the provider would replace it.
                options["ignore_changes"].append("associatePublicIpAddress")
    root_disk: aws.ec2.InstanceRootBlockDeviceArgsDict = {
        "volume_size": args.root_volume_size,
        "volume_type": "gp3",
        "encrypted": True,
        "kms_key_id": args.kms_key_arn,
        "tags": scope.tags("root"),
    }
    # Two hops, so that GitLab can use the role from inside its container.
    metadata: aws.ec2.InstanceMetadataOptionsArgsDict = {
        "http_tokens": "required",
        "http_put_response_hop_limit": 2,
    }
    return aws.ec2.Instance(
        scope.name(children.HOST),
        ami=args.ami,
        instance_type=args.instance_type,
        iam_instance_profile=profile,
        metadata_options=metadata,
        root_block_device=root_disk,
        user_data_replace_on_change=True,
        tags=scope.tags(children.HOST, tags),
        opts=scope.options(
            replace_on_changes=list(lifecycle.of(lifecycle.EC2_INSTANCE).boot_data),
            depends_on=after,
            **options,
        ),
        **placement,
        **boot_data,
    )
