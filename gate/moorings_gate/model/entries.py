"""The rules of a security group and the routes of a table, which AWS refuses to hold twice.

Several types can declare the same entry, so an entry is compared by what it says.
"""

from collections.abc import Hashable, Iterator
from typing import Any

from moorings.lifecycle.properties import holds_unknown, texts_in
from moorings_gate.model.plan import PlannedChange, State
from moorings_gate.model.values import holds_secret, members, number

GROUP = "aws:ec2/securityGroup:SecurityGroup"
TABLE = "aws:ec2/routeTable:RouteTable"
_ROUTE = "aws:ec2/route:Route"
_DIRECTIONS = {
    "aws:ec2/securityGroupRule:SecurityGroupRule": "",
    "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule": "ingress",
    "aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule": "egress",
}
STANDALONE = (*_DIRECTIONS, _ROUTE)
_PEERS = (
    *("cidrBlocks", "ipv6CidrBlocks", "prefixListIds", "securityGroups", "sourceSecurityGroupId"),
    *("cidrIpv4", "cidrIpv6", "prefixListId", "referencedSecurityGroupId"),
)
_DESTINATIONS = (
    *("cidrBlock", "ipv6CidrBlock", "destinationPrefixListId"),
    *("destinationCidrBlock", "destinationIpv6CidrBlock"),
)
_PROTOCOLS = {"all": "-1", "1": "icmp", "6": "tcp", "17": "udp"}


def noun_for(change: PlannedChange) -> str:
    return "route" if change.type == _ROUTE else "rule"


def standalone_entries(change: PlannedChange, inputs: State) -> Iterator[Hashable]:
    if change.type == _ROUTE:
        return _routes(inputs.get("routeTableId"), inputs)
    direction = _DIRECTIONS[change.type] or inputs.get("type")
    return _rules(inputs.get("securityGroupId"), direction, inputs)


def inline_entries(owner: PlannedChange) -> Iterator[Hashable]:
    """What a group or a table had declared, in the lists that its step leaves as they are."""
    for key in ("routes",) if owner.type == TABLE else ("ingress", "egress"):
        if owner.touches([key]):
            continue
        declared = _listed(owner, key, owner.stored_inputs)
        yield from set(declared).intersection(_listed(owner, key, owner.live))


def _listed(owner: PlannedChange, key: str, properties: State) -> Iterator[Hashable]:
    identifier = owner.old.get("id")
    for entry in members(properties.get(key)):
        if isinstance(entry, dict):
            yield from (
                _routes(identifier, entry) if key == "routes" else _rules(identifier, key, entry)
            )


def _routes(table: Any, route: State) -> Iterator[Hashable]:
    if _is_known(table):
        yield from ((table, target) for target in texts_in(list(map(route.get, _DESTINATIONS))))


def _rules(group: Any, direction: Any, rule: State) -> Iterator[Hashable]:
    protocol = str(rule.get("protocol") or rule.get("ipProtocol")).lower()
    protocol = _PROTOCOLS.get(protocol, protocol)
    ports = [] if protocol == "-1" else [rule.get("fromPort"), rule.get("toPort")]
    if _is_known([group, direction, protocol, ports]):
        peers = [*texts_in(list(map(rule.get, _PEERS))), *([group] if rule.get("self") else [])]
        for peer in filter(_is_known, peers):
            yield group, direction, protocol, *map(number, ports), peer


def _is_known(value: Any) -> bool:
    return bool(value) and not (holds_unknown(value) or holds_secret(value))
