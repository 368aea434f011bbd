"""A VPC with a public and a private subnet in each zone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network

import pulumi
import pulumi_aws as aws

from moorings.arguments import Tagged, cidr_problems
from moorings.component import Scope
from moorings.errors import refuse_any
from moorings.lookups import look_up
from moorings.ownership import OWNER_TAG, Owner, former_names, owner_of

_TYPE = "moorings:aws:Network"
_LAYOUT_TAG = "moorings-layout"
_MOST_ZONES = 4
_ANYWHERE = "0.0.0.0/0"


@dataclass(frozen=True, kw_only=True)
class NetworkArgs(Tagged):
    zones: Sequence[str]
    """Two to four availability zones. Adding one at the end replaces nothing; any other change
    is refused."""
    cidr: str = "10.0.0.0/16"
    """From /16 to /22. Default: 10.0.0.0/16. A change is refused."""
    single_nat_gateway: bool = False
    """Share one NAT gateway, which costs less and fails with its zone. Default: one per zone.
    A change replaces no subnet or host."""


class Network(pulumi.ComponentResource):
    """`moorings:aws:Network`: a VPC with public and private subnets, and NAT."""

    def __init__(
        self, name: str, args: NetworkArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(_TYPE, name, None, opts)
        self._scope = scope = Scope(self, name, args.tags)
        self.preflight(name, args, scope.lookup, former_names(opts))

        self.vpc = aws.ec2.Vpc(
            scope.name("vpc"),
            cidr_block=args.cidr,
            enable_dns_hostnames=True,
            tags=scope.tags("vpc", {OWNER_TAG: owner_of(name), _LAYOUT_TAG: _layout(args)}),
            opts=scope.options(),
        )
        self.internet_gateway = aws.ec2.InternetGateway(
            scope.name("internet"),
            vpc_id=self.vpc.id,
            tags=scope.tags("internet"),
            opts=scope.options(),
        )
        self.public_subnets: list[aws.ec2.Subnet] = []
        self.private_subnets: list[aws.ec2.Subnet] = []
        self.nat_gateways: list[aws.ec2.NatGateway] = []
        self.nat_public_ips: list[pulumi.Output[str]] = []
        for zone, (public, private) in zip(args.zones, subnet_cidrs(args.cidr), strict=False):
            self.public_subnets.append(
                self._subnet(f"public-{zone}", zone, public, gateway_id=self.internet_gateway.id)
            )
            if not (args.single_nat_gateway and self.nat_gateways):
                self.nat_gateways.append(self._nat_gateway(zone, self.public_subnets[-1]))
            self.private_subnets.append(
                self._subnet(
                    f"private-{zone}", zone, private, nat_gateway_id=self.nat_gateways[-1].id
                )
            )

        # The ids depend on no route: a route's change would turn them unknown, and rebuild hosts.
        self.vpc_id = self.vpc.id
        self.public_subnet_ids = [subnet.id for subnet in self.public_subnets]
        self.private_subnet_ids = [subnet.id for subnet in self.private_subnets]
        self.register_outputs(
            {
                "vpcId": self.vpc_id,
                "publicSubnetIds": self.public_subnet_ids,
                "privateSubnetIds": self.private_subnet_ids,
                "natPublicIps": self.nat_public_ips,
            }
        )

    @staticmethod
    def preflight(
        name: str,
        args: NetworkArgs,
        opts: pulumi.InvokeOptions | None = None,
        formerly: Sequence[str] = (),
    ) -> None:
        """Raise what the constructor would refuse, and register nothing.

        Give the names of any aliases as `formerly`.
        """
        refuse_any(name, _argument_problems(args))
        refuse_any(name, _layout_problems(Owner(_TYPE, name, formerly), args, opts))

    def _subnet(
        self,
        part: str,
        zone: str,
        cidr: str,
        gateway_id: pulumi.Input[str] | None = None,
        nat_gateway_id: pulumi.Input[str] | None = None,
    ) -> aws.ec2.Subnet:
        name, tags, options = self._scope.name(part), self._scope.tags(part), self._scope.options
        subnet = aws.ec2.Subnet(
            name,
            vpc_id=self.vpc.id,
            availability_zone=zone,
            cidr_block=cidr,
            tags=tags,
            # A public load balancer cannot be made in a VPC that has no gateway yet.
            opts=options(depends_on=[] if gateway_id is None else [self.internet_gateway]),
        )
        # No inline routes, so those that a peering or a VPN adds are left alone.
        table = aws.ec2.RouteTable(name, vpc_id=self.vpc.id, tags=tags, opts=options())
        aws.ec2.Route(
            name,
            route_table_id=table.id,
            destination_cidr_block=_ANYWHERE,
            gateway_id=gateway_id,
            nat_gateway_id=nat_gateway_id,
            opts=options(),
        )
        aws.ec2.RouteTableAssociation(
            name, subnet_id=subnet.id, route_table_id=table.id, opts=options()
        )
        return subnet

    def _nat_gateway(self, zone: str, subnet: aws.ec2.Subnet) -> aws.ec2.NatGateway:
        name, tags = self._scope.name(f"nat-{zone}"), self._scope.tags(f"nat-{zone}")
        address = aws.ec2.Eip(name, domain="vpc", tags=tags, opts=self._scope.options())
        self.nat_public_ips.append(address.public_ip)
        return aws.ec2.NatGateway(
            name,
            allocation_id=address.id,
            subnet_id=subnet.id,
            tags=tags,
            opts=self._scope.options(depends_on=[self.internet_gateway]),
        )


def subnet_cidrs(cidr: str) -> list[tuple[str, str]]:
    """The public and private range of each possible zone. The last three eighths stay free."""
    eighths = list(IPv4Network(cidr).subnets(prefixlen_diff=3))
    public = eighths[_MOST_ZONES].subnets(prefixlen_diff=2)
    return [(str(small), str(large)) for small, large in zip(public, eighths, strict=False)]


def _layout(args: NetworkArgs) -> str:
    return " ".join([args.cidr, *args.zones])


def _argument_problems(args: NetworkArgs) -> Iterator[str]:
    if not 2 <= len(set(args.zones)) == len(args.zones) <= _MOST_ZONES:
        yield "zones must name two to four different zones, such as us-east-1a and us-east-1b."
    if problems := list(cidr_problems([args.cidr])):
        yield from problems
    elif not 16 <= IPv4Network(args.cidr).prefixlen <= 22:
        yield f"the range {args.cidr} has the wrong size. Use one from /16 to /22."


def _layout_problems(
    owner: Owner, args: NetworkArgs, opts: pulumi.InvokeOptions | None
) -> Iterator[str]:
    def vpc_ids(tag: str) -> Sequence[str]:
        return look_up(aws.ec2.get_vpcs, tags={OWNER_TAG: tag}, opts=opts).ids or []

    for vpc_id in (each for tag in owner.tags(vpc_ids) for each in vpc_ids(tag)):
        cidr, *zones = (
            look_up(aws.ec2.get_vpc, id=vpc_id, opts=opts).tags.get(_LAYOUT_TAG, "").split(" ")
        )
        if cidr and (args.cidr != cidr or list(args.zones[: len(zones)]) != zones):
            yield (
                f"{vpc_id} has the range {cidr} and the zones {', '.join(zones)}. Changing them "
                "would rebuild its subnets and every host in them. Put them back: new zones may "
                "follow at the end."
            )
