"""What a fleet can be told about idle workers and about Docker."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, get_args
from zoneinfo import available_timezones

from moorings.arguments import Arguments
from moorings.aws.runners import config_toml
from moorings.errors import Refusal

PullPolicy = Literal["always", "if-not-present", "never"]

_time_zones = cache(available_timezones)

_CRON_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_CRON_ITEM = re.compile(r"(?:\*|([0-9]+)(?:-([0-9]+))?)(?:/[1-9][0-9]*)?")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_OWN_DOCKER_KEYS = {
    "image": "image",
    "privileged": "privileged",
    "volumes": "volumes",
    "pull_policy": "pull_policy",
    "shm_size": "shm_size_mib",
}


@dataclass(frozen=True, kw_only=True)
class IdlePolicy(Arguments):
    """Spare capacity for some hours. Of the policies that match the time, the last one counts.

    Any change rolls the manager.
    """

    idle_count: int = 0
    """How many more jobs could start at once. It counts jobs, not workers. Default: 0."""
    idle_time_minutes: int = 10
    """How long a worker beyond that count may stay idle. Default: 10."""
    periods: Sequence[str] = ("* * * * *",)
    """Cron expressions for the minutes in which this holds, such as "* 8-17 * * mon-fri".
    Default: always."""
    timezone: str = "UTC"
    """The IANA time zone of the periods. Default: UTC."""
    scale_factor: float = 0.0
    """Spare capacity as a share of the capacity in use, if that is more than the idle count.
    Default: 0."""
    scale_factor_limit: int = 0
    """The most spare capacity that the factor can ask for. Default: 0, for no limit."""

    def problems(self) -> Iterator[str]:
        for name in ("idle_count", "idle_time_minutes", "scale_factor", "scale_factor_limit"):
            if not 0 <= getattr(self, name) < math.inf:
                yield f"an idle policy's {name} is {getattr(self, name)}. Give 0 or more."
        if isinstance(self.periods, str) or not self.periods:
            yield "an idle policy's periods must be a list of one or more cron expressions."
        else:
            for period in self.periods:
                if not _is_cron(period):
                    yield f'{period!r} is not a period. Give five cron fields: "* 8-17 * * 1-5".'
        # A machine without the zone database cannot tell.
        if (zones := _time_zones()) and self.timezone not in zones:
            yield f"{self.timezone!r} is not an IANA time zone, such as Europe/Berlin."


@dataclass(frozen=True, kw_only=True)
class DockerOptions(Arguments):
    """The runner's [runners.docker] table. Any change rolls the manager."""

    image: str = "alpine:3.22.1"
    """For jobs that name none. The runner expands a job's $VARIABLES in it. Default:
    alpine:3.22.1."""
    privileged: bool = False
    """Makes every job root on its worker, as Docker-in-Docker needs. Default: false."""
    volumes: Sequence[str] = ("/cache",)
    """Each a path in the container, or SOURCE:PATH[:MODE]. The runner expands a job's $VARIABLES
    in the container's path. Default: /cache."""
    pull_policy: PullPolicy = "always"
    """Default: always, which keeps one project's private images from the next job on a worker."""
    shm_size_mib: int | None = None
    """The size of /dev/shm. Default: Docker's own."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Any other key of the table, spelt as in config.toml, such as {"cap_add": ["NET_ADMIN"]}.
    Default: none."""

    def problems(self) -> Iterator[str]:
        if not re.fullmatch(r"\S+", self.image):
            yield f"{self.image!r} is not a Docker image, such as alpine:3.22.1."
        if isinstance(self.volumes, str) or not all(self.volumes):
            yield 'Docker\'s volumes must be a list of paths, such as ["/cache"].'
        if self.pull_policy not in get_args(PullPolicy):
            yield f"{self.pull_policy!r} is not a pull policy: always, if-not-present or never."
        if self.shm_size_mib is not None and self.shm_size_mib < 1:
            yield f"shm_size_mib is {self.shm_size_mib}. Give 1 or more, or leave it out."
        for key in self.extra:
            # The runner matches keys in any case.
            if option := _OWN_DOCKER_KEYS.get(str(key).lower()):
                yield f"Docker's extra options hold {key}. Set the option {option} instead."
        try:
            config_toml.render({"extra": self.extra})
        except Refusal as refusal:
            yield str(refusal)


def _is_cron(period: str) -> bool:
    fields = period.lower().split()
    if len(fields) != len(_CRON_RANGES):
        return False
    for place, names in ((3, _MONTHS), (4, _WEEKDAYS)):
        for number, name in enumerate(names, start=1):
            fields[place] = re.sub(rf"\b{name}\b", str(number), fields[place])
    return all(
        (match := _CRON_ITEM.fullmatch(item))
        and all(low <= int(bound) <= high for bound in match.groups() if bound)
        for text, (low, high) in zip(fields, _CRON_RANGES, strict=True)
        for item in text.split(",")
    )
