"""The network of an OKE cluster. Our rules are in security groups; lists are the controller's."""

from collections.abc import Mapping, Sequence

import pulumi
import pulumi_oci as oci

from moorings.arguments.outputs import Input, wait
from moorings.component.pins import pinning
from moorings.component.scope import Scope
from moorings.component.state import former_names
from moorings.oci.network import children, guards
from moorings.oci.network.args import OkeNetworkArgs
from moorings.oci.network.children import ROLES, SECURITY_GROUP, Role
from moorings.oci.network.rules import required_rules
from moorings.oci.network.security_group import declare_rule
from moorings.oci.network.vcn import Vcn
from moorings.oci.tenancy import common_inputs, region_output

_BALANCERS: dict[str, Role] = {"public": "pub_lb", "internal": "int_lb"}


class OkeNetwork(pulumi.ComponentResource):
    """`moorings:oci:OkeNetwork`: a VCN with a subnet and a security group for each role."""

    TYPE = children.COMPONENT

    def __init__(
        self, name: str, args: OkeNetworkArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(self.TYPE, name, None, opts)
        settings, lookup = args.resolved(), pulumi.InvokeOptions(parent=self)
        facts = wait(guards.check(name, settings, lookup, former_names(opts)))
        pins = pinning(name, settings, facts.deployed)
        scope = Scope(self, name, args.tags, pins.pins)

        self.own: Vcn | None = None
        """The VCN and its parts, unless it is an existing one."""
        self.vcn_id: Input[str]
        self.subnet_ids: Mapping[Role, Input[str]]
        if args.vcn_id is None:
            self.own = Vcn(scope, args, facts)
            self.vcn_id = self.own.vcn.id
            self.subnet_ids = {role: subnet.id for role, subnet in self.own.subnets.items()}
        else:
            self.vcn_id, self.subnet_ids = args.vcn_id, args.subnet_ids

        self.security_groups = {
            role: oci.core.NetworkSecurityGroup(
                scope.name(SECURITY_GROUP.of(role)),
                vcn_id=self.vcn_id,
                **common_inputs(scope, args, SECURITY_GROUP.of(role)),
                opts=scope.options(),
            )
            for role in ROLES
        }
        self.nsg_ids = {role: group.id for role, group in self.security_groups.items()}
        wanted = [*required_rules(args.cidr, args.public_ports, args.api_cidrs), *args.extra_rules]
        groups = {str(role): group for role, group in self.nsg_ids.items()}
        self.rules = {
            rule.key: declare_rule(scope, rule, groups, facts.services["cidrBlock"])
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
        self.register_outputs({**self.outputs, **region_output(scope), **pins.outputs})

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
        wait(guards.check(name, args.resolved(), opts, formerly))

    def _annotations(self, role: Role) -> dict[str, Input[str]]:
        return {
            "oci.oraclecloud.com/load-balancer-type": "lb",
            # The letter case matters: `none` is read as "edit every list".
            "oci.oraclecloud.com/security-rule-management-mode": "None",
            "oci.oraclecloud.com/oci-network-security-groups": self.nsg_ids[role],
            "service.beta.kubernetes.io/oci-load-balancer-subnet1": self.subnet_ids[role],
            "service.beta.kubernetes.io/oci-load-balancer-internal": str(role == "int_lb").lower(),
        }
