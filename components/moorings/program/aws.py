"""The network, GitLab and its runners."""

from asyncio import Future, ensure_future
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pulumi

from moorings.arguments.outputs import Input, wait
from moorings.aws import (
    GitLabServer,
    GitLabServerArgs,
    GitLabSettings,
    Network,
    NetworkArgs,
    RunnerFleet,
    RunnerFleetArgs,
    RunnerSettings,
)
from moorings.aws.gitlab import guards as gitlab_guards
from moorings.aws.runners import guards as runner_guards
from moorings.component.state import deployed
from moorings.errors import Refusal
from moorings.lifecycle.properties import UNKNOWN
from moorings.program.credentials import refuse_stored_credentials
from moorings.program.existing_vpc import ExistingVpc, Layout, layout_of
from moorings.settings import StackSettings


class AwsSystems:
    def __init__(self, settings: StackSettings) -> None:
        if not pulumi.Config("aws").get("allowedAccountIds"):
            raise Refusal(
                "This stack does not pin its AWS account, so the wrong credentials would deploy "
                "it. Run `pulumi config set --path 'aws:allowedAccountIds[0]' ACCOUNT_ID`."
            )
        refuse_stored_credentials("aws")
        self._network = vpc = _read_network(settings)
        self._layout = (
            wait(layout_of(vpc)) if isinstance(vpc, ExistingVpc) else Layout(vpc.cidr, {})
        )
        self._gitlab = _read_gitlab(settings, self._layout.cidr) if "gitlab" in settings else None
        self._runners = _read_runners(settings, self._gitlab) if "runners" in settings else None
        self._checks: list[Future[Any]] = []
        if self._gitlab:
            self._checks.append(ensure_future(self._check_gitlab(self._gitlab)))
        if self._runners:
            self._checks.append(
                ensure_future(runner_guards.check("runners", self._runners, None, ()))
            )

    def preflight(self) -> None:
        if isinstance(self._network, NetworkArgs):
            Network.preflight("network", self._network)
        for check in self._checks:
            wait(check)

    def deploy(self) -> dict[str, Any]:
        vpc = self._network
        network = Network("network", vpc) if isinstance(vpc, NetworkArgs) else vpc
        outputs: dict[str, Any] = {
            "network": {
                "vpcId": network.vpc_id,
                "privateSubnetIds": network.private_subnet_ids,
                "publicSubnetIds": network.public_subnet_ids,
            }
        }
        client_groups = []
        if self._gitlab:
            server = self._deploy_gitlab(network, self._gitlab)
            client_groups.append(server.client_security_group_id)
            outputs["gitlab"] = server.outputs
        if self._runners:
            args = RunnerFleetArgs(
                **vars(self._runners),
                vpc_id=network.vpc_id,
                subnet_ids=network.private_subnet_ids,
                security_group_ids=client_groups,
            )
            outputs["runners"] = RunnerFleet("runners", args).outputs
        return outputs

    @property
    def _zones(self) -> Sequence[str]:
        """That of each private subnet."""
        if isinstance(self._network, NetworkArgs):
            return self._network.zones
        return [self._layout.zones[each] for each in self._network.private_subnet_ids]

    async def _check_gitlab(self, gitlab: GitLabSettings) -> None:
        vpc, zone = self._network, gitlab.availability_zone
        is_placed = zone in self._zones
        subnet = (
            self._host_subnet(vpc, gitlab) if isinstance(vpc, ExistingVpc) and is_placed else None
        )
        if isinstance(vpc, NetworkArgs) and not (await deployed(Network.TYPE, "network")).resources:
            subnet = UNKNOWN  # A new one, whatever the host is in now.
        await gitlab_guards.check("gitlab", gitlab, subnet, None, ())
        if not is_placed:
            raise Refusal(
                "The network has no private subnet in gitlab.availabilityZone. "
                f"Choose one of {', '.join(self._zones)}."
            )
        # Adopted load balancers stay in the subnets that they came with.
        is_pinned = any("subnets" in each for each in gitlab.adopted.pins.values())
        if isinstance(vpc, ExistingVpc) and not is_pinned:
            zones = self._balancer_subnets(vpc, gitlab)
            if len(zones) < 2 or zone not in zones:
                raise Refusal(
                    f"GitLab's load balancers need subnets in {zone} and in another zone. Add them "
                    f"to network.{'private' if gitlab.internal else 'public'}SubnetIds."
                )

    def _deploy_gitlab(
        self, network: Network | ExistingVpc, gitlab: GitLabSettings
    ) -> GitLabServer:
        balancer_subnets: Sequence[Input[str]] = (
            network.private_subnet_ids if gitlab.internal else network.public_subnet_ids
        )
        if isinstance(network, ExistingVpc):
            balancer_subnets = list(self._balancer_subnets(network, gitlab).values())
        if not gitlab.internal:
            # The VPC's own hosts reach a public load balancer from outside, through NAT.
            nat = [pulumi.Output.concat(ip, "/32") for ip in network.nat_public_ips]
            gitlab = replace(gitlab, allowed_cidrs=[*gitlab.allowed_cidrs, *nat])
        args = GitLabServerArgs(
            **vars(gitlab),
            vpc_id=network.vpc_id,
            subnet_id=self._host_subnet(network, gitlab),
            load_balancer_subnet_ids=balancer_subnets,
        )
        return GitLabServer("gitlab", args)

    def _host_subnet(self, network: Network | ExistingVpc, gitlab: GitLabSettings) -> Input[str]:
        return network.private_subnet_ids[self._zones.index(gitlab.availability_zone)]

    def _balancer_subnets(self, vpc: ExistingVpc, gitlab: GitLabSettings) -> dict[str, str]:
        ids = vpc.private_subnet_ids if gitlab.internal else vpc.public_subnet_ids
        return self._layout.one_for_each_zone(ids)


def _read_network(settings: StackSettings) -> NetworkArgs | ExistingVpc:
    if "network" not in settings:
        raise Refusal(
            "This stack has no network to deploy into. Set network.zones for a new VPC, or "
            "network.vpcId and network.privateSubnetIds for one that exists."
        )
    if "vpcId" in settings.raw("network"):
        return settings.read("network", ExistingVpc)
    return settings.read_tagged("network", NetworkArgs)


def _read_gitlab(settings: StackSettings, cidr: str) -> GitLabSettings:
    # An adopted server's boot settings are all written out, so that a change to one shows.
    defaults = {} if "adopted" in settings.raw("gitlab") else {"trustedProxies": [cidr]}
    return settings.read_tagged("gitlab", GitLabSettings, defaults)


def _read_runners(settings: StackSettings, gitlab: GitLabSettings | None) -> RunnerSettings:
    defaults = {"gitlabUrl": gitlab.url} if gitlab else {}
    return settings.read_tagged("runners", RunnerSettings, defaults)
