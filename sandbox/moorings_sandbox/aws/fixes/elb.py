"""Load balancers: default settings, and the addresses that a subnet mapping fixes.

moto serves both versions of the API under this one name.
"""

from typing import Any

from moto.elb.models import FakeHealthCheck, LoadBalancer
from moto.elbv2.models import ELBv2Backend, FakeLoadBalancer, FakeTargetGroup

from moorings_sandbox.aws.patching import Method, attached, wraps

_zones = FakeLoadBalancer.availability_zones.fget


@wraps(LoadBalancer, "__init__")
def _checks_its_first_port(original: Method, self: Any, *args: Any, **named: Any) -> None:
    original(self, *args, **named)
    self.attributes["connection_draining"]["timeout"] = 300
    for listener in self.listeners[:1]:
        self.health_check = FakeHealthCheck("5", "10", "2", "30", f"TCP:{listener.instance_port}")


@wraps(FakeTargetGroup, "__init__")
def _has_health_defaults(original: Method, self: Any, *args: Any, **named: Any) -> None:
    """Without these, the provider sends its own with every update."""
    original(self, *args, **named)
    for action in ("dns_failover", "unhealthy_state_routing") if self.protocol else ():
        least = f"target_group_health.{action}.minimum_healthy_targets"
        self.attributes |= {f"{least}.count": "1", f"{least}.percentage": "off"}
    if self.protocol in ("TCP", "TLS"):
        self.attributes |= {
            "target_health_state.unhealthy.connection_termination.enabled": "true",
            "target_health_state.unhealthy.draining_interval_seconds": "0",
        }


@wraps(ELBv2Backend, "create_load_balancer")
def _keeps_its_addresses(original: Method, self: Any, *args: Any, **named: Any) -> Any:
    balancer = original(self, *args, **named)
    balancer.mappings = {
        mapping["SubnetId"]: mapping for mapping in named.get("subnet_mappings") or []
    }
    return balancer


def _zones_with_addresses(self: Any) -> list[Any]:
    zones = list(_zones(self))
    mappings: dict[str, Any] = attached(self, "mappings", {})
    for zone in zones:
        if len(mapping := mappings.get(zone.subnet_id, {})) > 1:
            zone.load_balancer_addresses = [mapping]
    return zones


FakeLoadBalancer.availability_zones = property(_zones_with_addresses)
