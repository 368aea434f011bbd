"""Decides what an update will do to the host and its data, or refuses it. Registers nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

import pulumi
import pulumi_aws as aws

from moorings import stack_state
from moorings.arguments import Input, settled
from moorings.aws.gitlab import guards
from moorings.aws.gitlab.args import NEED_A_NEW_HOST, GitLabSettings
from moorings.aws.gitlab.boot import BootSettings, render_user_data
from moorings.aws.gitlab.cutover import cutover_problems
from moorings.aws.gitlab.data import Data, choose_data
from moorings.aws.gitlab.machine import machine_problems, resize_problems
from moorings.aws.gitlab.records import ADOPTED, BLANK, Deployment
from moorings.aws.gitlab.survey import Survey
from moorings.aws.launching import user_data_problems
from moorings.aws.roles import name_problems
from moorings.errors import Refusal, refuse_any
from moorings.lookups import look_up
from moorings.running_cli import running_cli

# Stands in for an id that does not exist yet, and has the same length.
_SOME_VOLUME = "vol-" + "0" * 17
_RETRIES_SAFELY_SINCE = (3, 131)
_SHORTEN = "Move long gitlab.rb values to SSM parameters, and name those among its secrets."


@dataclass(frozen=True, kw_only=True)
class Plan:
    data: Data
    boot: BootSettings
    deployment: Deployment
    cuts_over: bool
    """This update replaces an adopted host."""
    snapshots: bool
    """The volume gets a snapshot before the new host has it."""


def make_plan(settings: GitLabSettings, survey: Survey) -> Plan:
    name, opts = survey.name, survey.opts
    refuse_any(name, [*name_problems(name), *settings.problems()])
    settings.require_unchanged(name, NEED_A_NEW_HOST)
    volumes = survey.own_volumes()
    data = choose_data(settings, survey, volumes)

    ami = settled(settings.ami)
    gitlab_rb = settled(settings.gitlab_rb)
    secrets = settled(settings.gitlab_rb_secrets)
    boot = BootSettings(
        release=settings.release,
        region=look_up(aws.get_region, opts=opts).region,
        domain=settings.web_domains["web"],
        ssh_domain=settings.git_domain,
        registry_domain=settings.web_domains.get("registry"),
        admin_ssh_keys=settings.admin_ssh_keys,
        trusted_proxies=settings.trusted_proxies,
        gitlab_rb=gitlab_rb or {},
        gitlab_rb_secrets=secrets or {},
        revision=settings.boot_revision,
        may_format=data.source == BLANK,
    )
    user_data = render_user_data(boot, _SOME_VOLUME)
    digest = sha256(f"{ami} {user_data}".encode()).hexdigest()[:12]
    if None in (ami, gitlab_rb, secrets):
        digest = "unknown"  # Only in a preview, where the engine also expects a new host.
    if settings.old_host:
        digest = ADOPTED

    live = guards.live_volume(volumes)
    last_host = live.deployment.host if live and live.deployment else 0
    before = data.found.deployment if data.found else None
    same_host = before == Deployment(settings.release, last_host, digest)
    deployment = Deployment(settings.release, last_host if same_host else last_host + 1, digest)

    problems = [*user_data_problems(user_data, _SHORTEN), *_certificate_problems(settings, opts)]
    if data.found:
        key = settled(settings.kms_key_arn)
        problems += guards.volume_problems(settings, key, data.found, data.source is not None)
        problems += guards.upgrade_problems(settings.release, data.found)
    launches = not settings.old_host and not (same_host and data.found and data.found.attached)
    cuts_over = launches and settings.adopted.host is not None and last_host <= 1
    if cuts_over:
        problems += cutover_problems(settings, survey.owner.stored(), opts)
    if not launches:
        problems += resize_problems(settings, survey)
    elif ami:
        problems += machine_problems(settings, ami, opts)
    refuse_any(name, problems)
    if volumes and (launches or data.retired):
        _check_state(data, survey)

    return Plan(
        data=data,
        boot=boot,
        deployment=deployment,
        cuts_over=cuts_over,
        snapshots=_snapshots(settings, data, survey, same_host),
    )


def check_placement(
    settings: GitLabSettings, plan: Plan, subnet: Input[str], survey: Survey
) -> None:
    name, opts = survey.name, survey.opts
    subnet_id = settled(subnet)
    in_use = survey.interface_subnets()
    if subnet_id in in_use:
        return
    if in_use and plan.data.found and plan.data.found.attached:
        raise Refusal(
            f"{name}: the host is in {in_use[0]}, and another subnet would rebuild it. Keep that "
            "subnet, or run `pulumi destroy --exclude-protected` first, which leaves the data."
        )
    zone = (
        look_up(aws.ec2.get_subnet, id=subnet_id, opts=opts).availability_zone
        if subnet_id
        else None
    )
    if zone not in (None, settings.availability_zone):
        raise Refusal(
            f"{name}: {subnet_id} is in {zone}. Choose a subnet in {settings.availability_zone}."
        )


def _snapshots(settings: GitLabSettings, data: Data, survey: Survey, same_host: bool) -> bool:
    if data.found is None or settings.old_host:
        return False
    if data.found.deployment is None:
        return data.source in (None, ADOPTED)  # Ours are still blank, or a snapshot's copy.
    # It stays declared until the next one, unless someone has pruned it.
    return not same_host or survey.has_snapshot_before(data.found.id, data.found.deployment.host)


def _check_state(data: Data, survey: Survey) -> None:
    name, stored = survey.name, survey.owner.stored()
    retry = list(guards.interrupted_replacement_problems(stored, stack_state.qualified_stack()))
    if retry and running_cli().version() < _RETRIES_SAFELY_SINCE:
        refuse_any(name, retry)
    own = [data.found] if data.found and data.source else []
    refuse_any(name, guards.forgotten_volume_problems([*own, *data.retired], stored))
    if data.found and not data.found.attached:
        refuse_any(name, guards.stray_host_problems(survey.hosts(), stored))


def _certificate_problems(
    settings: GitLabSettings, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    if settings.certificate_arn is not None:
        return
    zone_id = settled(settings.validation_zone_id or settings.hosted_zone_id)
    if zone_id and look_up(aws.route53.get_zone, zone_id=zone_id, opts=opts).private_zone:
        yield (
            f"{zone_id} is a private zone, where ACM cannot validate a certificate. Name a public "
            "zone as the validation zone, or give the ARN of a certificate of your own."
        )
