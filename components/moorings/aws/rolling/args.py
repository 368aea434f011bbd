"""What a rolling group can be told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from moorings.arguments import Arguments, Input, Tagged
from moorings.aws.rolling.rollout import AutomaticRollout, NoRollout, hook_problems

_PROCESSES_THAT_ROLL = ("Launch", "Terminate", "InstanceRefresh")
_PROCESSES = (
    *_PROCESSES_THAT_ROLL,
    *("AddToLoadBalancer", "AlarmNotification", "AZRebalance"),
    *("HealthCheck", "ReplaceUnhealthy", "ScheduledActions"),
)


@dataclass(frozen=True, kw_only=True)
class Spot(Arguments):
    """How much of a group is on demand. The rest is spot. A change reaches only future hosts."""

    on_demand_base: int = 0
    """Hosts that are always on demand. Default: 0."""
    on_demand_percentage: int = 0
    """Of the hosts above that base. Default: 0."""

    def problems(self) -> Iterator[str]:
        if self.on_demand_base < 0:
            yield "the on-demand base cannot be negative."
        if self.on_demand_percentage not in range(101):
            yield "the on-demand percentage must be from 0 to 100."


@dataclass(frozen=True, kw_only=True)
class RollingGroupArgs(Tagged):
    """No change replaces the group. One that `rolls` replaces hosts as the rollout says."""

    ami: Input[str]
    """A change rolls."""
    instance_types: Sequence[str]
    """One or more, in order of preference. A change rolls the hosts whose type was dropped."""
    subnet_ids: Sequence[Input[str]]
    """A change lets AWS move hosts."""
    min_size: int
    """A change moves the bound. The capacity belongs to whatever scales the group."""
    max_size: int
    """A change moves the bound."""
    rollout: AutomaticRollout | NoRollout = field(default_factory=AutomaticRollout)
    """Default: automatic, one host at a time. A change rolls only hosts that are outdated."""
    user_data: Input[str] | None = None
    """Plain text, and no secret. Default: none. A change rolls."""
    security_group_ids: Sequence[Input[str]] = ()
    """Default: the VPC's default group. A change rolls."""
    instance_profile: Input[str] | None = None
    """Its name. Default: none. A change rolls."""
    root_volume_size: int = 30
    """In GiB, and encrypted. Default: 30. A change rolls."""
    metadata_hop_limit: int = 1
    """2 lets containers use the host's role. Default: 1. A change rolls."""
    spot: Spot | None = None
    """Default: all on demand. A change reaches only future hosts."""
    suspended_processes: Sequence[str] = ()
    """Suspended at all times, since AWS cannot suspend them for a refresh alone. Default: none.
    A change replaces nothing."""
    protect_from_scale_in: bool = False
    """For future hosts. A rollout still replaces them. Default: false."""
    drain_timeout_seconds: int | None = None
    """Hold an outgoing host this long, or until it signals. Default: no hold. A change replaces
    nothing."""
    target_group_arns: Sequence[Input[str]] = ()
    """Their health checks then count too. Default: none. A change replaces no host."""

    def problems(self) -> Iterator[str]:
        if not 0 <= self.min_size <= self.max_size:
            yield "the minimum size must be from 0 to the maximum size."
        if not 1 <= len(set(self.instance_types)) == len(self.instance_types) <= 40:
            yield "give from 1 to 40 instance types, each once."
        if not self.subnet_ids:
            yield "give at least one subnet."
        if self.metadata_hop_limit not in range(1, 65):
            yield "the metadata hop limit must be from 1 to 64."
        for process in self.suspended_processes:
            if process not in _PROCESSES:
                yield f"{process!r} is no scaling process. Choose from {', '.join(_PROCESSES)}."
            elif process in _PROCESSES_THAT_ROLL and not isinstance(self.rollout, NoRollout):
                yield f"no rollout can run while {process} is suspended. Remove one of the two."
        yield from hook_problems("drain", self.drain_timeout_seconds)
        if self.spot:
            yield from self.spot.problems()
        if isinstance(self.rollout, AutomaticRollout):
            yield from self.rollout.problems(self.min_size, self.max_size)
