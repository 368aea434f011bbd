"""The network and GitLab."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.arguments import Arguments, Input
from moorings.aws import GitLabServer, GitLabServerArgs, GitLabSettings, Network, NetworkArgs
from moorings.errors import Refusal
from moorings.settings import StackSettings


@dataclass(frozen=True, kw_only=True)
class ExistingVpc(Arguments):
    vpc_id: Input[str]
    private_subnet_ids: Sequence[Input[str]]
    public_subnet_ids: Sequence[Input[str]] = ()
    nat_public_ips: Sequence[Input[str]] = ()


class AwsSystems:
    def __init__(self, settings: StackSettings) -> None:
        if not pulumi.Config("aws").get("allowedAccountIds"):
            raise Refusal(
                "This stack does not pin its AWS account, so the wrong credentials would deploy "
                "it. Run `pulumi config set --path 'aws:allowedAccountIds[0]' ACCOUNT_ID`."
            )
        if "network" not in settings:
            raise Refusal(
                "This stack has no network to deploy into. Set network.zones for a new VPC, or "
                "network.vpcId and network.privateSubnetIds for one that exists."
            )
        self._network: NetworkArgs | ExistingVpc
        if "vpcId" in settings.raw("network"):
            self._network = settings.read("network", ExistingVpc)
            cidr = aws.ec2.get_vpc(id=str(self._network.vpc_id)).cidr_block
            self._zones = [
                aws.ec2.get_subnet(id=str(subnet)).availability_zone
                for subnet in self._network.private_subnet_ids
            ]
        else:
            self._network = settings.read_tagged("network", NetworkArgs)
            cidr, self._zones = self._network.cidr, list(self._network.zones)

        self._gitlab = None
        if "gitlab" in settings:
            if settings.holds_secret("gitlab"):
                raise Refusal(
                    "A gitlab setting is a secret, and would reach user data in clear. Put it in "
                    "an SSM parameter, and name that in gitlab.gitlabRbSecrets."
                )
            defaults = {"trustedProxies": [cidr]}
            self._gitlab = settings.read_tagged("gitlab", GitLabSettings, defaults)

    def preflight(self) -> None:
        if isinstance(self._network, NetworkArgs):
            Network.preflight("network", self._network)
        if self._gitlab:
            subnet = None
            if (
                isinstance(self._network, ExistingVpc)
                and self._gitlab.availability_zone in self._zones
            ):
                subnet = self._host_subnet(self._network, self._gitlab)
                if not (self._gitlab.internal or self._network.public_subnet_ids):
                    raise Refusal("A public GitLab needs network.publicSubnetIds. Add them.")
            GitLabServer.preflight("gitlab", self._gitlab, subnet)
            if self._gitlab.availability_zone not in self._zones:
                raise Refusal(
                    "The network has no private subnet in gitlab.availabilityZone. "
                    f"Choose one of {', '.join(self._zones)}."
                )

    def deploy(self) -> dict[str, Any]:
        """Declare the components, and return the stack's outputs."""
        vpc = self._network
        network = Network("network", vpc) if isinstance(vpc, NetworkArgs) else vpc
        outputs: dict[str, Any] = {
            "network": {
                "vpcId": network.vpc_id,
                "privateSubnetIds": network.private_subnet_ids,
                "publicSubnetIds": network.public_subnet_ids,
            }
        }
        if self._gitlab:
            outputs["gitlab"] = self._deploy_gitlab(network, self._gitlab).outputs
        return outputs

    def _deploy_gitlab(
        self, network: Network | ExistingVpc, gitlab: GitLabSettings
    ) -> GitLabServer:
        balancer_subnets = network.private_subnet_ids
        if not gitlab.internal:
            balancer_subnets = network.public_subnet_ids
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
