"""What a runner fleet can be told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from moorings.adoption import Adoptable
from moorings.arguments import SECRET, Input
from moorings.aws.rolling.args import Spot
from moorings.aws.runners.manager_boot import DEFAULT_PLUGIN_VERSION
from moorings.aws.runners.options import DockerOptions, IdlePolicy

NEED_A_NEW_HOST = (
    *("version", "plugin_version", "gitlab_url", "token", "token_parameter", "ami"),
    *("manager_instance_type", "max_drain_minutes", "max_workers", "jobs_per_worker"),
    *("max_uses_per_worker", "idle_policies", "docker", "worker_ami", "worker_instance_types"),
    *("spot", "worker_volume_size", "cache_bucket", "ca_certificate", "manager_snippets"),
    *("worker_snippets", "manager_policy_arns", "worker_policy_arns", "boot_revision"),
)
"""The settings that an adopted manager and its workers cannot follow."""

_RETENTIONS = (
    *(0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731),
    *(1096, 1827, 2192, 2557, 2922, 3288, 3653),
)


@dataclass(frozen=True, kw_only=True)
class RunnerSettings(Adoptable):
    """Everything but the fleet's place in a network, so it can be checked before one exists.

    A change that rolls the manager lets its jobs finish first. None replaces a busy worker.
    """

    version: str
    """gitlab-runner's, exact. A change rolls the manager."""
    plugin_version: str = DEFAULT_PLUGIN_VERSION
    """The fleeting plugin's, exact. Default: 1.1.0. A change rolls the manager."""
    gitlab_url: Input[str]
    """A change rolls the manager."""
    token: Input[str] | None = field(default=None, repr=False, metadata=SECRET)
    """The runner's glrt- token, kept in SSM. Default: none. A change rolls the manager."""
    token_parameter: Input[str] | None = None
    """Instead, the name of an SSM parameter that holds it and is only read. Default: none. A
    new value there rolls the manager at the next update."""
    ami: Input[str]
    """The id of an Amazon Linux 2023 image. A change rolls the manager."""
    manager_instance_type: str = "t3.small"
    """Default: t3.small. A change rolls the manager."""
    max_drain_minutes: int = 180
    """How long an outgoing manager may finish its jobs. Default: 180. A change rolls it."""
    boot_revision: int = 1
    """Of Moorings' scripts: raise it to take a fix. Default: 1. A change rolls the manager, and
    reaches future workers."""

    max_workers: int = 10
    """Default: 10. A change rolls the manager."""
    jobs_per_worker: int = 1
    """At once. Default: 1. A change rolls the manager."""
    max_uses_per_worker: int = 1
    """Jobs in a worker's life, or 0 for no limit. Default: 1. A change rolls the manager."""
    idle_policies: Sequence[IdlePolicy] = ()
    """Default: no idle worker. A change rolls the manager."""
    docker: DockerOptions = field(default_factory=DockerOptions)
    """Default: unprivileged. A change rolls the manager."""
    worker_ami: Input[str] | None = None
    """Default: the manager's image. A change reaches future workers."""
    worker_instance_types: Sequence[str] = ("m6i.large", "m6a.large", "m5.large", "m5a.large")
    """Default: four general-purpose types with two CPUs. A change reaches future workers."""
    spot: Spot = field(default_factory=Spot)
    """Default: every worker is spot. A change reaches future workers."""
    worker_volume_size: int = 50
    """In GiB. Default: 50. A change reaches future workers."""

    cache_bucket: Input[str] | None = None
    """The name of a bucket of your own. Default: a new one. A change rolls the manager."""
    cache_expiry_days: int = 14
    """For the fleet's own bucket. Default: 14. A change replaces nothing."""
    log_retention_days: int = 30
    """Default: 30. 0 keeps them for ever. A change replaces nothing."""
    ca_certificate: str | None = None
    """A private CA, as PEM. Default: none. A change rolls the manager, and reaches new workers."""
    manager_snippets: Sequence[str] = ()
    """Shell scripts, run before the runner starts. Default: none. A change rolls the manager."""
    worker_snippets: Sequence[str] = ()
    """The same, before a worker's first job. Default: none. A change reaches future workers."""
    manager_policy_arns: Sequence[Input[str]] = ()
    """Default: none. A change replaces nothing."""
    worker_policy_arns: Sequence[Input[str]] = ()
    """Every job may use these. Default: none. A change replaces nothing."""
    permissions_boundary: Input[str] | None = None
    """For both roles. Default: none. A change replaces nothing."""

    def problems(self) -> Iterator[str]:
        if (self.token is None) == (self.token_parameter is None):
            yield (
                "give either the runner's token or the name of the parameter that holds it. "
                "Create the token in GitLab, under Admin, CI/CD, Runners."
            )
        if isinstance(self.token, str):
            yield from token_problems(self.token)
        if self.cache_expiry_days < 1:
            yield "the cache must last a day or more."
        if self.log_retention_days not in _RETENTIONS:
            yield f"logs can be kept for {', '.join(map(str, _RETENTIONS))} days. Choose one."


@dataclass(frozen=True, kw_only=True)
class RunnerFleetArgs(RunnerSettings):
    vpc_id: Input[str]
    """A change replaces the security groups, and rolls the manager."""
    subnet_ids: Sequence[Input[str]]
    """Private ones, with a way out. A change reaches future hosts."""
    security_group_ids: Sequence[Input[str]] = ()
    """More groups for every host, such as `GitLabServer.client_security_group_id`. Default: none.
    A change rolls the manager and reaches future workers."""


def token_problems(token: str) -> Iterator[str]:
    if not token.strip().startswith("glrt-"):
        yield (
            "the token does not start with glrt-. Registration tokens are not supported: "
            "create a runner in GitLab, and use its authentication token."
        )
