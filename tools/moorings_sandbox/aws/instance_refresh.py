"""Instance refresh, which moto lacks, by the rules in AWS's documentation.

Nothing boots here, so every wait (warm-up, a hook, a checkpoint's delay) lasts one tick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import ceil
from typing import Any
from uuid import uuid4

from moto.autoscaling.exceptions import AutoscalingClientError, ValidationError
from moto.autoscaling.models import autoscaling_backends
from moto.autoscaling.responses import AutoScalingResponse
from moto.core.responses import ActionResult

from moorings_sandbox.aws.patching import adds
from moorings_sandbox.aws.scaling_mends import instance_types_of, template_of

_BLOCKING_PROCESSES = {"Launch", "Terminate", "InstanceRefresh"}


@dataclass
class Refresh:
    """Its public attributes are those of the API's `InstanceRefresh`."""

    group: Any
    preferences: dict[str, Any]
    outdated: list[Any]
    instance_refresh_id: str = field(default_factory=lambda: str(uuid4()))
    start_time: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: str = "Pending"
    status_reason: str | None = None
    percentage_complete: int = 0
    launching: list[Any] = field(default_factory=list)
    leaving: list[Any] = field(default_factory=list)

    @property
    def auto_scaling_group_name(self) -> str:
        return str(self.group.name)

    @property
    def instances_to_update(self) -> int:
        return len(self.outdated)

    @property
    def active(self) -> bool:
        return self.status in ("Pending", "InProgress")

    def tick(self, fails: Callable[[], bool]) -> None:
        self.status, self.status_reason = "InProgress", None
        self.outdated = [host for host in self.outdated if host in self.group.instance_states]
        if suspended := _BLOCKING_PROCESSES & set(self.group._suspended_processes):
            self.status_reason = f"Paused due to the suspension of {', '.join(sorted(suspended))}."
        elif self.launching:
            self.finish_batch()
        elif (batch := self._next_batch()) and fails():
            self.status = "Failed"
            self.status_reason = "New instances did not become ready, as the sandbox was told."
        elif batch:
            self._start_batch(batch)
        else:
            self.status = "Successful"
        size = max(self.group.desired_capacity, 1)
        self.percentage_complete = max(0, 100 * (size - len(self.outdated)) // size)

    def _healthy_bounds(self) -> tuple[int, int]:
        size = self.group.desired_capacity
        least = ceil(size * self.preferences.get("MinHealthyPercentage", 90) / 100)
        return least, size * self.preferences.get("MaxHealthyPercentage", 100) // 100

    def _next_batch(self) -> list[Any]:
        size = self.group.desired_capacity
        last_checkpoint = (self.preferences.get("CheckpointPercentages") or [100])[-1]
        wanted = ceil(size * last_checkpoint / 100) - (size - len(self.outdated))
        least, most = self._healthy_bounds()
        return self.outdated[: max(0, min(wanted, max(1, most - least)))]

    def _start_batch(self, batch: list[Any]) -> None:
        spare = max(0, len(self.group.active_instances()) - self._healthy_bounds()[0])
        self._terminate(batch[:spare])
        self.leaving = batch[spare:]
        self.group.replace_autoscaling_group_instances(len(batch), self.group.get_propagated_tags())
        self.launching = self.group.instance_states[-len(batch) :]
        for host in self.launching:
            host.lifecycle_state = "Pending"

    def finish_batch(self) -> None:
        for host in self.launching:
            host.lifecycle_state = "InService"
            _record(self.group, f"Launching a new EC2 instance: {host.instance_id}")
        self._terminate(self.leaving)
        self.launching, self.leaving = [], []
        self.group.autoscaling_backend.update_attached_target_groups(self.group.name)

    def _terminate(self, hosts: list[Any]) -> None:
        for host in hosts:
            if host in self.group.instance_states:
                self.group.instance_states.remove(host)
                host.instance.terminate()
                _record(self.group, f"Terminating EC2 instance: {host.instance_id}")


def tick(fails: Callable[[], bool]) -> None:
    for _, _, backend in autoscaling_backends.iter_backends():
        for group in backend.autoscaling_groups.values():
            if refresh := _active(group):
                refresh.tick(fails)


def _history(group: Any, kind: str) -> list[Any]:
    """Newest first, and kept on the group, so that it is saved and deleted with it."""
    history: list[Any] = vars(group).setdefault(f"_{kind}", [])
    return history


def _active(group: Any) -> Refresh | None:
    return next((each for each in _history(group, "refreshes") if each.active), None)


def _record(group: Any, description: str) -> None:
    activity = {
        "ActivityId": str(uuid4()),
        "AutoScalingGroupName": group.name,
        "Description": description,
        "Cause": "An instance refresh.",
        "StartTime": datetime.now(UTC),
        "StatusCode": "Successful",
        "Progress": 100,
    }
    _history(group, "activities").insert(0, activity)


def _group(response: Any) -> Any:
    name = response._get_param("AutoScalingGroupName")
    if name not in response.autoscaling_backend.autoscaling_groups:
        raise ValidationError(f"AutoScalingGroup name not found - {name}")
    return response.autoscaling_backend.autoscaling_groups[name]


def _validate(preferences: dict[str, Any]) -> None:
    least, most = (
        preferences.get("MinHealthyPercentage", 90),
        preferences.get("MaxHealthyPercentage", 100),
    )
    if not (0 <= least <= 100 <= most <= least + 100):
        raise ValidationError("The healthy percentages are out of range, or over 100 apart.")
    checkpoints = preferences.get("CheckpointPercentages", [])
    if checkpoints != sorted(set(checkpoints)) or not all(1 <= each <= 100 for each in checkpoints):
        raise ValidationError("Checkpoints must be unique, ascending and from 1 to 100.")
    if "CheckpointDelay" in preferences and not checkpoints:
        raise ValidationError("CheckpointDelay needs CheckpointPercentages.")


def _is_outdated(host: Any, group: Any, preferences: dict[str, Any]) -> bool:
    if host.protected_from_scale_in and preferences.get("ScaleInProtectedInstances") != "Refresh":
        return False
    matches = host.launched_from == template_of(group) and host.instance_type in instance_types_of(
        group
    )
    return not (matches and preferences.get("SkipMatching"))


@adds(AutoScalingResponse)
def start_instance_refresh(self: Any) -> Any:
    group, preferences = _group(self), self._get_param("Preferences", {})
    _validate(preferences)
    if _active(group):
        raise AutoscalingClientError("InstanceRefreshInProgress", "A refresh is in progress.")
    outdated = [host for host in group.active_instances() if _is_outdated(host, group, preferences)]
    refresh = Refresh(group, preferences, outdated)
    _history(group, "refreshes").insert(0, refresh)
    return ActionResult({"InstanceRefreshId": refresh.instance_refresh_id})


@adds(AutoScalingResponse)
def cancel_instance_refresh(self: Any) -> Any:
    refresh = _active(_group(self))
    if refresh is None:
        raise AutoscalingClientError("ActiveInstanceRefreshNotFound", "No refresh is in progress.")
    refresh.finish_batch()
    refresh.status = "Cancelled"
    return ActionResult({"InstanceRefreshId": refresh.instance_refresh_id})


@adds(AutoScalingResponse)
def describe_instance_refreshes(self: Any) -> Any:
    ids = self._get_param("InstanceRefreshIds")
    refreshes = _history(_group(self), "refreshes")
    wanted = [each for each in refreshes if not ids or each.instance_refresh_id in ids]
    return ActionResult({"InstanceRefreshes": wanted})


@adds(AutoScalingResponse)
def describe_scaling_activities(self: Any) -> Any:
    return ActionResult({"Activities": _history(_group(self), "activities")})
