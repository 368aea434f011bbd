"""The GitLab server: a replaceable host, and a data volume that outlives it."""

from collections.abc import Sequence

import pulumi
import pulumi_aws as aws

from moorings.arguments.outputs import Input, known, wait
from moorings.aws.firewall import Firewall
from moorings.aws.gitlab import boot, children
from moorings.aws.gitlab.boot.configuration import has_external_database
from moorings.aws.gitlab.guards import preflight
from moorings.aws.gitlab.guards.warnings import warnings
from moorings.aws.gitlab.ownership import identity_of, new_identity
from moorings.aws.gitlab.resources.alarms import alarms
from moorings.aws.gitlab.resources.backups import Backups
from moorings.aws.gitlab.resources.edge import Edge
from moorings.aws.gitlab.resources.handover import Handover
from moorings.aws.gitlab.resources.host import instance, separate_interface
from moorings.aws.gitlab.resources.host_policy import host_statements
from moorings.aws.gitlab.resources.links import attach
from moorings.aws.gitlab.resources.object_storage import ObjectStorage
from moorings.aws.gitlab.resources.restore_role import restore_role_arn
from moorings.aws.gitlab.resources.storage import Storage
from moorings.aws.gitlab.settings.args import GitLabServerArgs, GitLabSettings
from moorings.aws.roles import HostRole
from moorings.component.pins import pinning
from moorings.component.scope import Scope
from moorings.component.state import former_names
from moorings.lifecycle import BEHIND, UNVERIFIED, payloads


class GitLabServer(pulumi.ComponentResource):
    """`moorings:aws:GitLabServer`: GitLab on one private host, upgraded by replacing the host.

    Attach `client_security_group_id` to anything in the VPC that should reach it.
    """

    TYPE = children.COMPONENT

    def __init__(
        self, name: str, args: GitLabServerArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(self.TYPE, name, None, opts)
        settings, validation = args.for_guards()
        lookup = pulumi.InvokeOptions(parent=self)
        facts, decision = wait(
            preflight.check(name, settings, settings.subnet_id, lookup, former_names(opts))
        )
        pins = pinning(name, settings, facts.deployed)
        scope = Scope(self, name, args.tags, pins.pins, facts.deployed, validation)
        account = facts.account
        for warning in warnings(settings, decision, facts):
            pulumi.log.warn(warning, self)

        extras = decision.extras
        self.object_storage = ObjectStorage(
            scope, extras.own_buckets, args.object_storage.keep_deleted_days
        )
        self.log_group = _log_group(scope, extras.log_group, args) if extras.log_group else None
        self.firewall = Firewall(scope, "host", args.vpc_id, "GitLab host")
        if extras.is_isolated:
            _allow_downloads_only(scope, self.firewall, args)
        else:
            self.firewall.allow_all_outbound()
        clients = Firewall(scope, children.CLIENTS.part, args.vpc_id, "Members may reach GitLab")
        self.edge = None if args.front_end else Edge(scope, args, self.firewall, clients)
        groups = [*self._own_groups(args, clients), *args.host_security_group_ids]
        self.interface = (
            separate_interface(scope, args, groups) if decision.keeps_interface else None
        )
        identity = identity_of(facts.deployed) or clients.id.apply(new_identity)
        self.storage = Storage(scope, args, decision, account, identity)
        self.volume_id = self.storage.volume_id
        self.role = HostRole(scope, children.ROLE.part, args.policy_arns, args.permissions_boundary)
        self.role.grant("duties", host_statements(account, identity, self.volume_id, args, extras))
        user_data = None if args.adopted_boot else self._user_data(decision.boot_data.text, args)
        self.host = instance(
            scope,
            args,
            network=self.interface or groups,
            identity=identity,
            profile=self.role.profile.name,
            boot_data={"user_data": user_data}
            if user_data
            else _as_adopted(facts.adopted_user_data),
            is_launched=decision.action.launches,
            after=[
                *self.role.policies,
                *(self.edge.records if self.edge else ()),
                *self.object_storage.safeguards,
                *filter(None, [self.log_group]),
            ],
        )
        handover = Handover(scope, decision, self.host, user_data, self.volume_id)
        self.attachment = handover.attachment
        self.storage.record_handover(self.host, handover)
        if self.edge:
            self.edge.register_target(self.host, handover.accepted)
        attach(scope, settings.attach_to, self.host, handover.accepted)
        self.alarms = alarms(scope, args, self.edge)
        self.backups: Backups | None = None
        if args.backups:
            # Backing a bucket up also changes its notifications, which a drill must not do.
            buckets, ready = list(extras.writable_buckets.values()), self.object_storage.safeguards
            self.backups = Backups(scope, args, account, self.volume_id, buckets, after=ready)

        self.url = args.url
        self.instance_id = self.attachment.instance_id
        self.client_security_group_id = clients.id
        self.outputs = {
            "url": self.url,
            "sshHost": args.git_domain,
            "release": str(args.release),
            UNVERIFIED: args.adopted_boot is not None,
            "instanceId": self.instance_id,
            "volumeId": self.volume_id,
            "interfaceId": self.host.primary_network_interface_id,
            "targetGroupArn": self._health_target_group(settings),
            "clientSecurityGroupId": self.client_security_group_id,
            children.BUCKETS_OUTPUT: extras.buckets,
            "restoreRoleArn": restore_role_arn(
                scope, account, extras.writable_buckets.values(), args.permissions_boundary
            ),
            children.ISOLATED_OUTPUT: extras.is_isolated,
        }
        balancers = [self.edge.web, self.edge.ssh] if self.edge else []
        internal_outputs = {
            children.IDENTITY_OUTPUT: identity,
            children.ADDRESSES_OUTPUT: [balancer.dns_name for balancer in balancers],
            children.SOURCE_OUTPUT: decision.choice.source or "",
            children.EXTERNAL_DATABASE_OUTPUT: has_external_database(settings),
            children.OVERDUE_OUTPUT: args.backups.overdue_after_hours if args.backups else 0,
            **pins.outputs,
        }
        self.register_outputs(
            {**self.outputs, BEHIND: decision.boot_data.is_behind, **internal_outputs}
        )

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
        subnet = None if subnet_id is None else known(subnet_id)
        wait(preflight.check(name, settings.resolved(), subnet, opts, formerly))

    def _own_groups(self, args: GitLabServerArgs, clients: Firewall) -> list[pulumi.Output[str]]:
        """Behind the user's front end, only a new host needs one: to download what it runs."""
        if self.edge:
            return [self.firewall.id, clients.id]
        return [] if args.adopted_boot else [self.firewall.id]

    def _health_target_group(self, settings: GitLabSettings) -> pulumi.Input[str]:
        """Empty if no target group has the host by its id."""
        if self.edge:
            return self.edge.target_groups["https"].arn
        groups = settings.attach_to.target_groups
        return next((group.arn for group in groups if not group.by_address), "")

    def _user_data(self, text: str, args: GitLabServerArgs) -> pulumi.Output[str]:
        # An unknown value among these leaves the whole unknown.
        inputs = pulumi.Output.all(self.volume_id, args.gitlab_rb, args.gitlab_rb_secrets)
        return inputs.apply(lambda values: boot.with_volume(text, values[0]))


def _allow_downloads_only(scope: Scope, firewall: Firewall, settings: GitLabSettings) -> None:
    """The host needs its packages and its image. Its own firewall keeps GitLab off these ports."""
    registry_port = settings.image.partition("/")[0].partition(":")[2]
    for port in {443, int(registry_port or 443)}:
        part = f"host-outbound-{port}"
        aws.vpc.SecurityGroupEgressRule(
            scope.name(part),
            security_group_id=firewall.id,
            ip_protocol="tcp",
            from_port=port,
            to_port=port,
            cidr_ipv4="0.0.0.0/0",
            tags=scope.tags(part),
            opts=scope.options(),
        )


def _log_group(scope: Scope, name: str, settings: GitLabSettings) -> aws.cloudwatch.LogGroup:
    return aws.cloudwatch.LogGroup(
        scope.name(children.LOGS),
        name=name,
        retention_in_days=settings.log_retention_days,
        tags=scope.tags(children.LOGS),
        opts=scope.options(),
    )


def _as_adopted(encoded: str | None) -> dict[str, pulumi.Output[str]]:
    """The input that holds an adopted host's user data, which may have secrets or be compressed."""
    try:
        text = payloads.decoded(encoded or "").decode()
    except UnicodeDecodeError:
        return {"user_data_base64": pulumi.Output.secret(encoded or "")}
    return {"user_data": pulumi.Output.secret(text)} if text else {}
