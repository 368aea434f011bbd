"""Auto Scaling: hosts report their template version, and groups keep their settings."""

from collections.abc import Iterator
from typing import Any

from moto.autoscaling.exceptions import ValidationError
from moto.autoscaling.models import (
    AutoScalingBackend,
    FakeAutoScalingGroup,
    FakeScalingPolicy,
    InstanceState,
    LifecycleHook,
    autoscaling_backends,
)
from moto.autoscaling.responses import AutoScalingResponse
from moto.ec2.models import EC2Backend

from moorings_sandbox.aws.patching import Method, wraps

_GROUP_TAG = "aws:autoscaling:groupName"
_GROUP_SETTINGS = {
    "CapacityReservationSpecification": "capacity_reservation_specification",
    "DefaultInstanceWarmup": "default_instance_warmup",
    "DesiredCapacityType": "desired_capacity_type",
    "MaxInstanceLifetime": "max_instance_lifetime",
    "ServiceLinkedRoleARN": "service_linked_role_arn",
}


def groups() -> Iterator[Any]:
    for _, _, backend in autoscaling_backends.iter_backends():
        yield from backend.autoscaling_groups.values()


def group_of(response: Any) -> Any:
    name = response._get_param("AutoScalingGroupName")
    if name not in response.autoscaling_backend.autoscaling_groups:
        raise ValidationError(f"AutoScalingGroup name not found - {name}")
    return response.autoscaling_backend.autoscaling_groups[name]


def template_of(group: Any) -> dict[str, str] | None:
    """The template version that the group would launch now."""
    template = group.ec2_launch_template
    if template is None:
        return None
    return {
        "LaunchTemplateId": template.id,
        "LaunchTemplateName": template.name,
        "Version": str(template.get_version(group.launch_template_version).number),
    }


def instance_types_of(group: Any) -> list[str]:
    overrides = (group.mixed_instances_policy or {}).get("LaunchTemplate", {}).get("Overrides", [])
    return [override["InstanceType"] for override in overrides] or [group.instance_type]


@wraps(EC2Backend, "run_instances")
def _a_group_launches_the_version_that_it_names(
    original: Method, self: Any, *args: Any, **named: Any
) -> Any:
    name = (named.get("tags") or {}).get("instance", {}).get(_GROUP_TAG)
    group = autoscaling_backends[self.account_id][self.region_name].autoscaling_groups.get(name)
    if group is not None and (template := template_of(group)):
        named.update(launch_template=template, instance_type=instance_types_of(group)[0])
    return original(self, *args, **named)


@wraps(InstanceState, "__init__")
def _a_host_remembers_its_template(original: Method, self: Any, *args: Any, **named: Any) -> None:
    original(self, *args, **named)
    self.launched_from = template_of(self.auto_scaling_group)


InstanceState.launch_template = property(lambda self: self.launched_from)


@wraps(FakeAutoScalingGroup, "update")
def _an_update_keeps_the_mixed_policy(original: Method, self: Any, **named: Any) -> None:
    policy = self.mixed_instances_policy
    launch_settings = ("launch_config_name", "launch_template", "mixed_instances_policy")
    original(self, **named)
    if not any(named.get(setting) for setting in launch_settings):
        self.mixed_instances_policy = policy


@wraps(FakeAutoScalingGroup, "set_desired_capacity")
def _a_mixed_group_reaches_its_capacity(original: Method, self: Any, capacity: int | None) -> None:
    """moto rounds both shares down, and the provider then waits for the missing host."""
    policy = self.mixed_instances_policy
    self.mixed_instances_policy = policy and policy | {"InstancesDistribution": {}}
    try:
        original(self, capacity)
    finally:
        self.mixed_instances_policy = policy


@wraps(AutoScalingBackend, "set_instance_protection")
def _a_surplus_host_goes_once_unprotected(
    original: Method, self: Any, name: str, *rest: Any
) -> None:
    original(self, name, *rest)
    group = self.autoscaling_groups[name]
    group.set_desired_capacity(group.desired_capacity)


_plain_template = FakeAutoScalingGroup.launch_template.fget
FakeAutoScalingGroup.launch_template = property(
    lambda self: None if self.mixed_instances_policy else _plain_template(self)
)


def _keeping_what_moto_drops(original: Method, self: Any) -> Any:
    response = original(self)
    group = group_of(self)
    if (grace := self._get_param("HealthCheckGracePeriod")) is not None:
        group.health_check_grace_period = grace
    if policy := self._get_param("InstanceMaintenancePolicy"):
        is_cleared = int(policy["MinHealthyPercentage"]) == -1
        group.instance_maintenance_policy = None if is_cleared else policy
    for parameter, attribute in _GROUP_SETTINGS.items():
        if (value := self._get_param(parameter)) is not None:
            setattr(group, attribute, value)
    return response


FakeAutoScalingGroup.capacity_reservation_specification = {
    "CapacityReservationPreference": "default"
}
wraps(AutoScalingResponse, "create_auto_scaling_group")(_keeping_what_moto_drops)
wraps(AutoScalingResponse, "update_auto_scaling_group")(_keeping_what_moto_drops)


@wraps(LifecycleHook, "__init__")
def _a_hook_has_no_made_up_target(original: Method, self: Any, *args: Any, **named: Any) -> None:
    original(self, *args, **named)
    self.role_arn = self.notification_target_arn = None


FakeScalingPolicy.enabled = True


@wraps(AutoScalingResponse, "put_scaling_policy")
def _a_policy_is_enabled_and_of_one_kind(original: Method, self: Any) -> Any:
    response = original(self)
    policy = self.autoscaling_backend.policies[self._get_param("PolicyName")]
    policy.enabled = self._get_param("Enabled", True)
    policy.predictive_scaling_configuration = policy.predictive_scaling_configuration or None
    return response
