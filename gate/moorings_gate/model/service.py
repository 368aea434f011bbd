"""Which resources serve traffic, and whether a plan takes a whole service away."""

import re
from collections import Counter

from moorings import lifecycle
from moorings_gate.model.identity import location_of, provider_settings
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.scratch import is_scratch

_SERVES = re.compile(
    r".*(Gateway|LoadBalancer|Listener(Rule)?|TargetGroup(Attachment)?|Backend(Set)?|Endpoint"
    r"|Distribution|Api|ApiMapping|BasePathMapping|DomainName|FunctionUrl|VpnConnection|Ingress)"
    r"|Record(Set)?|Rrset|Route|RouteTableAssociation|Stage|Service|Function|Eip(Association)?"
    r"|PublicIp|Accelerator|MountTarget|Proxy|ContainerInstance|ContainerService|ModelDeployment"
    r"|SteeringPolicy(Attachment)?|EndpointGroup|VirtualCircuit|Ipsec|Export|VpcAttachment"
)
_ALSO_SERVES = (
    "oci:ApiGateway/deployment:Deployment",
    "aws:elasticbeanstalk/environment:Environment",
)
# A few resources can have many of these, which would outnumber them.
_WATCHES = re.compile(r".*(Alarm|Dashboard|MetricFilter|QueryDefinition)|Tag")
_PROVIDERS = ("pulumi:providers:aws", "pulumi:providers:oci")
_FEWEST = 3
"""Deleting fewer is an ordinary edit, however small the stack."""


def serves_traffic(change: PlannedChange) -> bool:
    is_compute = change.type in (*lifecycle.HOSTS, *lifecycle.HOST_GROUPS, *_ALSO_SERVES)
    return is_compute or bool(_SERVES.fullmatch(change.kind))


def deployed(plan: Plan) -> list[PlannedChange]:
    """The cloud objects that the stack owns before the update, but for disposable ones."""
    return [
        change
        for change in plan.by_urn.values()
        if change.old
        and change.is_in_a_cloud
        and not (change.old.get("external") or is_scratch(change.stored_inputs))
    ]


def mass_deleted(plan: Plan) -> list[PlannedChange]:
    """The plan's deletes, if they take all or most of the stack."""
    if sum(change.operation == "delete" for change in plan.changes) < _FEWEST:
        return []
    owned = deployed(plan)
    deleted = [change for change in owned if change.operation == "delete" and change.destroys]
    created = Counter(change.type for change in plan.changes if change.operation == "create")
    if len(deleted) < len(owned) and all(_WATCHES.fullmatch(change.kind) for change in deleted):
        return []
    gone = len(deleted)
    if not any(map(serves_traffic, deleted)):  # Then others of the same type can take their place.
        gone = (Counter(change.type for change in deleted) - created).total()
    return deleted if gone >= _FEWEST and gone * 2 > len(owned) else []


def vanished(plan: Plan) -> list[PlannedChange]:
    """The resources that the refresh did not find, if they are all or most of the stack."""
    missing = [change for change in plan.by_urn.values() if change.is_missing]
    return missing if len(missing) >= _FEWEST and len(missing) > len(deployed(plan)) else []


def moved(plan: Plan) -> list[PlannedChange]:
    """The resources whose provider gets another region.

    A provider that does not replace them loses sight of them, and makes them again later.
    """
    has_new_region = any(
        provider.stored_inputs.get("region") != provider.inputs.get("region")
        for provider in plan.of_type(*_PROVIDERS)
    )
    return [
        change
        for change in plan.by_urn.values()
        if (change.operation == "replace" or (has_new_region and change.stays))
        and not is_scratch(change.stored_inputs)
        and _follows_its_provider(plan, change)
    ]


def swept(plan: Plan) -> set[str]:
    """The URNs that one finding on the whole service stands for."""
    return {change.urn for change in (*mass_deleted(plan), *moved(plan))}


def regions(plan: Plan, change: PlannedChange) -> tuple[str, str]:
    return location_of(plan, change, False).region, location_of(plan, change, True).region


def _follows_its_provider(plan: Plan, change: PlannedChange) -> bool:
    before, after = regions(plan, change)
    old, new = (provider_settings(plan, change, is_new).get("region") for is_new in (False, True))
    # A region from the environment is in no provider's settings, and fills in the resource's.
    is_inherited = change.moves_provider or old != new or "region" in change.defaulted
    return bool(before and after) and before != after and is_inherited
