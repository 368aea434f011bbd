"""The traffic that OKE needs, as rules of network security groups."""

from collections.abc import Iterator, Sequence

from moorings.oci.network.args import NsgRule, Protocol
from moorings.oci.network.children import NODE_PORTS, ROLES, SERVICES, Role

ANYWHERE = "0.0.0.0/0"

_NODES: tuple[Role, ...] = ("workers", "pods")

_API = "6443"
_OKE_AGENT = "12250"
_NODE_HEALTH = "10256"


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
        yield from flow(balancer, "workers", ports=NODE_PORTS)
        yield from flow(balancer, "workers", "udp", NODE_PORTS)
        yield from flow(balancer, "workers", ports=_NODE_HEALTH)
        yield from flow(balancer, "pods", "all")

    yield from flow("bastion", "operator", ports="22")
    yield from flow("bastion", SERVICES)
    yield from flow("operator", ANYWHERE, "all")
    yield from flow("operator", SERVICES)
