"""The GitLab server: a disposable host in front of a lasting volume."""

from collections.abc import Sequence
from dataclasses import replace

import pulumi
import pulumi_aws as aws

from moorings import lifecycle
from moorings.arguments import Input
from moorings.aws.firewall import Firewall
from moorings.aws.gitlab import gitlab_rb
from moorings.aws.gitlab.alarms import alarms
from moorings.aws.gitlab.args import GitLabServerArgs, GitLabSettings
from moorings.aws.gitlab.boot import METRIC_NAMESPACE, BootSettings, render_user_data
from moorings.aws.gitlab.cutover import announce_cutover, old_user_data
from moorings.aws.gitlab.edge import Edge
from moorings.aws.gitlab.plan import check_placement, make_plan
from moorings.aws.gitlab.storage import Storage
from moorings.aws.gitlab.survey import Survey
from moorings.aws.roles import Account, HostRole, Statement, allow
from moorings.component import Scope
from moorings.ownership import OWNER_TAG, Owner, former_names, owner_of

_TYPE = "moorings:aws:GitLabServer"


class GitLabServer(pulumi.ComponentResource):
    """`moorings:aws:GitLabServer`: GitLab on one private host, upgraded by replacing the host.

    Attach `client_security_group_id` to anything in the VPC that should reach it.
    """

    def __init__(
        self, name: str, args: GitLabServerArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(_TYPE, name, None, opts)
        scope = Scope(self, name, args.tags, args.pins)
        survey = Survey(Owner(_TYPE, name, former_names(opts)), scope.lookup)
        plan = make_plan(args, survey)
        check_placement(args, plan, args.subnet_id, survey)
        if plan.cuts_over:
            announce_cutover(self, args, scope.lookup)
        account = Account.current(scope.lookup)

        self.storage = Storage(scope, args, plan, account)
        self.volume_id = self.storage.volume_id
        self.firewall = Firewall(scope, "host", args.vpc_id, "GitLab host")
        self.firewall.allow_all_outbound()
        self.edge = Edge(scope, args, self.firewall)
        self.interface = aws.ec2.NetworkInterface(
            scope.name("host"),
            subnet_id=args.subnet_id,
            security_groups=[self.firewall.id, self.edge.clients.id, *args.host_security_group_ids],
            tags=scope.tags("host", {OWNER_TAG: owner_of(name)}),
            opts=scope.options(),
        )
        self.role = HostRole(scope, "host", args.policy_arns, args.permissions_boundary)
        self.role.grant("duties", _duties(account, self.volume_id, args))
        self.host = aws.ec2.Instance(
            scope.name("host"),
            ami=args.ami,
            instance_type=args.instance_type,
            iam_instance_profile=self.role.profile.name,
            primary_network_interface={"network_interface_id": self.interface.id},
            # Two hops, so that GitLab can use the role from inside its container.
            metadata_options={"http_tokens": "required", "http_put_response_hop_limit": 2},
            root_block_device={
                "volume_size": args.root_volume_size,
                "volume_type": "gp3",
                "encrypted": True,
                "kms_key_id": args.kms_key_arn,
                "tags": scope.tags("root"),
            },
            user_data=old_user_data(args.old_host, scope.lookup)
            if args.old_host
            else _user_data(plan.boot, args, self.volume_id),
            user_data_replace_on_change=True,
            tags=scope.tags("host"),
            opts=scope.options(
                replace_on_changes=list(lifecycle.of(lifecycle.EC2_INSTANCE).boot_data),
                delete_before_replace=True,
                depends_on=self.role.policies,
            ),
        )
        self.attachment = self.storage.hand_over(self.host)
        self.edge.lead_to(self.host)
        self.alarms = alarms(scope, args)

        self.url = args.url
        self.instance_id = self.host.id
        self.client_security_group_id = self.edge.clients.id
        self.outputs = {
            "url": self.url,
            "sshHost": args.git_domain,
            "release": str(args.release),
            "bootUnverified": args.old_host is not None,
            "instanceId": self.instance_id,
            "volumeId": self.volume_id,
            "interfaceId": self.interface.id,
            "targetGroupArn": self.edge.target_groups["https"].arn,
            "clientSecurityGroupId": self.client_security_group_id,
        }
        self.register_outputs(self.outputs)

    @staticmethod
    def preflight(
        name: str,
        settings: GitLabSettings,
        subnet_id: Input[str] | None = None,
        opts: pulumi.InvokeOptions | None = None,
        formerly: Sequence[str] = (),
    ) -> None:
        """Raise what the constructor would refuse, and register nothing.

        The engine starts changing things while a program still runs, so call this before the
        program's first resource. Give the subnet if it exists already, and the names of any
        aliases as `formerly`.
        """
        survey = Survey(Owner(_TYPE, name, formerly), opts)
        plan = make_plan(settings, survey)
        if subnet_id is not None:
            check_placement(settings, plan, subnet_id, survey)


def _user_data(
    boot: BootSettings, settings: GitLabSettings, volume_id: pulumi.Output[str]
) -> pulumi.Output[str]:
    # Rendered from the arguments themselves, so that an unknown one leaves the whole unknown.
    inputs = pulumi.Output.all(settings.gitlab_rb, settings.gitlab_rb_secrets, volume_id)
    return inputs.apply(
        lambda known: render_user_data(
            replace(boot, gitlab_rb=known[0], gitlab_rb_secrets=known[1]), known[2]
        )
    )


def _duties(
    account: Account, volume_id: pulumi.Output[str], settings: GitLabSettings
) -> list[Statement]:
    """Exactly the calls that the scripts in `host/` make."""
    statements = [
        allow(
            ["ec2:CreateTags"],
            account.arn("ec2", pulumi.Output.concat("volume/", volume_id)),
            {"ForAllValues:StringEquals": {"aws:TagKeys": [lifecycle.REPORT_TAG]}},
        ),
        allow(["ec2:DescribeVolumes"], "*"),
        allow(
            ["cloudwatch:PutMetricData"],
            "*",
            {"StringEquals": {"cloudwatch:namespace": METRIC_NAMESPACE}},
        ),
    ]
    if settings.gitlab_rb_secrets:
        parameters = pulumi.Output.from_input(settings.gitlab_rb_secrets).apply(
            lambda secrets: [
                account.parameter_arn(str(name)) for name in gitlab_rb.flatten(secrets).values()
            ]
        )
        statements.append(allow(["ssm:GetParameter"], parameters.apply(pulumi.Output.from_input)))
    return statements
