"""Attaches the host to the user's own load balancers, Elastic IP and DNS records."""

from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.aws.gitlab import children
from moorings.aws.gitlab.settings.front_end import AttachToSettings
from moorings.component.scope import Scope


def attach(
    scope: Scope, wanted: AttachToSettings, host: aws.ec2.Instance, accepted: pulumi.Input[Any]
) -> None:
    """Each link waits for `accepted`, so it leads to the old host for as long as that may serve."""
    for group in wanted.target_groups:
        aws.lb.TargetGroupAttachment(
            scope.name(children.target_in(group.arn, group.port)),
            target_group_arn=group.arn,
            target_id=host.private_ip if group.by_address else host.id,
            port=group.port,
            opts=scope.options(depends_on=[accepted]),
        )
    for balancer in wanted.classic_load_balancers:
        aws.elb.Attachment(
            scope.name(children.CLASSIC_TARGET.of(balancer)),
            elb=balancer,
            instance=host.id,
            opts=scope.options(depends_on=[accepted]),
        )
    if wanted.elastic_ip:
        aws.ec2.EipAssociation(
            scope.name(children.ADDRESS),
            allocation_id=wanted.elastic_ip,
            instance_id=host.id,
            opts=scope.options(depends_on=[accepted], delete_before_replace=True),
        )
    addresses = {
        "privateIp": host.private_ip,
        "publicIp": host.public_ip,
        "privateDns": host.private_dns,
        "publicDns": host.public_dns,
    }
    for record in wanted.records:
        aws.route53.Record(
            scope.name(children.host_record(record.zone_id, record.name)),
            zone_id=record.zone_id,
            name=record.name,
            type=record.type,
            ttl=record.ttl,
            records=[addresses[record.to]],
            opts=scope.options(depends_on=[accepted], delete_before_replace=True),
        )
