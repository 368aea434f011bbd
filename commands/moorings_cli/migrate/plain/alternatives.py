"""Chooses between two ways to say one thing, where a state holds both and no table can tell."""

from moorings import lifecycle
from moorings_cli.migrate.plain.declaration import LiveResource
from moorings_cli.migrate.plain.neighbours import Neighbours

_INTERFACE = "aws:ec2/networkInterface:NetworkInterface"
_FIXED_IN_MAPPING = ("allocationId", "ipv6Address", "privateIpv4Address")


def chosen_inputs(resource: LiveResource, neighbours: Neighbours) -> set[str]:
    """The inputs that are usually the cloud's doing, and here were the team's."""
    outputs = resource.outputs
    if resource.kind.token in lifecycle.EC2_HOSTS:
        primary = outputs.get("primaryNetworkInterface") or {}
        if len(outputs.get("networkInterfaces") or ()) > 1:
            return {"networkInterfaces"}
        if outputs.get("networkInterfaces") or neighbours.has(
            _INTERFACE, primary.get("networkInterfaceId")
        ):
            return {"primaryNetworkInterface" if primary else "networkInterfaces"}
    if resource.terraform_type == "aws_eip":
        # Any other interface is a gateway's or a load balancer's, which took the address itself.
        is_ours = neighbours.has(_INTERFACE, outputs.get("networkInterface"))
        return {"networkInterface"} if is_ours else set()
    if resource.terraform_type == "aws_s3_bucket" and len(outputs.get("grants") or ()) > 1:
        return {"grants"}  # Every bucket has its owner's.
    mappings = outputs.get("subnetMappings") or ()
    if any(mapping.get(key) for mapping in mappings for key in _FIXED_IN_MAPPING):
        return {"subnetMappings"}
    return set()
