"""Small Terraform states, written by hand."""

import copy
import io
import json

from moorings_cli.migrate import terraform_state
from moorings_cli.migrate.plan import plan

ARN = "arn:aws:service:eu-west-1:111122223333:"


def block(kind, name, attributes, module=None, dependencies=(), **instance):
    attributes = {"id": f"{name}-id", "arn": ARN + name, "name": name, **attributes}
    instances = [{"attributes": attributes, "dependencies": list(dependencies), **instance}]
    return {"mode": "managed", "type": kind, "name": name, "instances": instances} | (
        {"module": module} if module else {}
    )


def gitlab_server():
    def route(name, protocol, port, host_port, listener_protocol):
        balancer = {"dns_name": f"{name}.elb", "internal": True, "subnets": ["subnet-1"]}
        group = {"protocol": protocol, "port": host_port, "vpc_id": "vpc-id"}
        to_group = {"target_group_arn": f"{ARN}{name}_group"}
        listener = {"protocol": listener_protocol, "port": port, "default_action": [to_group]}
        listener["load_balancer_arn"] = f"{ARN}{name}_lb"
        return [
            block("aws_lb", f"{name}_lb", balancer | {"security_groups": []}),
            block("aws_lb_target_group", f"{name}_group", group),
            block("aws_lb_listener", f"{name}_listener", listener),
            block("aws_lb_target_group_attachment", name, {"target_id": "host-id", **to_group}),
        ]

    host = {
        "ami": "ami-1",
        "subnet_id": "subnet-1",
        "primary_network_interface_id": "interface-id",
        "user_data": "CANARY",
    }
    attachment = {"device_name": "/dev/sdf", "volume_id": "data-id", "instance_id": "host-id"}
    return [
        block("aws_vpc", "vpc", {}),
        block("aws_instance", "host", host),
        block("aws_network_interface", "interface", {"security_groups": []}),
        block("aws_ebs_volume", "data", {}),
        block("aws_volume_attachment", "data", attachment),
        *route("web", "HTTP", 443, 80, "HTTPS"),
        *route("git", "TCP", 22, 2222, "TCP"),
    ]


def runner_module(module, prefix=""):
    def named(kind, name, attributes=None, **more):
        return block(kind, prefix + name, attributes or {}, module, **more)

    manager = {"max_size": 1, "vpc_zone_identifier": ["subnet-1"]}
    manager["launch_template"] = [{"id": f"{prefix}template-id"}]
    return [
        named("aws_autoscaling_group", "manager", manager),
        named("aws_launch_template", "template"),
        named("aws_iam_instance_profile", "one"),
        named("aws_iam_instance_profile", "two"),
        named("aws_ssm_parameter", "token", {"value": "CANARY"}),
        named("aws_cloudwatch_log_group", "logs"),
        named("null_resource", "remove_runner"),
    ]


def document(blocks):
    return {"version": 4, "resources": blocks}


def as_shown(content):
    """The same state, as `show -json` prints it."""
    modules = {}
    for resource_block in copy.deepcopy(content["resources"]):
        for instance in resource_block.pop("instances"):
            resource = resource_block | {
                "index": instance.get("index_key"),
                "values": instance["attributes"],
                "depends_on": instance.get("dependencies"),
            }
            modules.setdefault(resource_block.get("module", ""), []).append(resource)
    children = [{"address": name, "resources": found} for name, found in modules.items() if name]
    return {
        "format_version": "1.0",
        "values": {"root_module": {"resources": modules.get("", []), "child_modules": children}},
    }


def migration_of(content, *modules, fleet=None, **options):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return plan(terraform_state.read(io.BytesIO(data), "the state"), modules, fleet, **options)


def verdicts(content, *modules):
    return {
        decision.resource.address: decision.verdict
        for decision in migration_of(content, *modules).decisions
    }
