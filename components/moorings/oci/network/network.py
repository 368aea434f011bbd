"""The network of an OKE cluster. Our rules are in security groups; lists are the controller's."""

from collections.abc import Iterator, Mapping, Sequence

import pulumi
import pulumi_oci as oci

from moorings.arguments import Input, settled
from moorings.component import Scope
from moorings.errors import refuse_any
from moorings.lookups import look_up
from moorings.oci.network.args import OkeNetworkArgs
from moorings.oci.network.rules import ROLES, Role, required_rules
from moorings.oci.network.security_group import declare_rule
from moorings.oci.network.vcn import Vcn
from moorings.oci.tenancy import owned_by, placed
from moorings.ownership import Owner, former_names

_TYPE = "moorings:oci:OkeNetwork"
_BALANCERS: dict[str, Role] = {"public": "pub_lb", "internal": "int_lb"}


class OkeNetwork(pulumi.ComponentResource):
    """`moorings:oci:OkeNetwork`: a VCN with a subnet and a security group for each role."""

    def __init__(
        self, name: str, args: OkeNetworkArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(_TYPE, name, None, opts)
        scope = Scope(self, name, args.tags, args.pins)
        self.preflight(name, args, scope.lookup, former_names(opts))
        services = next(
            each
            for each in look_up(oci.core.get_services, opts=scope.lookup).services
            if each.cidr_block.startswith("all-")
        )

        self.own: Vcn | None = None
        """The VCN and its parts, unless it is an existing one."""
        self.vcn_id: Input[str]
        self.subnet_ids: Mapping[Role, Input[str]]
        if args.vcn_id is None:
            self.own = Vcn(scope, args, services)
            self.vcn_id = self.own.vcn.id
            self.subnet_ids = {role: subnet.id for role, subnet in self.own.subnets.items()}
        else:
            self.vcn_id, self.subnet_ids = args.vcn_id, args.subnet_ids

        self.security_groups = {
            role: oci.core.NetworkSecurityGroup(
                scope.name(role),
                vcn_id=self.vcn_id,
                **placed(scope, args, role),
                opts=scope.options(),
            )
            for role in ROLES
        }
        self.nsg_ids = {role: group.id for role, group in self.security_groups.items()}
        wanted = [*required_rules(args.cidr, args.public_ports, args.api_cidrs), *args.extra_rules]
        groups = {str(role): group for role, group in self.nsg_ids.items()}
        self.rules = {
            rule.key: declare_rule(scope, rule, groups, services.cidr_block)
            for rule in dict.fromkeys(wanted)
        }

        self.service_annotations = {
            kind: self._annotations(role)
            for kind, role in _BALANCERS.items()
            if role in self.subnet_ids
        }
        """For a `LoadBalancer` service, so that the controller need edit no list."""
        self.outputs = {
            "vcnId": self.vcn_id,
            "cidr": args.cidr,
            "publicPorts": list(args.public_ports),
            "subnetIds": self.subnet_ids,
            "nsgIds": self.nsg_ids,
            "defaultSecurityListId": self.own.default_security_list.id if self.own else None,
            "serviceAnnotations": self.service_annotations,
        }
        self.register_outputs(self.outputs)

    @staticmethod
    def preflight(
        name: str,
        args: OkeNetworkArgs,
        opts: pulumi.InvokeOptions | None = None,
        formerly: Sequence[str] = (),
    ) -> None:
        """Raise what the constructor would refuse, and register nothing.

        Give the names of any aliases as `formerly`.
        """
        refuse_any(name, args.problems())
        refuse_any(name, _layout_problems(Owner(_TYPE, name, formerly), args, opts))

    def _annotations(self, role: Role) -> dict[str, Input[str]]:
        return {
            "oci.oraclecloud.com/load-balancer-type": "lb",
            # The letter case matters: `none` is read as "edit every list".
            "oci.oraclecloud.com/security-rule-management-mode": "None",
            "oci.oraclecloud.com/oci-network-security-groups": self.nsg_ids[role],
            "service.beta.kubernetes.io/oci-load-balancer-subnet1": self.subnet_ids[role],
            "service.beta.kubernetes.io/oci-load-balancer-internal": str(role == "int_lb").lower(),
        }


def _layout_problems(
    owner: Owner, args: OkeNetworkArgs, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    compartment = settled(args.compartment_id)
    if compartment is None:
        return
    vcns = look_up(oci.core.get_vcns, compartment_id=compartment, opts=opts).virtual_networks
    for vcn in owned_by(owner, vcns or []):
        if args.vcn_id is not None or args.cidr not in vcn.cidr_blocks:
            yield (
                f"this network is {vcn.id}, with the range {vcn.cidr_blocks[0]}. Another range or "
                "VCN would rebuild the cluster and its hosts. Put the setting back."
            )
