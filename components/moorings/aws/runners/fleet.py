"""The runner fleet. A runner's identity is its token, so nothing here ever calls GitLab."""

from dataclasses import replace
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.adoption import OldHost, what_stops_running
from moorings.arguments import settled
from moorings.aws.firewall import Firewall
from moorings.aws.launching import launch_problems, operating_system_problems, user_data_problems
from moorings.aws.roles import Account, HostRole, name_problems
from moorings.aws.rolling.args import RollingGroupArgs
from moorings.aws.rolling.group import RollingGroup
from moorings.aws.rolling.rollout import AutomaticRollout, NoRollout
from moorings.aws.runners import permissions
from moorings.aws.runners.args import (
    NEED_A_NEW_HOST,
    RunnerFleetArgs,
    RunnerSettings,
)
from moorings.aws.runners.boot import render_manager, render_worker
from moorings.aws.runners.cache import cache_bucket
from moorings.aws.runners.manager_boot import ManagerBoot
from moorings.aws.runners.token import Token, version_of
from moorings.component import Scope
from moorings.errors import Refusal, refuse_any
from moorings.lookups import look_up

_HOOK_SECONDS = 1800
_SHORTEN = "Shorten the snippets, or have them fetch what is large."
# As long as the names that are not known before the first update.
_SOME_NAMES = dict.fromkeys(
    ("token_parameter", "worker_group", "cache_bucket", "log_group"), "x" * 63
)


class RunnerFleet(pulumi.ComponentResource):
    """`moorings:aws:RunnerFleet`: one runner manager, and spot workers that scale to zero."""

    def __init__(
        self, name: str, args: RunnerFleetArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("moorings:aws:RunnerFleet", name, None, opts)
        self._scope = scope = Scope(self, name, args.tags, args.pins)
        self._args = args
        self.preflight(name, args, scope.lookup)
        if args.cutover and args.adopted.host:
            _announce_cutover(self, args.adopted.host, scope.lookup)
        account = Account.current(scope.lookup)

        self.token = token = Token(scope, args)
        self.cache = None if args.cache_bucket else cache_bucket(scope, args.cache_expiry_days)
        bucket = self.cache.bucket if self.cache else args.cache_bucket
        assert bucket is not None
        self.log_group = aws.cloudwatch.LogGroup(
            scope.name("logs"),
            retention_in_days=args.log_retention_days,
            tags=scope.tags("logs"),
            opts=scope.options(),
        )

        self.manager_firewall, self.manager_role = self._access("manager", args.manager_policy_arns)
        self.worker_firewall, self.worker_role = self._access("worker", args.worker_policy_arns)
        self.worker_firewall.admit("ssh", 22, self.manager_firewall)

        self.workers = self._workers()
        self.manager_role.grant(
            "run", permissions.to_run(account, token.name, bucket, self.log_group)
        )
        self.manager_role.grant("scale", permissions.to_scale(account, self.workers.group))
        names = pulumi.Output.all(
            gitlab_url=args.gitlab_url,
            token_parameter=token.name,
            token_version=token.version,
            worker_group=self.workers.group_name,
            cache_bucket=bucket,
            log_group=self.log_group.name,
        )
        self.manager = self._manager(
            names.apply(lambda known: _manager_user_data(args, account.region, known))
        )
        self.manager_role.grant("signal", permissions.to_signal(self.manager.group))

        self.outputs = {
            "managerGroup": self.manager.group_name,
            "workerGroup": self.workers.group_name,
            "cacheBucket": bucket,
            "logGroup": self.log_group.name,
            "bootUnverified": args.old_host is not None,
        }
        self.register_outputs(self.outputs)

    @staticmethod
    def preflight(
        name: str, settings: RunnerSettings, opts: pulumi.InvokeOptions | None = None
    ) -> None:
        """Raise what the constructor would refuse, and register nothing."""
        refuse_any(name, [*name_problems(name), *settings.problems()])
        if settings.token is not None and name.lower().startswith(("aws", "ssm")):
            raise Refusal(f"{name}: SSM reserves names that start with aws or ssm. Rename it.")
        settings.require_unchanged(name, NEED_A_NEW_HOST)
        url = settled(settings.gitlab_url) or "https://gitlab.example.com"
        region = look_up(aws.get_region, opts=opts).region
        known = {**_SOME_NAMES, "gitlab_url": url, "token_version": 100}
        problems = [
            *user_data_problems(_manager_user_data(settings, region, known), _SHORTEN),
            *user_data_problems(_worker_user_data(settings), _SHORTEN),
            *_worker_group(settings, subnet_ids=["any"]).problems(),
        ]
        for image, types in (
            (settings.ami, [settings.manager_instance_type]),
            (settings.worker_ami or settings.ami, settings.worker_instance_types),
        ):
            if ami := settled(image):
                problems += launch_problems(ami, types, opts)
        if settings.cutover:
            problems += operating_system_problems(settings, settings.ami, opts)
        refuse_any(name, dict.fromkeys(problems))
        if settings.token_parameter is not None:
            version_of(name, settings.token_parameter, opts)

    def _access(self, part: str, policy_arns: Any) -> tuple[Firewall, HostRole]:
        firewall = Firewall(self._scope, part, self._args.vpc_id, f"GitLab runner {part}")
        firewall.allow_all_outbound()
        return firewall, HostRole(self._scope, part, policy_arns, self._args.permissions_boundary)

    def _workers(self) -> RollingGroup:
        args = _worker_group(
            self._args,
            subnet_ids=self._args.subnet_ids,
            security_group_ids=[self.worker_firewall.id, *self._args.security_group_ids],
            instance_profile=self.worker_role.profile.name,
        )
        return RollingGroup(self._scope.name("workers"), args, self._scope.options())

    def _manager(self, user_data: pulumi.Output[str]) -> RollingGroup:
        args = RollingGroupArgs(
            ami=self._args.ami,
            instance_types=[self._args.manager_instance_type],
            subnet_ids=self._args.subnet_ids,
            security_group_ids=[self.manager_firewall.id, *self._args.security_group_ids],
            instance_profile=self.manager_role.profile.name,
            user_data=user_data,
            min_size=1,
            max_size=1,
            # The old manager goes first: a starting one deletes the workers that it finds.
            rollout=AutomaticRollout(
                min_in_service=0, pause_seconds=30, ready_timeout_seconds=_HOOK_SECONDS
            ),
            drain_timeout_seconds=_HOOK_SECONDS,
            suspended_processes=["AZRebalance"],
            tags=self._args.tags,
        )
        if self._args.old_host:
            # Its group is pinned to the old template, and its host answers no hook of ours.
            args = replace(args, rollout=NoRollout(), drain_timeout_seconds=None)
        options = self._scope.options(depends_on=list(self.manager_role.policies))
        return RollingGroup(self._scope.name("manager"), args, options)


def _announce_cutover(fleet: pulumi.Resource, old: OldHost, opts: pulumi.InvokeOptions) -> None:
    """The old manager's id is that of its launch template."""
    running = look_up(
        aws.ec2.get_instances, instance_tags={"aws:ec2launchtemplate:id": old.id}, opts=opts
    )
    if running.ids:
        template = look_up(aws.ec2.get_launch_template, id=old.id, opts=opts)
        pulumi.log.warn(what_stops_running(template.user_data or ""), fleet)


def _worker_group(settings: RunnerSettings, **placement: Any) -> RollingGroupArgs:
    """Fleeting alone decides when a worker goes, since only it knows which ones are busy."""
    return RollingGroupArgs(
        ami=settings.worker_ami or settings.ami,
        instance_types=settings.worker_instance_types,
        spot=settings.spot,
        user_data=_worker_user_data(settings),
        root_volume_size=settings.worker_volume_size,
        metadata_hop_limit=2,
        min_size=0,
        max_size=settings.max_workers,
        rollout=NoRollout(),
        protect_from_scale_in=True,
        suspended_processes=["AZRebalance"],
        tags=settings.tags,
        **placement,
    )


def _worker_user_data(settings: RunnerSettings) -> str:
    return render_worker(
        ca_certificate=settings.ca_certificate,
        snippets=settings.worker_snippets,
        revision=settings.boot_revision,
    )


def _manager_user_data(settings: RunnerSettings, region: str, known: Any) -> str:
    return render_manager(
        ManagerBoot(
            version=settings.version,
            plugin_version=settings.plugin_version,
            region=region,
            max_workers=settings.max_workers,
            jobs_per_worker=settings.jobs_per_worker,
            max_uses_per_worker=settings.max_uses_per_worker,
            idle_policies=settings.idle_policies,
            docker=settings.docker,
            ca_certificate=settings.ca_certificate,
            snippets=settings.manager_snippets,
            max_drain_minutes=settings.max_drain_minutes,
            revision=settings.boot_revision,
            **{**known, "token_version": int(known["token_version"])},
        )
    )
