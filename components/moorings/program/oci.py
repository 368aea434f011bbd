"""The OKE cluster, with its network and hosts."""

from collections.abc import Awaitable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import pulumi

from moorings.component.state import deployed
from moorings.errors import refusal
from moorings.lifecycle.properties import UNKNOWN
from moorings.oci import (
    OkeBastion,
    OkeBastionArgs,
    OkeCluster,
    OkeClusterArgs,
    OkeClusterSettings,
    OkeNetwork,
    OkeNetworkArgs,
    OkeOperator,
    OkeOperatorArgs,
)
from moorings.oci.cluster import guards as cluster_guards
from moorings.oci.hosts import guards as host_guards
from moorings.oci.hosts.args import BastionSettings, HostSettings, OperatorSettings
from moorings.oci.network import guards as network_guards
from moorings.oci.network.children import SUBNET, Role
from moorings.oci.tenancy import InCompartment
from moorings.program.oke_settings import OkeSettings
from moorings.program.preflight import Checks
from moorings.settings import StackSettings

Part = TypeVar("Part", bound=InCompartment)


class OciSystems:
    def __init__(self, settings: StackSettings) -> None:
        oke = settings.read_tagged("oke", OkeSettings)

        def read(key: str, kind: type[Part], **defaults: Any) -> Part:
            shared = {"tenancyId": oke.tenancy_id, "compartmentId": oke.compartment_id}
            given = {**shared, "definedTags": oke.defined_tags, **defaults, **getattr(oke, key)}
            part = settings.parse(f"oke.{key}", kind, given)
            return replace(part, tags={**oke.tags, **part.tags})

        cluster_compartment, network_compartment = (
            section.get("compartmentId", oke.compartment_id)
            for section in (oke.cluster, oke.network)
        )
        self._cluster = read(
            "cluster",
            OkeClusterSettings,
            networkCompartmentId=(
                None if network_compartment == cluster_compartment else network_compartment
            ),
        )
        self._network = read(
            "network", OkeNetworkArgs, publicEndpoint=self._cluster.public_endpoint
        )
        self._bastion = None if oke.bastion is None else read("bastion", BastionSettings)
        self._operator = None if oke.operator is None else read("operator", OperatorSettings)
        self._hosts: dict[Role, HostSettings | None] = {
            "bastion": self._bastion,
            "operator": self._operator,
        }
        self._checks = Checks(self._guards())
        self.components: dict[str, Any] = {}

    def preflight(self) -> None:
        self._checks.require_all()

    def _guards(self) -> Iterator[Awaitable[object]]:
        yield network_guards.check("oke-network", self._network, None, ())
        yield self._check_cluster()
        for role, host in self._hosts.items():
            if host:
                yield host_guards.check(f"oke-{role}", host, None, ())

    async def _check_cluster(self) -> None:
        """Also checks that the network has a subnet for each host."""
        if any(self._network.problems()):
            return  # The subnets are not known, and the network's own check says why.
        roles = self._network.subnet_ids or self._network.subnet_cidrs()
        if missing := [role for role, host in self._hosts.items() if host and role not in roles]:
            message = f"oke.network has no subnet for {', '.join(missing)}. Add each."
            raise refusal("missing-subnet", message)
        stored = (await deployed(OkeNetwork.TYPE, "oke-network")).keys(SUBNET)
        subnets = self._network.subnet_ids or {
            role: stored.get(role, {}).get("id", UNKNOWN) for role in roles
        }
        await cluster_guards.check("oke", self._cluster, None, (), subnets)

    def deploy(self) -> dict[str, Any]:
        network = OkeNetwork("oke-network", self._network)
        subnets, groups = network.subnet_ids, network.nsg_ids
        cluster = OkeCluster(
            "oke",
            OkeClusterArgs(
                **vars(self._cluster), vcn_id=network.vcn_id, subnet_ids=subnets, nsg_ids=groups
            ),
            # Nodes that start before the rules exist cannot register.
            pulumi.ResourceOptions(depends_on=list(network.rules.values())),
        )
        self.components |= {"oke_network": network, "oke_cluster": cluster}
        outputs: dict[str, Any] = {**network.outputs, **cluster.outputs}
        jump: list[pulumi.Input[str]] = []
        if self._bastion:
            bastion = OkeBastion(
                "oke-bastion",
                OkeBastionArgs(
                    **vars(self._bastion), subnet_id=subnets["bastion"], nsg_id=groups["bastion"]
                ),
            )
            self.components["oke_bastion"] = bastion
            outputs |= bastion.outputs
            jump = ["-J opc@", bastion.host.public_ip, " "]
        if self._operator:
            operator = OkeOperator(
                "oke-operator",
                OkeOperatorArgs(
                    **vars(self._operator),
                    subnet_id=subnets["operator"],
                    nsg_id=groups["operator"],
                    cluster_id=cluster.cluster_id,
                ),
            )
            self.components["oke_operator"] = operator
            outputs |= operator.outputs
            outputs["ssh"] = pulumi.Output.concat("ssh ", *jump, "opc@", operator.host.private_ip)
        return {"oke": outputs}
