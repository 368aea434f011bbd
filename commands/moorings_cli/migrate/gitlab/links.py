"""Takes over whatever names the host itself, as `attachTo`, so that it follows each new host."""

from collections.abc import Iterator
from typing import Any

from moorings.aws.gitlab import children
from moorings_cli.migrate.gitlab import routes
from moorings_cli.migrate.gitlab.adoption import Adoption
from moorings_cli.migrate.gitlab.balancers import target_import_id
from moorings_cli.migrate.gitlab.routes import HOST_ADDRESSES, Route
from moorings_cli.migrate.recognised import non_empty, part_of


def adopt_links(adoption: Adoption, web: Route | None) -> None:
    adoption.settings["attachTo"] = non_empty(
        {
            "targetGroups": list(_target_groups(adoption, web)),
            "classicLoadBalancers": _classic_balancers(adoption),
            "elasticIp": _elastic_ip(adoption),
            "records": list(_records(adoption)),
        }
    )


def _target_groups(adoption: Adoption, web: Route | None) -> Iterator[dict[str, Any]]:
    """The web's comes first, since `moorings status` asks that one."""
    attachments = routes.target_attachments(adoption.state, adoption.host)
    for attachment in sorted(attachments, key=lambda link: not (web and link is web.attachment)):
        if attachment in adoption.system.imports:
            continue
        arn, port = attachment["target_group_arn"], attachment["port"] or None
        child = children.target_in(arn, port)
        adoption.adopt(attachment, child, import_id=target_import_id(attachment))
        for kind in ("aws_lb_target_group", "aws_alb_target_group"):
            adoption.refer(kind, arn, "one of gitlab.attachTo.targetGroups", "arn")
        by_address = attachment["target_id"] != adoption.host.id
        yield non_empty({"arn": arn, "port": port, "byAddress": by_address or None})


def _classic_balancers(adoption: Adoption) -> list[str]:
    state, system, host = adoption.state, adoption.system, adoption.host
    links = {link["elb"]: link for link in state.where("aws_elb_attachment", "instance", host.id)}
    for balancer in routes.classic_balancers(state, host):
        system.refer(balancer, "one of gitlab.attachTo.classicLoadBalancers")
        system.ceded[balancer] = "instances"
        inline = {"id": balancer.id, "elb": balancer.id, "instance": host.id}
        links.setdefault(balancer.id, part_of(balancer, "aws_elb_attachment", inline))
        if len(balancer["instances"] or ()) > 1:
            system.blocked[balancer] = (
                "It has other hosts too, and GitLab runs on one. Take the others out of it."
            )
    for name, link in links.items():
        # The provider has no importer for this type.
        values = {"elb": name, "instance": host.id}
        child = children.CLASSIC_TARGET.of(name)
        adoption.adopt(link, child, ignored_inputs=values, known_outputs={"id": link.id, **values})
    return sorted(links)


def _elastic_ip(adoption: Adoption) -> str | None:
    state, system = adoption.state, adoption.system
    addresses = routes.elastic_ips(state, adoption.host)
    links = {
        address.id: part_of(
            address,
            "aws_eip_association",
            {"id": address["association_id"], "allocation_id": address.id},
        )
        for address in addresses
    } | {
        link["allocation_id"]: link
        for link in state.where("aws_eip_association", "instance_id", adoption.host.id)
    }
    if len(links) > 1:
        system.blocked[adoption.host] = (
            "A new host would get only one of its Elastic IPs. Disassociate the others."
        )
    for address in addresses:
        system.refer(address, "gitlab.attachTo.elasticIp")
        system.ceded[address] = "instance"
    for allocation, link in links.items():
        adoption.adopt(link, children.ADDRESS)
        return str(allocation)
    return None


def _records(adoption: Adoption) -> Iterator[dict[str, Any]]:
    """A record that leads to an Elastic IP needs no change."""
    is_elastic = children.ADDRESS.type in {child.type for child in adoption.system.imports.values()}
    changing = {
        adoption.host[attribute]: target
        for attribute, target in HOST_ADDRESSES.items()
        if adoption.host[attribute] and not (is_elastic and attribute.startswith("public"))
    }
    for record in adoption.state.of_type("aws_route53_record"):
        values = [str(value).rstrip(".") for value in record["records"] or ()]
        if record["type"] not in ("A", "CNAME") or changing.keys().isdisjoint(values):
            continue
        if len(values) > 1 or record["set_identifier"]:
            adoption.system.blocked[record] = (
                f"It would keep the address of {adoption.host.address} when that host is replaced. "
                "Point it at a load balancer or an Elastic IP, or make it a simple record."
            )
            continue
        zone, name = record["zone_id"], routes.record_name(record)
        import_id = f"{zone}_{name}_{record['type']}"
        adoption.adopt(record, children.host_record(zone, name), import_id=import_id)
        adoption.refer("aws_route53_zone", zone, "a zone of gitlab.attachTo.records", "zone_id")
        yield {"zoneId": zone, "name": name, "to": changing[values[0]], "ttl": record["ttl"]}
