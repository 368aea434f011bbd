"""Finds the load balancers, addresses and DNS records through which clients reach a host."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moorings.aws.gitlab.children import HOST_PORTS, PUBLIC_PORTS
from moorings_cli.migrate.terraform_state import State, TerraformResource

HOST_ADDRESSES = {
    "private_ip": "privateIp",
    "public_ip": "publicIp",
    "private_dns": "privateDns",
    "public_dns": "publicDns",
}
"""The attributes that a new host has other values of, each with its name in `attachTo.records`."""

# Actions that authenticate come before the one that forwards.
_FORWARDS = [
    f"[{action}].{target}"
    for action in range(2)
    for target in ("target_group_arn", "forward[0].target_group[0].arn")
]
_OUR_ROUTES = {
    "https": ("HTTPS", PUBLIC_PORTS["https"], "HTTP", HOST_PORTS["https"]),
    "git": ("TCP", PUBLIC_PORTS["git"], "TCP", HOST_PORTS["git"]),
}


@dataclass(frozen=True, kw_only=True)
class Route:
    """One way from a load balancer to the host. What another state holds of it is None."""

    host_port: int | None
    host_protocol: str | None = None
    port: int | None = None
    protocol: str | None = None
    balancer: TerraformResource | None = None
    listener: TerraformResource | None = None
    group: TerraformResource | None = None
    attachment: TerraformResource | None = None
    """None behind a classic load balancer."""
    host_names: Sequence[str] = ()
    """The names that a listener's rule asks for."""


def routes_to(state: State, host: TerraformResource) -> list[Route]:
    routes = [
        route
        for attachment in target_attachments(state, host)
        for route in _through_target_group(state, attachment)
    ]
    return routes + [
        Route(
            host_port=listener["instance_port"],
            host_protocol=listener["instance_protocol"].upper(),
            port=listener["lb_port"],
            protocol=listener["lb_protocol"].upper(),
            balancer=balancer,
        )
        for balancer in classic_balancers(state, host)
        for listener in balancer["listener"]
    ]


def balancer_routes(routes: Sequence[Route]) -> dict[str, Route]:
    """The routes by purpose, if the load balancers are built as Moorings builds its own."""
    found = {
        purpose: route
        for route in routes
        for purpose, shape in _OUR_ROUTES.items()
        if (route.protocol, route.port, route.host_protocol, route.host_port) == shape
        and _is_a_whole_listener(route)
    }
    if found.keys() != _OUR_ROUTES.keys():
        return {}
    for route in filter(_is_a_whole_listener, routes):
        if route.balancer is found["git"].balancer and route.host_port == HOST_PORTS["admin"]:
            found["admin"] = route
    return found


def target_attachments(state: State, host: TerraformResource) -> list[TerraformResource]:
    return [
        attachment
        for target in (host.id, host["private_ip"])
        for attachment in _where(state, "_target_group_attachment", "target_id", target)
    ]


def classic_balancers(state: State, host: TerraformResource) -> list[TerraformResource]:
    attached = {link["elb"] for link in state.where("aws_elb_attachment", "instance", host.id)}
    return [
        balancer
        for balancer in state.of_type("aws_elb")
        if balancer.id in attached or host.id in (balancer["instances"] or ())
    ]


def elastic_ips(state: State, host: TerraformResource) -> list[TerraformResource]:
    """An address lists its host only once it has been refreshed after its association."""
    links = state.where("aws_eip_association", "instance_id", host.id)
    found = [
        *state.where("aws_eip", "instance", host.id),
        *state.where("aws_eip", "network_interface", host["primary_network_interface_id"]),
        *(state.find("aws_eip", link["allocation_id"]) for link in links),
    ]
    return list(dict.fromkeys(filter(None, found)))


def names_of(state: State, host: TerraformResource, routes: Sequence[Route]) -> list[str]:
    """The DNS names that lead to the host, directly or by these routes. The shortest is first."""
    addresses = [
        holder[attribute]
        for holder in (host, *elastic_ips(state, host))
        for attribute in HOST_ADDRESSES
    ]
    direct = (record for address in addresses for record in records_to(state, address))
    names = {
        *map(record_name, direct),
        *(name for route in routes for name in names_by(state, route)),
    }
    return sorted(names, key=lambda name: (len(name), name))


def names_by(state: State, route: Route) -> list[str]:
    if route.host_names or route.balancer is None:
        return [name.lower() for name in route.host_names]
    return list(map(record_name, records_to(state, route.balancer["dns_name"])))


def records_to(state: State, address: str | None) -> list[TerraformResource]:
    """The records whose alias or first value is this address, shortest name first."""
    if not address:
        return []
    names = dict.fromkeys([address, address.lower(), f"dualstack.{address.lower()}"])
    found = [
        record
        for name in names
        for spelling in (name, f"{name}.")
        for path in ("alias[0].name", "records[0]")
        for record in state.where("aws_route53_record", path, spelling)
    ]
    return sorted(found, key=lambda record: (len(record_name(record)), record_name(record)))


def record_name(record: TerraformResource) -> str:
    """`name` may be relative to the zone."""
    return str(record["fqdn"] or record["name"]).rstrip(".").lower().replace("\\052", "*")


def _through_target_group(state: State, attachment: TerraformResource) -> Iterator[Route]:
    arn = attachment["target_group_arn"]
    group = _find(state, "_target_group", arn)
    listeners: list[tuple[TerraformResource | None, Sequence[str]]] = [
        (listener, ()) for listener in _forwarding(state, "_listener", "default_action", arn)
    ]
    for rule in _forwarding(state, "_listener_rule", "action", arn):
        headers = (header for test in rule["condition"] for header in test.get("host_header") or ())
        names = [name for header in headers for name in header["values"]]
        listeners.append((_find(state, "_listener", rule["listener_arn"]), names))
    for listener, host_names in listeners or [(None, ())]:
        yield Route(
            host_port=attachment["port"] or (group["port"] if group else None),
            host_protocol=group["protocol"] if group else None,
            port=listener["port"] if listener else None,
            protocol=listener["protocol"] if listener else None,
            balancer=_find(state, "", listener["load_balancer_arn"]) if listener else None,
            listener=listener,
            group=group,
            attachment=attachment,
            host_names=host_names,
        )


def _is_a_whole_listener(route: Route) -> bool:
    """Its listener does nothing but forward to a group that holds hosts by their ids."""
    if not (route.balancer and route.listener and route.group):
        return False
    forwards = route.listener["default_action[0].target_group_arn"] == route.group["arn"]
    return bool(forwards and route.group["target_type"] != "ip")


def _forwarding(state: State, kind: str, actions: str, arn: str) -> list[TerraformResource]:
    found = (_where(state, kind, f"{actions}{path}", arn) for path in _FORWARDS)
    return list(dict.fromkeys(resource for resources in found for resource in resources))


def _where(state: State, kind: str, path: str, value: object) -> list[TerraformResource]:
    """The provider takes `aws_alb` for `aws_lb` in each type's name."""
    return [*state.where(f"aws_lb{kind}", path, value), *state.where(f"aws_alb{kind}", path, value)]


def _find(state: State, kind: str, arn: str) -> TerraformResource | None:
    return next(iter(_where(state, kind, "arn", arn)), None)
