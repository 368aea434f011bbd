"""Adopts a GitLab host with its volume and role, and then the ways that lead to it."""

from typing import Any

from moorings.aws.gitlab import children
from moorings.lifecycle.children import name_part
from moorings.lifecycle.properties import plain_secret
from moorings_cli.migrate.gitlab import balancers, front_end, volumes
from moorings_cli.migrate.gitlab.adoption import Adoption
from moorings_cli.migrate.gitlab.evidence import has_binary_user_data
from moorings_cli.migrate.gitlab.links import adopt_links
from moorings_cli.migrate.gitlab.routes import Route, balancer_routes, routes_to
from moorings_cli.migrate.recognised import UNSET, RecognisedSystem, non_empty, tag_pins
from moorings_cli.migrate.terraform_state import State, TerraformResource


def recognise(state: State, host: TerraformResource) -> RecognisedSystem:
    adoption = Adoption(state, host)
    system, settings = adoption.system, adoption.settings
    settings |= {
        "ami": host["ami"],
        "availabilityZone": host["availability_zone"],
        "instanceType": host["instance_type"],
    }
    # User data may name a version that the host never ran.
    system.questions["gitlab.version"] = "The version that GitLab runs now, from its /help page"
    system.questions["gitlab.edition"] = "Its edition: ce or ee"
    until_the_cutover = _adopt_host(adoption) | _adopt_role(adoption)
    _adopt_volume(adoption)

    routes = routes_to(state, host)
    if balancers.can_adopt(state, host, ours := balancer_routes(routes)):
        balancers.adopt_balancers(adoption, ours)
    else:
        front_end.describe_front_end(adoption, routes)
    adopt_links(adoption, front_end.web_route(routes))
    _find_vpc(adoption, routes)

    host_pins = {children.HOST.pin_key(adoption.component.name): until_the_cutover}
    settings["adopted"] = {
        "pins": adoption.component.pins,
        "host": {"id": host.id, "pins": host_pins},
    }
    written: dict[str, Any] = non_empty(settings) | {key: [] for key in adoption.explicitly_empty}
    system.config |= {"gitlab": written, "network": adoption.network}
    system.pin_aws_account(host)
    return system


def _adopt_host(adoption: Adoption) -> dict[str, Any]:
    """Returns the host's pins that hold until the cutover."""
    host, pins = adoption.host, {"root_block_device": UNSET, "metadata_options": UNSET}
    root_tags = volumes.disk_tags(host, host["root_block_device[0]"] or {})
    # The provider reads user data as text, unless the state has some in base64.
    in_base64 = {"userDataBase64": plain_secret("AA==")} if has_binary_user_data(host) else {}
    root_pins = tag_pins(("root_block_device", "tags"), root_tags)
    adoption.adopt(host, children.HOST, pin=root_pins, known_outputs=in_base64)
    interface = adoption.state.find("aws_network_interface", host["primary_network_interface_id"])
    if interface:
        adoption.adopt(interface, children.INTERFACE, keep=("description", "source_dest_check"))
    groups = interface["security_groups"] if interface else host["vpc_security_group_ids"]
    adoption.keep_security_groups("hostSecurityGroupIds", groups or ())
    adoption.refer("aws_subnet", host["subnet_id"], "a subnet")
    # Left out, these two would go back to the provider's defaults.
    unusual = {
        "hibernation": host["hibernation"] or None,
        "source_dest_check": False
        if host["source_dest_check"] is False and not interface
        else None,
    }
    return pins | non_empty(unusual)


def _adopt_volume(adoption: Adoption) -> None:
    attachment, *others = volumes.attachments_of(adoption.state, adoption.host)
    if others:
        adoption.system.blocked[adoption.host] = (
            "A new host would get only one of its data volumes. Move GitLab's data to one, and "
            "detach the others."
        )
    import_id = ":".join(attachment[key] for key in ("device_name", "volume_id", "instance_id"))
    adoption.adopt(attachment, children.ATTACHMENT, import_id=import_id, keep=["device_name"])
    adoption.settings["volumeId"] = attachment["volume_id"]
    if volume := volumes.volume_of(adoption.state, adoption.host, attachment):
        adoption.adopt(volume, children.ADOPTED_VOLUME, keep=("type", "encrypted"))


def _adopt_role(adoption: Adoption) -> dict[str, Any]:
    """Returns the host's pins that hold until the cutover."""
    state, name = adoption.state, adoption.host["iam_instance_profile"]
    profile = state.find("aws_iam_instance_profile", name, "name")
    role = profile and state.find("aws_iam_role", profile["role"], "name")
    # Moorings' grants to a shared role would reach the other hosts too.
    is_shared = len(state.where("aws_instance", "iam_instance_profile", name)) > 1
    if not (profile and role) or is_shared:
        return {"iam_instance_profile": name or UNSET}
    adoption.adopt(profile, children.PROFILE, keep=("name", "path"))
    keep = ("name", "path", "description", "max_session_duration", "assume_role_policy")
    adoption.adopt(role, children.ROLE, keep=keep)
    adoption.settings["permissionsBoundary"] = role["permissions_boundary"]
    attachments = state.where("aws_iam_role_policy_attachment", "role", role["name"])
    adoption.settings["policyArns"] = sorted(attachment["policy_arn"] for attachment in attachments)
    for attachment in attachments:
        arn = attachment["policy_arn"]
        child = children.POLICY_ATTACHMENT.of(name_part(arn))
        adoption.adopt(attachment, child, import_id=f"{role['name']}/{arn}")
        adoption.refer("aws_iam_policy", arn, "one of gitlab.policyArns", "arn")
    return {}


def _find_vpc(adoption: Adoption, routes: list[Route]) -> None:
    """An instance does not name its VPC."""
    state, groups = adoption.state, adoption.settings["hostSecurityGroupIds"]
    inside = [
        state.find("aws_subnet", adoption.host["subnet_id"]),
        *(state.find("aws_security_group", group_id) for group_id in groups),
        *(route.group for route in routes),
    ]
    if vpc := next((resource["vpc_id"] for resource in inside if resource), None):
        adoption.network = {"vpcId": vpc, **adoption.network}
        adoption.refer("aws_vpc", vpc, "the VPC")
    else:
        adoption.system.questions["network.vpcId"] = "The id of the VPC that GitLab's host is in"
