"""The network, GitLab and its runners."""

from asyncio import ensure_future
from collections.abc import Awaitable, Iterator, Sequence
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
)
from moorings.aws.gitlab.guards import preflight as gitlab_guards
from moorings.aws.network import guards as network_guards
from moorings.aws.runners import guards as runner_guards
from moorings.aws.runners.children import component_name
from moorings.component.state import deployed
from moorings.errors import refusal
from moorings.lifecycle.properties import UNKNOWN
from moorings.program.existing_vpc import ExistingVpc, Layout, layout_of
from moorings.program.fleets import FleetSettings, read_fleets
from moorings.program.preflight import Checks
from moorings.settings import StackSettings


class AwsSystems:
    def __init__(self, settings: StackSettings) -> None:
        self._network = vpc = _read_network(settings)
        self._layout = (
            wait(layout_of(vpc)) if isinstance(vpc, ExistingVpc) else Layout(vpc.cidr, {})
        )
        self._gitlab = _read_gitlab(settings, self._layout.cidr) if "gitlab" in settings else None
        self._fleets = read_fleets(
            settings, {"gitlabUrl": self._gitlab.url} if self._gitlab else {}
        )
        self._checks = Checks(self._guards())
        self.components: dict[str, Any] = {}

    def preflight(self) -> None:
        self._checks.require_all()

    def _guards(self) -> Iterator[Awaitable[object]]:
        if isinstance(self._network, NetworkArgs):
            yield network_guards.check("network", self._network, None, ())
        servers = [ensure_future(self._check_gitlab(self._gitlab))] if self._gitlab else []
        yield from servers
        for name, fleet in self._fleets.items():
            yield self._check_fleet(component_name(name), fleet, servers)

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
        self.components["network"] = network
        client_group = None
        if self._gitlab:
            server = self.components["gitlab"] = self._deploy_gitlab(network, self._gitlab)
            client_group = server.client_security_group_id
            outputs["gitlab"] = server.outputs
        for name, fleet in self._fleets.items():
            place: dict[str, Any] = {
                "vpc_id": network.vpc_id,
                "subnet_ids": fleet.subnet_ids or network.private_subnet_ids,
            }
            args = RunnerFleetArgs(**vars(_with_client_group(fleet, client_group)) | place)
            fleet_outputs = outputs.setdefault("runners", {})
            component = RunnerFleet(component_name(name), args)
            if name is None:
                self.components["runners"] = component
            else:
                self.components.setdefault("fleets", {})[name] = component
                fleet_outputs = fleet_outputs.setdefault("fleets", {}).setdefault(name, {})
            fleet_outputs |= component.outputs
        return outputs

    @property
    def _zones(self) -> Sequence[str]:
        """The zone of each private subnet."""
        if isinstance(self._network, NetworkArgs):
            return self._network.zones
        return [self._layout.zones[subnet] for subnet in self._network.private_subnet_ids]

    async def _check_gitlab(self, gitlab: GitLabSettings) -> None:
        vpc, zone = self._network, gitlab.availability_zone
        is_placed = zone in self._zones
        subnet = (
            self._host_subnet(vpc, gitlab) if isinstance(vpc, ExistingVpc) and is_placed else None
        )
        if isinstance(vpc, NetworkArgs) and not (await deployed(Network.TYPE, "network")).resources:
            subnet = UNKNOWN  # The network is new, so the subnet will be too.
        await gitlab_guards.check("gitlab", gitlab, subnet, None, ())
        if not is_placed:
            raise refusal(
                "no-subnet-in-zone",
                "The network has no private subnet in gitlab.availabilityZone. "
                f"Choose one of {', '.join(self._zones)}.",
            )
        if isinstance(vpc, ExistingVpc) and not gitlab_guards.has_pinned_balancers(gitlab):
            zones = self._balancer_subnets(vpc, gitlab)
            if len(zones) < 2 or zone not in zones:
                raise refusal(
                    "too-few-subnets",
                    f"GitLab's load balancers need subnets in {zone} and in another zone. Add them "
                    f"to network.{'private' if gitlab.internal else 'public'}SubnetIds.",
                )

    async def _check_fleet(
        self, name: str, fleet: FleetSettings, servers: Sequence[Awaitable[object]]
    ) -> None:
        vpc = self._network
        known = vpc.private_subnet_ids if isinstance(vpc, ExistingVpc) else ()
        if foreign := [subnet for subnet in fleet.subnet_ids if subnet not in known]:
            raise refusal(
                "foreign-subnet",
                f"subnetIds has {', '.join(foreign)}, and network.privateSubnetIds does not. "
                "Choose among those, or remove subnetIds to use every private subnet.",
                name,
            )
        gitlab = await deployed(GitLabServer.TYPE, "gitlab")
        client_group = gitlab.outputs.get("clientSecurityGroupId", UNKNOWN)
        await runner_guards.check(
            name,
            _with_client_group(fleet, client_group if self._gitlab else None),
            None,
            (),
            servers,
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
        raise refusal(
            "missing-setting",
            "This stack has no network to deploy into. Set network.zones for a new VPC, or "
            "network.vpcId and network.privateSubnetIds for one that exists.",
        )
    if "vpcId" in settings.raw("network"):
        return settings.read("network", ExistingVpc)
    return settings.read_tagged("network", NetworkArgs)


def _read_gitlab(settings: StackSettings, cidr: str) -> GitLabSettings:
    # An adopted server's boot settings are all written out, so that a change to one shows.
    defaults = {} if "adopted" in settings.raw("gitlab") else {"trustedProxies": [cidr]}
    return settings.read_tagged("gitlab", GitLabSettings, defaults)


def _with_client_group(fleet: FleetSettings, client_group: Input[str] | None) -> FleetSettings:
    """Add the security group that GitLab admits. Adopted hosts keep their own groups."""
    if client_group is None or fleet.adopted_boot:
        return fleet
    return replace(fleet, security_group_ids=[client_group, *fleet.security_group_ids])
