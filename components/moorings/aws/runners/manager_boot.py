"""All that a manager is told at boot, and what of it is refused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from moorings.aws.gitlab.versions import Version
from moorings.aws.runners.options import DockerOptions, IdlePolicy
from moorings.aws.runners.users_files import users_files_problems
from moorings.errors import Refusal, refuse_any

DEFAULT_PLUGIN_VERSION = "1.1.0"
OLDEST_RUNNER = Version(17, 1, 0)
"""The release that made docker-autoscaler generally available."""
LONGEST_DRAIN_MINUTES = 47 * 60
"""AWS ends a lifecycle action after 48 hours, whatever its heartbeats."""

# No "$", which the runner would expand, and no "@", which would mean a password.
_URL = re.compile(r"https?://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?(/[A-Za-z0-9._~%/-]*)?")


@dataclass(frozen=True, kw_only=True)
class ManagerBoot:
    """Refuses bad input when made."""

    version: str
    plugin_version: str = DEFAULT_PLUGIN_VERSION
    region: str
    gitlab_url: str
    token_parameter: str
    token_version: int
    """Only here so that a rotation changes the boot data. The host reads the latest value."""
    worker_group: str
    max_workers: int
    jobs_per_worker: int = 1
    max_uses_per_worker: int = 1
    """Jobs in a worker's life. 0 sets no limit."""
    idle_policies: Sequence[IdlePolicy] = ()
    docker: DockerOptions = field(default_factory=DockerOptions)
    cache_bucket: str
    log_group: str
    ca_certificate: str | None = None
    snippets: Sequence[str] = ()
    max_drain_minutes: int = 180
    revision: int = 1

    def __post_init__(self) -> None:
        refuse_any("The runner manager's boot settings", _problems(self))


def _problems(boot: ManagerBoot) -> Iterator[str]:
    yield from _version_problems(boot)
    yield from _name_problems(boot)
    yield from _number_problems(boot)
    for policy in boot.idle_policies:
        yield from policy.problems()
    yield from boot.docker.problems()
    yield from users_files_problems(boot.ca_certificate, boot.snippets)


def _version_problems(boot: ManagerBoot) -> Iterator[str]:
    for what, text, oldest, example in (
        ("gitlab-runner", boot.version, OLDEST_RUNNER, "18.11.2"),
        ("fleeting plugin", boot.plugin_version, Version(1, 0, 0), DEFAULT_PLUGIN_VERSION),
    ):
        try:
            if Version.parse(text) < oldest:
                yield f"{what} {text} is too old for docker-autoscaler. Use {oldest} or later."
        except Refusal:
            yield (
                f"{text!r} is not an exact {what} version. Give all three numbers and nothing "
                f"else, such as {example}."
            )


def _name_problems(boot: ManagerBoot) -> Iterator[str]:
    # These two are not quoted back: they might hold a secret.
    if not _URL.fullmatch(boot.gitlab_url):
        yield "GitLab's URL must be a plain one, such as https://gitlab.example.com."
    if not re.fullmatch(r"(?!-)[A-Za-z0-9_./-]+", boot.token_parameter):
        yield "the token's parameter must be a name, such as /ci/token, and not a value or ARN."
    for text, pattern, what in (
        (boot.region, r"[a-z]+(-[a-z]+)+-[0-9]+", "an AWS region, such as eu-west-1"),
        (boot.worker_group, r"[ -9;-~]{1,255}", "the name of an Auto Scaling group"),
        (boot.cache_bucket, r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", "the name of an S3 bucket"),
        (boot.log_group, r"[A-Za-z0-9_./#-]{1,512}", "the name of a log group"),
    ):
        if not re.fullmatch(pattern, text):
            yield f"{text!r} is not {what}."


def _number_problems(boot: ManagerBoot) -> Iterator[str]:
    # The runner reads max_instances = 0 as no limit.
    for name, least in (("max_workers", 1), ("jobs_per_worker", 1), ("max_uses_per_worker", 0)):
        if getattr(boot, name) < least:
            yield f"{name} is {getattr(boot, name)}. Give {least} or more."
    if 0 < boot.max_uses_per_worker < boot.jobs_per_worker:
        yield (
            f"a worker that retires after {boot.max_uses_per_worker} jobs can never run "
            f"{boot.jobs_per_worker} at once. Raise max_uses_per_worker, or set it to 0."
        )
    if not 1 <= boot.max_drain_minutes <= LONGEST_DRAIN_MINUTES:
        yield f"max_drain_minutes is {boot.max_drain_minutes}. Give 1 to {LONGEST_DRAIN_MINUTES}."
    capacity = boot.max_workers * boot.jobs_per_worker
    for policy in boot.idle_policies:
        if policy.idle_count > capacity > 0:
            yield (
                f"an idle_count of {policy.idle_count} is more than the {capacity} jobs that the "
                "fleet can run. Lower it, or raise max_workers."
            )
