"""A group's hosts follow its template, and its capacity has one owner."""

from collections.abc import Iterator, Mapping
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import is_unknown, parse_path, value_at
from moorings_policy.model import Resource, Stack, tag_of

_SCALERS = ("aws:autoscaling/policy:Policy", "aws:autoscaling/schedule:Schedule")
_MIXED = "mixedInstancesPolicy.launchTemplate"


def chooses_not_to_roll(inputs: Mapping[str, Any]) -> bool:
    choice = tag_of(inputs, lifecycle.ROLLOUT_TAG)
    return bool(inputs.get("protectFromScaleIn")) or choice == "none" or is_unknown(choice)


def template_references(inputs: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each place where a group names a launch template."""
    overrides = value_at(inputs, parse_path(f"{_MIXED}.overrides"))
    count = len(overrides) if isinstance(overrides, list) else 0
    holders = [_MIXED, *(f"{_MIXED}.overrides[{index}]" for index in range(count))]
    for path in ("launchTemplate", *(f"{each}.launchTemplateSpecification" for each in holders)):
        if isinstance(reference := value_at(inputs, parse_path(path)), Mapping):
            yield path, reference


def rolls(resource: Resource) -> Iterator[str]:
    if resource.type != lifecycle.SCALING_GROUP or resource.get("instanceRefresh"):
        return
    if not chooses_not_to_roll(resource.inputs):
        yield (
            "A new launch template would reach only future hosts. Set `instanceRefresh`, "
            f"or tag the group {lifecycle.ROLLOUT_TAG}=none if that is meant."
        )


def version_is_numbered(resource: Resource) -> Iterator[str]:
    if resource.type != lifecycle.SCALING_GROUP or not resource.get("instanceRefresh"):
        return
    for path, reference in template_references(resource.inputs):
        if reference.get("version") in (None, "", "$Latest", "$Default"):
            yield (
                f"{path}.version is not a number, so the group would never differ and its refresh "
                "would never start. Pass the template's `latestVersion`."
            )


def scaled_capacity_is_ignored(stack: Stack) -> Iterator[tuple[Resource, str]]:
    scaled = {
        group.urn: group
        for scaler in stack.of_type(*_SCALERS)
        if _drives(scaler)
        for group in stack.sources(scaler, "autoscalingGroupName", lifecycle.SCALING_GROUP)
    }
    for group in scaled.values():
        for path in lifecycle.of(group.type).foreign:
            if group.get(path) is not None and not group.ignores(path):
                yield (
                    group,
                    "A scaling policy or schedule drives this group, and the next update would "
                    f"undo its work. Remove the desired capacity, or set "
                    f'`ignoreChanges: ["{path}"]`.',
                )


def _drives(scaler: Resource) -> bool:
    predictive = scaler.get("predictiveScalingConfiguration")
    only_forecasts = bool(predictive) and scaler.get("predictiveScalingConfiguration.mode") in (
        None,
        "ForecastOnly",
    )
    return scaler.get("enabled") is not False and not only_forecasts
