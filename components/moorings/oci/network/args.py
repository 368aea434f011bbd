"""What an OKE network can be told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network

from moorings.arguments import Input, cidr_problems
from moorings.oci.network.rules import ROLES, NsgRule, Role
from moorings.oci.tenancy import InCompartment


@dataclass(frozen=True, kw_only=True)
class OkeNetworkArgs(InCompartment):
    cidr: str = "10.0.0.0/16"
    """The VCN's range, from /16 to /20. Default: 10.0.0.0/16. A change is refused."""
    subnet_ranges: Mapping[Role, str] = field(default_factory=dict)
    """Subnets for just these roles. Default: one for each role, carved from the range. A change
    adds, resizes or deletes those subnets."""
    controller_lists: Sequence[Role] = ("workers", "int_lb", "pub_lb")
    """The roles whose subnets have a list of their own, for the controller to edit. The rest share
    the default list. Default: workers and both load balancers. A change replaces no subnet."""
    vcn_id: Input[str] | None = None
    """An existing VCN, in which only security groups are made. Default: a new one. A change is
    refused once there is a cluster."""
    subnet_ids: Mapping[Role, Input[str]] = field(default_factory=dict)
    """That VCN's subnets, for the roles that you use. Default: none. A change replaces the hosts
    in that subnet."""
    public_endpoint: bool = False
    """Routes the control plane's subnet through the internet gateway. Default: false. A change
    replaces nothing."""
    api_cidrs: Sequence[str] = ()
    """Who else may reach the Kubernetes API. Default: only the operator. A change replaces
    nothing."""
    public_ports: Sequence[int] = (80, 443)
    """What load balancers may open to outside the VCN. Default: 80 and 443. A change replaces
    nothing."""
    extra_rules: Sequence[NsgRule] = ()
    """Default: none. A change touches only those rules."""

    def subnet_cidrs(self) -> dict[Role, str]:
        """The last quarter of the range stays free."""
        if self.subnet_ranges:
            return dict(self.subnet_ranges)
        small, workers, pods, _ = IPv4Network(self.cidr).subnets(prefixlen_diff=2)
        hosts, _, internal, public, *_ = small.subnets(new_prefix=24)
        bastion, operator, control_plane, *_ = hosts.subnets(new_prefix=29)
        ranges = (bastion, operator, control_plane, workers, pods, internal, public)
        return dict(zip(ROLES, map(str, ranges), strict=True))

    def problems(self) -> Iterator[str]:
        yield from self.tag_problems()
        yield from cidr_problems([self.cidr, *self.subnet_ranges.values(), *self.api_cidrs])
        is_new = self.vcn_id is None
        if (
            is_new
            and not self.subnet_ranges
            and self.cidr.rpartition("/")[2] not in map(str, range(16, 21))
        ):
            yield f"the range {self.cidr} has the wrong size. Use one from /16 to /20."
        if is_new == bool(self.subnet_ids):
            yield "an existing VCN's id and its subnets' ids go together. Give both, or neither."
        if any(port not in range(1, 65536) for port in self.public_ports):
            yield "a public port must be from 1 to 65535."
        for rule in self.extra_rules:
            yield from rule.problems()
