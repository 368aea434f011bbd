"""Recognises the cattle-ops runner module: a manager's group, with a cache or a token beside it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from moorings.aws.rolling import disk
from moorings.aws.rolling.children import GROUP
from moorings.aws.runners import children
from moorings.lifecycle import payloads
from moorings.lifecycle.properties import format_path
from moorings_cli.migrate.recognised import UNSET, Component, RecognisedSystem, non_empty
from moorings_cli.migrate.terraform_state import State, TerraformResource, without_keys

_UNTIL_CUTOVER = "The old manager needs it until the cutover."
_UNTIL_DRAINED = "The docker+machine runner needs it until you have drained that."
_OLD_MANAGERS_TYPES = (
    *("aws_autoscaling_", "aws_iam_", "aws_key_pair", "aws_launch_template", "aws_ssm_"),
    *("aws_security_group", "aws_vpc_security_group"),
)
_DISK_SETTINGS = (
    ("workerVolumeSize", "volume_size", children.WORKER_DISK_GIB),
    ("workerVolumeIops", "iops", disk.BASELINE_IOPS),
    ("workerVolumeThroughput", "throughput", disk.BASELINE_THROUGHPUT),
)


def candidates(state: State) -> Iterator[TerraformResource]:
    """The module always has a log group and parameters, and two instance profiles."""

    def count_by_module(kind: str) -> Counter[tuple[str, ...]]:
        return Counter(resource.module for resource in state.of_type(kind))

    profiles, parameters = map(count_by_module, ("aws_iam_instance_profile", "aws_ssm_parameter"))
    for group in state.of_type("aws_autoscaling_group"):
        template = state.find("aws_launch_template", group["launch_template[0].id"])
        is_single = (group["max_size"] or 0) <= 1 and not group["protect_from_scale_in"]
        if template and is_single and profiles[group.module] >= 2 and parameters[group.module]:
            yield group


def recognise(
    state: State, manager: TerraformResource, name: str | None = None
) -> RecognisedSystem:
    return _FleetRecogniser(state, manager, name).system


class _FleetRecogniser:
    def __init__(self, state: State, manager: TerraformResource, name: str | None) -> None:
        self._state = state
        self._manager = manager
        template = state.find("aws_launch_template", manager["launch_template[0].id"])
        assert template is not None
        self._template = template
        self._in_module = [
            resource
            for resource in state.managed
            if resource.is_within(manager.module) and not resource.deposed
        ]
        self._component = Component(children.COMPONENT, children.component_name(name))
        self._settings: dict[str, Any] = {}
        self.system = system = RecognisedSystem(
            "runners",
            f"runner fleet {name or ''}".strip(),
            manager,
            released_module=manager.module,
            fleet=name,
        )

        self._adopt_cache()
        self._adopt_logs()
        groups = self._beside_manager("aws_autoscaling_group")
        workers = self._only(list(filter(_has_workers, groups)))
        adopted: dict[str, Any] = {"pins": self._component.pins}
        self._ask("gitlabUrl", "GitLab's URL")
        if workers:
            adopted["host"] = self._adopt_groups(workers)
            self._ask("version", "The version that gitlab-runner runs now")
        else:
            system.title += " (docker+machine: a new fleet is built beside it)"
            self._ask("version", "The version of gitlab-runner for the new fleet")
            self._ask("ami", "An Amazon Linux 2023 image for it")
            self._ask("token", "The glrt- token of a new runner")
        for resource in self._in_module:
            if resource.type.startswith(_OLD_MANAGERS_TYPES):
                system.remarks[resource] = _UNTIL_CUTOVER if workers else _UNTIL_DRAINED

        network = self._network()
        # `network` lists every system's subnets, so `subnetIds` keeps this fleet in its own.
        own = non_empty(
            {**self._settings, "subnetIds": [*network["privateSubnetIds"]], "adopted": adopted}
        )
        system.config |= {"runners": {"fleets": {name: own}} if name else own, "network": network}
        system.pin_aws_account(manager)

    def _path(self, key: str) -> str:
        return format_path((*self.system.path, key))

    def _ask(self, key: str, question: str) -> None:
        self.system.questions[self._path(key)] = question

    def _of_type(self, kind: str) -> list[TerraformResource]:
        return [resource for resource in self._in_module if resource.type == kind]

    def _beside_manager(self, kind: str) -> list[TerraformResource]:
        return [found for found in self._of_type(kind) if found.module == self._manager.module]

    def _only(self, found: list[TerraformResource]) -> TerraformResource | None:
        """The only resource, or of several the only one that the manager's template depends on."""
        if len(found) > 1:
            found = [
                resource
                for resource in found
                if without_keys(resource.address) in self._template.dependencies
            ] or found
        return found[0] if len(found) == 1 else None

    def _adopt_cache(self) -> None:
        bucket = self._only(self._of_type("aws_s3_bucket"))
        if bucket is None:
            return
        keep, pin = ("bucket", "force_destroy"), {"bucket_prefix": UNSET}
        self.system.adopt(bucket, self._component, children.CACHE, keep=keep, pin=pin)
        expiry = self._state.find("aws_s3_bucket_lifecycle_configuration", bucket.id, "bucket")
        if expiry:
            self.system.adopt(expiry, self._component, children.CACHE_EXPIRY, import_id=bucket.id)
        rules = (expiry["rule"] if expiry else bucket["lifecycle_rule"]) or []
        days = [
            expiration["days"]
            for rule in rules
            for expiration in rule.get("expiration") or []
            if expiration.get("days")
        ]
        self._settings["cacheExpiryDays"] = max(days, default=None)
        for resource in self._in_module:
            if resource.type.startswith("aws_s3_bucket_") and resource["bucket"] == bucket.id:
                self.system.references[resource] = "a setting of the cache bucket"

    def _adopt_logs(self) -> None:
        groups = self._beside_manager("aws_cloudwatch_log_group")
        own = [group for group in groups if not group["name"].startswith("/aws/lambda/")]
        if logs := self._only(own):
            self.system.adopt(logs, self._component, children.LOGS, keep=("name", "kms_key_id"))
            self._settings["logRetentionDays"] = logs["retention_in_days"] or 0
            self.system.refer(
                self._state.find("aws_kms_key", logs["kms_key_id"], "arn"), "the logs' key"
            )

    def _adopt_groups(self, workers: TerraformResource) -> dict[str, Any]:
        """Until the cutover each group stays on its old template, so nothing rolls."""
        until_cutover = {}
        for child, group in ((children.MANAGER, self._manager), (children.WORKERS, workers)):
            parent = self._component.below(child)
            self.system.adopt(group, parent, GROUP, keep=["name"])
            until_cutover[GROUP.pin_key(parent.name)] = {
                **_launch_settings(group),
                "instance_maintenance_policy": group["instance_maintenance_policy[0]"] or UNSET,
            }
        spread = workers["mixed_instances_policy[0].instances_distribution[0]"] or {
            "on_demand_percentage_above_base_capacity": 100
        }
        overrides = workers["mixed_instances_policy[0].launch_template[0].override"] or []
        self._settings |= {
            "ami": self._template["image_id"],
            "managerInstanceType": self._template["instance_type"],
            "maxWorkers": workers["max_size"],
            "workerInstanceTypes": [override["instance_type"] for override in overrides],
            "spot": {
                "onDemandBase": spread.get("on_demand_base_capacity") or 0,
                "onDemandPercentage": spread.get("on_demand_percentage_above_base_capacity") or 0,
            },
            # Both groups get these, so neither loses a tag that only it has.
            "tags": {
                tag["key"]: tag["value"]
                for group in (workers, self._manager)
                for tag in group["tag"] or []
            },
            **self._worker_settings(workers),
        }
        self._find_token()
        return {"id": self._template.id, "pins": until_cutover}

    def _worker_settings(self, workers: TerraformResource) -> dict[str, Any]:
        """The workers' image if it is not the manager's, and disk values above the defaults."""
        mixed = "mixed_instances_policy[0].launch_template[0].launch_template_specification[0]"
        template = self._state.find(
            "aws_launch_template",
            workers[f"{mixed}.launch_template_id"] or workers["launch_template[0].id"],
        )
        if template is None:
            return {}
        image, ebs = template["image_id"], template["block_device_mappings[0].ebs[0]"] or {}
        settings = {"workerAmi": image} if image != self._template["image_id"] else {}
        for key, attribute, least in _DISK_SETTINGS if ebs.get("volume_type") == "gp3" else ():
            if (ebs.get(attribute) or 0) > least:
                settings[key] = ebs[attribute]
        return settings

    def _find_token(self) -> None:
        """Finds the token's SSM parameter. Its value in the state may be stale, and is not used."""
        # A dependency has no key, so it also stands for the other instances of a block or module.
        own_module = without_keys(".".join(self._manager.module))
        given = [
            parameter
            for parameter in self._state.of_type("aws_ssm_parameter")
            if without_keys(".".join(parameter.module)) != own_module
            and without_keys(parameter.address) in self._template.dependencies
        ]
        if len(given) > 1:
            layers = payloads.layers(payloads.decoded(self._template["user_data"] or ""))
            words = set(re.findall(rb"[\w./-]+", b"\n".join(layers)))
            given = [parameter for parameter in given if parameter["name"].encode() in words]
        if len(given) == 1:
            self._settings["tokenParameter"] = given[0]["name"]
            self.system.refer(given[0], self._path("tokenParameter"))
        else:
            question = "The SSM parameter that holds the runner's glrt- token, and nothing else"
            self._ask("tokenParameter", question)

    def _network(self) -> dict[str, Any]:
        subnets = sorted(self._manager["vpc_zone_identifier"])
        for subnet in subnets:
            self.system.refer(self._state.find("aws_subnet", subnet), "a subnet")
        vpcs = {group["vpc_id"] for group in self._of_type("aws_security_group")}
        if len(vpcs) != 1:
            self.system.questions["network.vpcId"] = "The VPC of the runner's subnets"
            return {"privateSubnetIds": subnets}
        [vpc] = vpcs
        self.system.refer(self._state.find("aws_vpc", vpc), "the VPC")
        return {"vpcId": vpc, "privateSubnetIds": subnets}


def _has_workers(group: TerraformResource) -> bool:
    return bool(group["protect_from_scale_in"] or group["mixed_instances_policy"])


def _launch_settings(group: TerraformResource) -> dict[str, Any]:
    plain, mixed = group["launch_template[0]"], group["mixed_instances_policy[0]"]
    if not mixed:
        return {
            "launch_template": {"id": plain["id"], "version": plain["version"]},
            "mixed_instances_policy": UNSET,
        }
    [template] = mixed["launch_template"]
    [specification] = template["launch_template_specification"]
    policy = {
        "launch_template": {
            "launch_template_specification": {
                key: specification[key] for key in ("launch_template_id", "version")
            },
            "overrides": [non_empty(override) for override in template["override"]],
        },
        "instances_distribution": non_empty(next(iter(mixed["instances_distribution"]), None)),
    }
    return {"launch_template": UNSET, "mixed_instances_policy": non_empty(policy)}
