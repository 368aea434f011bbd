"""The network, GitLab and its runners."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.arguments import Arguments, Input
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
from moorings.errors import Refusal
from moorings.lookups import look_up
from moorings.program.credentials import refuse_stored_credentials
from moorings.settings import StackSettings


@dataclass(frozen=True, kw_only=True)
class ExistingVpc(Arguments):
    vpc_id: str
    private_subnet_ids: Sequence[str]
    public_subnet_ids: Sequence[str] = ()
    nat_public_ips: Sequence[str] = ()


class AwsSystems:
    def __init__(self, settings: StackSettings) -> None:
        if not pulumi.Config("aws").get("allowedAccountIds"):
            raise Refusal(
                "This stack does not pin its AWS account, so the wrong credentials would deploy "
                "it. Run `pulumi config set --path 'aws:allowedAccountIds[0]' ACCOUNT_ID`."
            )
        refuse_stored_credentials("aws")
        self._network, cidr, self._zones = _read_network(settings)
        self._gitlab = _read_gitlab(settings, cidr) if "gitlab" in settings else None
        self._runners = _read_runners(settings, self._gitlab) if "runners" in settings else None

    def preflight(self) -> None:
        if isinstance(self._network, NetworkArgs):
            Network.preflight("network", self._network)
        if self._gitlab:
            self._preflight_gitlab(self._gitlab)
        if self._runners:
            RunnerFleet.preflight("runners", self._runners)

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

    def _preflight_gitlab(self, gitlab: GitLabSettings) -> None:
        placed = gitlab.availability_zone in self._zones
        subnet = None
        if isinstance(self._network, ExistingVpc):
            subnet = self._host_subnet(self._network, gitlab) if placed else None
            _check_balancer_subnets(self._network, gitlab)
        GitLabServer.preflight("gitlab", gitlab, subnet)
        if not placed:
            raise Refusal(
                "The network has no private subnet in gitlab.availabilityZone. "
                f"Choose one of {', '.join(self._zones)}."
            )

    def _deploy_gitlab(
        self, network: Network | ExistingVpc, gitlab: GitLabSettings
    ) -> GitLabServer:
        balancer_subnets: Sequence[Input[str]] = (
            network.private_subnet_ids if gitlab.internal else network.public_subnet_ids
        )
        if isinstance(network, ExistingVpc):
            balancer_subnets = list(_balancer_subnets(network, gitlab).values())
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


def _read_network(settings: StackSettings) -> tuple[NetworkArgs | ExistingVpc, str, list[str]]:
    """The network, its range, and the zone of each private subnet."""
    if "network" not in settings:
        raise Refusal(
            "This stack has no network to deploy into. Set network.zones for a new VPC, or "
            "network.vpcId and network.privateSubnetIds for one that exists."
        )
    if "vpcId" not in settings.raw("network"):
        new = settings.read_tagged("network", NetworkArgs)
        return new, new.cidr, list(new.zones)
    vpc = settings.read("network", ExistingVpc)
    zones = [_zone_of(each) for each in vpc.private_subnet_ids]
    return vpc, look_up(aws.ec2.get_vpc, id=vpc.vpc_id).cidr_block, zones


def _zone_of(subnet_id: str) -> str:
    return look_up(aws.ec2.get_subnet, id=subnet_id).availability_zone


def _balancer_subnets(vpc: ExistingVpc, gitlab: GitLabSettings) -> dict[str, str]:
    """The first of each zone, since a load balancer takes no more."""
    by_zone: dict[str, str] = {}
    for each in vpc.private_subnet_ids if gitlab.internal else vpc.public_subnet_ids:
        by_zone.setdefault(_zone_of(each), each)
    return by_zone


def _check_balancer_subnets(vpc: ExistingVpc, gitlab: GitLabSettings) -> None:
    zones = _balancer_subnets(vpc, gitlab)
    # Adopted load balancers stay in the subnets that they came with.
    if not gitlab.adopted.pins and (len(zones) < 2 or gitlab.availability_zone not in zones):
        raise Refusal(
            f"GitLab's load balancers need subnets in {gitlab.availability_zone} and in another "
            f"zone. Add them to network.{'private' if gitlab.internal else 'public'}SubnetIds."
        )


def _read_gitlab(settings: StackSettings, cidr: str) -> GitLabSettings:
    # An adopted server's boot settings are all written out, so that a change to one shows.
    defaults = {} if "adopted" in settings.raw("gitlab") else {"trustedProxies": [cidr]}
    return settings.read_tagged("gitlab", GitLabSettings, defaults)


def _read_runners(settings: StackSettings, gitlab: GitLabSettings | None) -> RunnerSettings:
    defaults = {"gitlabUrl": gitlab.url} if gitlab else {}
    return settings.read_tagged("runners", RunnerSettings, defaults)
