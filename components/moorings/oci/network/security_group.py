"""Declares one rule of a network security group."""

from collections.abc import Mapping
from typing import Any

import pulumi
import pulumi_oci as oci

from moorings.component.scope import Scope
from moorings.oci.network.args import NsgRule
from moorings.oci.network.children import PATH_MTU_DISCOVERY, PROTOCOL_NUMBERS, RULE, SERVICES


def declare_rule(
    scope: Scope, rule: NsgRule, groups: Mapping[str, pulumi.Input[str]], services_label: str = ""
) -> oci.core.NetworkSecurityGroupSecurityRule:
    side = "source" if rule.direction == "ingress" else "destination"
    options: dict[str, Any] = {side: rule.peer, f"{side}_type": "CIDR_BLOCK"}
    if rule.peer == SERVICES:
        options = {side: services_label, f"{side}_type": "SERVICE_CIDR_BLOCK"}
    elif rule.peer in groups:
        options = {side: groups[rule.peer], f"{side}_type": "NETWORK_SECURITY_GROUP"}
    if ports := rule.port_range:
        span = {"min": ports[0], "max": ports[1]}
        options[f"{rule.protocol}_options"] = {"destination_port_range": span}
    if rule.protocol == "icmp":
        options["icmp_options"] = PATH_MTU_DISCOVERY
    return oci.core.NetworkSecurityGroupSecurityRule(
        scope.name(RULE.of(rule.key)),
        network_security_group_id=groups[rule.role],
        direction=rule.direction.upper(),
        protocol=PROTOCOL_NUMBERS[rule.protocol],
        stateless=False,
        opts=scope.options(),
        **options,
    )
