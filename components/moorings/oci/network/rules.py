"""The traffic that OKE needs, as rules of network security groups."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from moorings.arguments import Arguments, cidr_problems

Role = Literal["bastion", "operator", "cp", "workers", "pods", "int_lb", "pub_lb"]
Protocol = Literal["tcp", "udp", "icmp", "all"]

ROLES: tuple[Role, ...] = get_args(Role)
SERVICES = "services"
"""As a peer: Oracle's services network."""
ANYWHERE = "0.0.0.0/0"

_NODES: tuple[Role, ...] = ("workers", "pods")

_API = "6443"
_OKE_AGENT = "12250"
_NODE_HEALTH = "10256"
_NODE_PORTS = "30000-32767"


@dataclass(frozen=True, kw_only=True)
class NsgRule(Arguments):
    """A rule of a network security group. Any change swaps the rule, and touches nothing else."""

    role: Role
    """Whose group holds the rule."""
    direction: Literal["ingress", "egress"]
    peer: str
    """A CIDR, a role, or `services`."""
    protocol: Protocol = "tcp"
    """Default: tcp. icmp admits only path MTU discovery."""
    ports: str | None = None
    """One, or a range such as 8000-8080. Default: all."""

    @property
    def key(self) -> str:
        """The whole content, so adding a rule moves no other."""
        parts = (self.role, self.direction, self.protocol, self.ports, self.peer)
        return "-".join(part for part in parts if part).replace("/", "_")

    @property
    def port_range(self) -> tuple[int, int] | None:
        if self.ports is None:
            return None
        low, _, high = self.ports.partition("-")
        return int(low), int(high or low)

    def problems(self) -> Iterator[str]:
        if self.role not in ROLES:
            yield f"{self.role!r} is not a role. Choose from {', '.join(ROLES)}."
        if self.peer not in (*ROLES, SERVICES):
            yield from cidr_problems([self.peer])
        if self.ports is None:
            return
        span = self.port_range if re.fullmatch(r"[0-9]{1,5}(-[0-9]{1,5})?", self.ports) else None
        if span is None or not 1 <= span[0] <= span[1] <= 65535:
            yield f"{self.ports!r} is not a port or a range, such as 443 or 8000-8080."
        if self.protocol not in ("tcp", "udp"):
            yield f"only tcp and udp have ports. Remove them from the rule {self.key}."


def flow(
    source: str, target: str, protocol: Protocol = "tcp", ports: str | None = None
) -> Iterator[NsgRule]:
    """The rules that let `source` reach `target`, at whichever ends are ours."""
    for role in ROLES:
        if role == source:
            yield NsgRule(
                role=role, direction="egress", peer=target, protocol=protocol, ports=ports
            )
        if role == target:
            yield NsgRule(
                role=role, direction="ingress", peer=source, protocol=protocol, ports=ports
            )


def required_rules(
    vcn_cidr: str, public_ports: Sequence[int], api_cidrs: Sequence[str]
) -> Iterator[NsgRule]:
    for node in _NODES:
        for peer in _NODES:
            yield NsgRule(role=node, direction="ingress", peer=peer, protocol="all")
        # These cover their traffic to each other and to the control plane, too.
        yield from flow(node, ANYWHERE, "all")
        yield from flow(node, SERVICES)
        yield from flow(ANYWHERE, node, "icmp")
        yield from flow("cp", node)
        for port in (_API, _OKE_AGENT):
            yield NsgRule(role="cp", direction="ingress", peer=node, ports=port)

    yield from flow("cp", SERVICES)
    yield from flow("cp", "cp", ports=_API)
    yield NsgRule(role="cp", direction="ingress", peer="workers", protocol="icmp")
    yield NsgRule(role="cp", direction="egress", peer="workers", protocol="icmp")
    for client in ("operator", *api_cidrs):
        yield NsgRule(role="cp", direction="ingress", peer=client, ports=_API)

    for balancer, clients in (("pub_lb", ANYWHERE), ("int_lb", vcn_cidr)):
        for public in public_ports:
            yield from flow(clients, balancer, ports=str(public))
        yield from flow(balancer, "workers", ports=_NODE_PORTS)
        yield from flow(balancer, "workers", "udp", _NODE_PORTS)
        yield from flow(balancer, "workers", ports=_NODE_HEALTH)
        yield from flow(balancer, "pods", "all")

    yield from flow("bastion", "operator", ports="22")
    yield from flow("bastion", SERVICES)
    yield from flow("operator", ANYWHERE, "all")
    yield from flow("operator", SERVICES)
