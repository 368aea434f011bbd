"""The ways in which a change can reach a group's running hosts.

People count hosts, and AWS takes percentages. AWS rounds the share to keep in service up, so each
conversion here rounds down.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from moorings.arguments import Arguments


@dataclass(frozen=True, kw_only=True)
class AutomaticRollout(Arguments):
    """Replace every host, a batch at a time. A change to these replaces only outdated hosts."""

    batch_size: int | None = None
    """Hosts replaced at once. Default: 1, or 1% of a group that may pass 100."""
    batch_percentage: int | None = None
    """The same as a share of the group. Default: none."""
    min_in_service: int | None = None
    """Hosts that keep serving. Default: all, so new hosts are launched before old ones go."""
    pause_seconds: int = 300
    """Between a batch coming into service and the next. Default: 300."""
    ready_timeout_seconds: int | None = None
    """Wait this long for each new host's ready signal, and fail without it. Default: no signal."""

    def healthy_range(self, min_size: int, max_size: int) -> tuple[int, int]:
        """The least and most of the group that may be in service, in percent."""
        least = (
            100 if self.min_in_service is None else 100 * self.min_in_service // max(min_size, 1)
        )
        if self.batch_percentage is not None:
            least = max(least, 100 - self.batch_percentage)
            return least, max(100, least + self.batch_percentage)
        size = max(max_size, 1)
        batch = min(self.batch_size or 1, size)
        least = max(least, 100 * (size - batch) // size)
        most = ceil(100 * (ceil(least * size / 100) + batch) / size)
        return least, max(100, min(most, least + 100))

    def tag(self) -> str:
        return "automatic"

    def problems(self, min_size: int, max_size: int) -> Iterator[str]:
        if self.batch_size is not None and self.batch_percentage is not None:
            yield "the batch has both a size and a percentage. Keep one."
        if self.batch_size is not None and self.batch_size < 1:
            yield "the batch size must be 1 or more."
        if self.batch_percentage is not None and self.batch_percentage not in range(1, 101):
            yield "the batch percentage must be from 1 to 100."
        if self.min_in_service is not None and self.min_in_service not in range(min_size + 1):
            yield f"the hosts kept in service must be from 0 to the minimum size, {min_size}."
        if self.pause_seconds < 0:
            yield "the pause cannot be negative."
        yield from hook_problems("ready", self.ready_timeout_seconds)


@dataclass(frozen=True, kw_only=True)
class StagedRollout(AutomaticRollout):
    """Replace hosts of a fixed-size group until `hosts` of them are new, and stop."""

    hosts: int
    """Raise it in later updates to go on. Lower it again in the update that next changes the
    template."""

    def checkpoint(self, size: int) -> int:
        return 100 * self.hosts // size

    def tag(self) -> str:
        return f"staged:{self.hosts}" if self.hosts else NoRollout().tag()

    def problems(self, min_size: int, max_size: int) -> Iterator[str]:
        yield from super().problems(min_size, max_size)
        if min_size != max_size or max_size not in range(1, 101):
            yield (
                "AWS counts a stage in percent, so it needs a fixed size of at most 100. "
                "Make the minimum and maximum sizes equal."
            )
        elif self.hosts not in range(max_size + 1):
            yield f"the stage must be from 0 to the group's size, {max_size}."


@dataclass(frozen=True)
class NoRollout(Arguments):
    """Leave running hosts as they are. Only those launched later get a change."""

    def tag(self) -> str:
        return "none"


def hook_problems(hook: str, seconds: int | None) -> Iterator[str]:
    if seconds is not None and seconds not in range(30, 7201):
        yield f"the {hook} timeout must be from 30 to 7200 seconds."
