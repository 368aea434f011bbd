"""Runs every guard before a GitLab server declares a resource."""

import json
from asyncio import ensure_future, gather, to_thread
from collections.abc import Iterator, Mapping, Sequence

import pulumi

from moorings.arguments.outputs import existing
from moorings.aws import neighbours
from moorings.aws.gitlab import children
from moorings.aws.gitlab.boot.configuration import gitlab_rb_problems
from moorings.aws.gitlab.guards.decision import Decision, decide
from moorings.aws.gitlab.guards.evidence import evidence_of
from moorings.aws.gitlab.guards.facts import ServerFacts
from moorings.aws.gitlab.guards.gathering import gather_facts
from moorings.aws.gitlab.guards.published import publication_problems
from moorings.aws.gitlab.registry import Images
from moorings.aws.gitlab.settings.args import GitLabServerArgs, GitLabSettings
from moorings.aws.roles import name_problems
from moorings.component.lookups import is_mocked, look_up, once_per_run
from moorings.component.provider import provider_setting, require_same_aws_region
from moorings.component.state import deployed
from moorings.component.stored import Deployed, stored_value
from moorings.errors import refuse_any
from moorings.problems import Problem


async def check(
    name: str,
    settings: GitLabSettings,
    subnet_id: object,
    opts: pulumi.InvokeOptions | None,
    formerly: Sequence[str],
) -> tuple[ServerFacts, Decision]:
    """Takes resolved settings."""
    refuse_any(
        name,
        [
            *name_problems(name),
            *settings.problems(),
            *_tag_problems(settings, opts),
            *gitlab_rb_problems(settings),
            *settings.cutover_problems(),
        ],
    )
    state = await deployed(children.COMPONENT, name, formerly)
    await require_same_aws_region(name, state.find(children.CLIENTS), opts)
    facts, zones = await gather(
        gather_facts(name, settings, subnet_id, opts, formerly),
        _new_balancer_zones(settings, state, opts),
    )
    decision = decide(name, settings, subnet_id, facts)
    refuse_any(name, _zone_problems(settings, zones))
    refuse_any(name, await _image_problems(name, settings, decision, facts))
    await neighbours.admit_server(
        neighbours.Server(
            name=name, formerly=formerly, url=settings.url, is_isolated=decision.extras.is_isolated
        )
    )
    return facts, decision


async def _image_problems(
    name: str, settings: GitLabSettings, decision: Decision, facts: ServerFacts
) -> list[Problem]:
    """Asks only for a new host, and only about a release that its data has not run."""
    volume = decision.choice.volume
    has_run = volume is not None and settings.release in evidence_of(volume, facts).releases
    if not decision.action.launches or has_run or settings.allow_unlisted_version or is_mocked():
        return []
    return await once_per_run(
        (name, settings.image), lambda: ensure_future(_ask_the_registry(name, settings))
    )


async def _ask_the_registry(name: str, settings: GitLabSettings) -> list[Problem]:
    images, doubts = Images(settings.image_registry, settings.edition), list[str]()
    problems = await to_thread(list, publication_problems(settings.release, images, doubts.append))
    for doubt in doubts:
        pulumi.log.warn(f"{name}: {doubt}")
    return problems


async def _new_balancer_zones(
    settings: GitLabSettings, state: Deployed, opts: pulumi.InvokeOptions | None
) -> dict[str, str]:
    """Each subnet's zone. Empty if the load balancers stay where they are, or are not known yet."""
    if not isinstance(settings, GitLabServerArgs) or has_pinned_balancers(settings):
        return {}
    wanted = [existing(subnet) for subnet in settings.load_balancer_subnet_ids]
    in_use = stored_value(state.find(children.WEB_BALANCER), "inputs", "subnets") or []
    if None in wanted or set(wanted) == set(in_use):
        return {}
    found = await gather(*(look_up("aws:ec2/getSubnet", opts, id=subnet) for subnet in wanted))
    return {subnet["id"]: subnet["availabilityZone"] for subnet in found if "id" in subnet}


def has_pinned_balancers(settings: GitLabSettings) -> bool:
    """Adopted load balancers, and the user's own, stay in the subnets that they came with."""
    is_adopted = any("subnets" in pins for pins in settings.adopted.pins.values())
    return is_adopted or settings.front_end is not None


def _zone_problems(
    settings: GitLabSettings, zones_by_subnet: Mapping[str, str]
) -> Iterator[Problem]:
    """A load balancer sends no traffic to a host outside its zones."""
    zones, host_zone = sorted(zones_by_subnet.values()), settings.availability_zone
    if zones and (host_zone not in zones or len(zones) < 2 or len(set(zones)) < len(zones)):
        yield Problem(
            "balancer-zones",
            f"loadBalancerSubnetIds are in {', '.join(zones)}. Give one subnet in {host_zone}, "
            "where the host is, and one in each of one or more other zones.",
        )


def _tag_problems(settings: GitLabSettings, opts: pulumi.InvokeOptions | None) -> Iterator[Problem]:
    defaults = json.loads(provider_setting("aws", "default_tags", opts) or "{}")
    for key, value in {**(defaults.get("tags") or {}), **settings.tags}.items():
        if value == "":
            yield Problem(
                "empty-tag",
                f"the tag {key} is empty, which makes the provider rewrite all the data volume's "
                "tags, and erase the record of its version. Give it a value, or remove it.",
            )
