"""Adopts load balancers that are built as Moorings builds its own, with their DNS records."""

from collections.abc import Mapping
from typing import Any, cast

from moorings.aws.gitlab import children
from moorings_cli.migrate.gitlab.adoption import Adoption
from moorings_cli.migrate.gitlab.routes import Route, record_name, records_to
from moorings_cli.migrate.recognised import UNSET, non_empty, pins_of
from moorings_cli.migrate.terraform_state import State, TerraformResource


def can_adopt(state: State, host: TerraformResource, routes: Mapping[str, Route]) -> bool:
    """Moorings' own load balancers have a name in Route 53, and lead to a private host."""
    return bool(routes and _aliases(state, routes["https"]) and not host["public_ip"])


def adopt_balancers(adoption: Adoption, routes: Mapping[str, Route]) -> None:
    web, ssh = (cast(TerraformResource, routes[key].balancer) for key in ("https", "git"))
    adoption.settings["internal"] = web["internal"]
    adoption.keep_security_groups(
        "loadBalancerSecurityGroupIds", [*web["security_groups"], *(ssh["security_groups"] or [])]
    )
    web_only = ("idle_timeout", "drop_invalid_header_fields", "enable_http2")
    for child, balancer, own in (
        (children.WEB_BALANCER, web, web_only),
        (children.SSH_BALANCER, ssh, ("enable_cross_zone_load_balancing",)),
    ):
        pin: dict[str, Any] = {"name_prefix": UNSET}
        if not balancer["security_groups"]:
            pin["security_groups"] = UNSET
        if balancer["internal"] != web["internal"]:
            pin["internal"] = balancer["internal"]
        if balancer["access_logs[0].enabled"]:
            pin["access_logs"] = non_empty(balancer["access_logs[0]"])
        keep = ("name", "subnets", "enable_deletion_protection", *own)
        adoption.adopt(balancer, child, keep=keep, pin=pin)
        for subnet in balancer["subnets"]:
            adoption.refer("aws_subnet", subnet, "a subnet")
    if not web["internal"]:
        adoption.network["publicSubnetIds"] = web["subnets"]
    for purpose, route in routes.items():
        _adopt_route(adoption, purpose, route)
    _adopt_dns_records(adoption, routes)


def _adopt_route(adoption: Adoption, purpose: str, route: Route) -> None:
    group, listener, attachment = route.group, route.listener, route.attachment
    assert group and listener and attachment
    if purpose == "admin":
        adoption.settings["adminSshPort"] = route.port
    elif purpose == "https":
        certificate = adoption.settings["certificateArn"] = listener["certificate_arn"]
        adoption.refer("aws_acm_certificate", certificate, "gitlab.certificateArn", "arn")
    pin = {"name_prefix": UNSET, "health_check": UNSET}
    keep = ("name", "port", "deregistration_delay")
    adoption.adopt(group, children.TARGET_GROUP.of(purpose), keep=keep, pin=pin)
    adoption.adopt(listener, children.LISTENER.of(purpose), keep=["ssl_policy"])
    adoption.adopt(
        attachment,
        children.TARGET.of(purpose),
        import_id=target_import_id(attachment),
        pin=non_empty(pins_of(attachment, ["port"])),
    )


def target_import_id(attachment: TerraformResource) -> str:
    """Without a port of its own, a target has the group's, and naming that would replace it."""
    parts = (attachment[key] for key in ("target_group_arn", "target_id", "port"))
    return ",".join(str(part) for part in parts if part)


def _adopt_dns_records(adoption: Adoption, routes: Mapping[str, Route]) -> None:
    web, ssh = (_aliases(adoption.state, routes[purpose]) for purpose in ("https", "git"))
    zone = adoption.settings["hostedZoneId"] = web[0]["zone_id"]
    adoption.refer("aws_route53_zone", zone, "gitlab.hostedZoneId", "zone_id")
    names = (
        ("web", "domain", web[:1]),
        ("registry", "registryDomain", web[1:2]),
        ("ssh", "sshDomain", ssh[:1]),
    )
    for part, setting, records in names:
        for record in records:
            if record["zone_id"] == zone:
                name = adoption.settings[setting] = record_name(record)
                adoption.adopt(record, children.RECORD.of(part), import_id=f"{zone}_{name}_A")


def _aliases(state: State, route: Route) -> list[TerraformResource]:
    """A balancer's alias records, shortest first: GitLab's name precedes the registry's."""
    records = records_to(state, route.balancer["dns_name"]) if route.balancer else []
    return [record for record in records if record["type"] == "A" and not record["set_identifier"]]
