"""What a runner fleet can be told."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge, Interval, MinLen

from moorings.arguments.forms import Snippet, exact_version, matching
from moorings.arguments.outputs import Input
from moorings.arguments.setting import Drives, Effect, Impact, LibraryDefault, Setting
from moorings.aws.gitlab.versions import Version
from moorings.aws.rolling.args import InstanceTypes, Spot
from moorings.aws.runners.children import CACHE, MANAGER_TEMPLATE, TOKEN
from moorings.aws.runners.options import DockerOptions, IdlePolicy
from moorings.aws.runners.users_files import Certificates
from moorings.component.adoption import Adoptable
from moorings.lifecycle.properties import is_unknown

# No "$", which the runner would expand, and no "@", which would mean a password.
Url = Annotated[
    str,
    matching(
        "a plain URL, such as https://gitlab.example.com",
        r"https?://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?(/[A-Za-z0-9._~%/-]*)?",
    ),
]
ParameterName = Annotated[
    str,
    matching(
        "a name such as /ci/token, and not a value or ARN",
        r"(?!-|glrt-|.*glrt-[\w.-]{20})[A-Za-z0-9_./-]+",
    ),
]
BucketName = Annotated[str, matching("an S3 bucket's name", r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]")]
# fmt: off
Retention = Literal[
    0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922,
    3288, 3653,
]
# fmt: on

_MANAGER = ("LaunchTemplate manager-*", "Group manager-*")
_WORKERS = ("LaunchTemplate workers-*", "Group workers-*")
_ROLLS = Effect("**Rolls the manager**", Impact.NEW_HOSTS, updates=_MANAGER)
_FUTURE_WORKERS = Effect("Reaches future workers", Impact.FUTURE_HOSTS, updates=_WORKERS)
_BOTH = _ROLLS.plus(", and reaches future workers", updates=_WORKERS)
_NEW_TOKEN = _ROLLS.plus("", ["Parameter", "RolePolicy manager-run"], swaps=["Parameter"])
_ATTACHES = Effect("Attaches or detaches those policies", swaps=["RolePolicyAttachment"])


@dataclass(frozen=True, kw_only=True)
class RunnerSettings(Adoptable):
    """Everything but the fleet's place in a network, so it can be checked before one exists.

    A change that rolls the manager lets its jobs finish first. None replaces a busy worker.
    """

    # 17.1 made the docker-autoscaler executor generally available.
    version: Annotated[str, exact_version("17.1.0"), Setting("Of gitlab-runner.", _ROLLS)]
    plugin_version: Annotated[
        str, exact_version("1.0.0"), Setting("Of the fleeting plugin for AWS.", _ROLLS)
    ] = LibraryDefault("1.1.0")
    gitlab_url: Annotated[
        Input[Url], Setting("In a stack with GitLab, it defaults to that one's.", _ROLLS)
    ]
    token: Annotated[
        Input[str] | None,
        Setting(
            "The runner's `glrt-` token, as a secret. It is kept in SSM.", _NEW_TOKEN, secret=True
        ),
    ] = field(default=None, repr=False)
    token_parameter: Annotated[
        Input[ParameterName] | None,
        Setting(
            "Instead of the token, an SSM parameter of yours that holds it.",
            _NEW_TOKEN,
            instead_of=TOKEN,
        ),
    ] = None
    ami: Annotated[
        Input[str],
        Setting(
            "The id of an Amazon Linux 2023 image.",
            _BOTH.plus(" that have no image of their own"),
            drives=[Drives(MANAGER_TEMPLATE, "imageId")],
        ),
    ]
    manager_instance_type: Annotated[
        str, Setting("It runs no jobs.", _ROLLS, drives=[Drives(MANAGER_TEMPLATE, "instanceType")])
    ] = "t3.small"
    # AWS ends a lifecycle action after 48 hours, whatever its heartbeats.
    max_drain_minutes: Annotated[
        int,
        Interval(ge=1, le=47 * 60),
        Setting("How long an outgoing manager may take to finish its jobs.", _ROLLS),
    ] = 180
    boot_revision: Annotated[
        int, Ge(1), Setting("Increase it to get a manager with today's boot scripts.", _ROLLS)
    ] = 1

    # The runner would read 0 as no limit.
    max_workers: Annotated[
        int,
        Ge(1),
        Setting(
            "The most workers at once.",
            _ROLLS.plus(", and leaves the workers' number alone", updates=["Group workers-*"]),
        ),
    ] = 10
    jobs_per_worker: Annotated[int, Ge(1), Setting("Jobs that a worker runs at once.", _ROLLS)] = 1
    max_uses_per_worker: Annotated[
        int, Ge(0), Setting("Jobs in a worker's life. 0 sets no limit.", _ROLLS)
    ] = 1
    idle_policies: Annotated[
        Sequence[IdlePolicy], Setting("When to keep idle workers.", _ROLLS, default="none are kept")
    ] = ()
    docker: Annotated[
        DockerOptions, Setting("How jobs' containers run.", _ROLLS, default="unprivileged")
    ] = field(default_factory=DockerOptions)
    worker_ami: Annotated[
        Input[str] | None, Setting("The workers' image.", _FUTURE_WORKERS, default="`ami`")
    ] = None
    worker_instance_types: Annotated[
        InstanceTypes, Setting("In order of preference.", _FUTURE_WORKERS)
    ] = ("m6i.large", "m6a.large", "m5.large", "m5a.large")
    spot: Annotated[
        Spot, Setting("How many workers are on demand.", _FUTURE_WORKERS, default="all are spot")
    ] = field(default_factory=Spot)
    registry_mirror: Annotated[
        Url | None,
        Setting(
            "A mirror of Docker Hub, which limits the anonymous pulls of all workers together.",
            _FUTURE_WORKERS,
        ),
    ] = None
    worker_volume_size: Annotated[
        int, Interval(ge=8, le=65536), Setting("In GiB.", _FUTURE_WORKERS)
    ] = 50

    cache_bucket: Annotated[
        Input[BucketName] | None,
        Setting(
            "A bucket of yours, for jobs' caches.",
            _ROLLS.plus(
                ". The fleet's own bucket is deleted, with its caches",
                updates=["RolePolicy manager-run"],
                swaps=["Bucket", "BucketLifecycleConfiguration"],
            ),
            default="a new bucket",
            instead_of=CACHE,
        ),
    ] = None
    cache_expiry_days: Annotated[
        int,
        Ge(1),
        Setting(
            "How long the fleet's own bucket keeps a cache.",
            Effect("Updates the bucket's rule", updates=["BucketLifecycleConfiguration"]),
        ),
    ] = 14
    log_retention_days: Annotated[
        Retention,
        Setting(
            "0 keeps the logs for ever.", Effect("Updates the log group", updates=["LogGroup"])
        ),
    ] = 30
    ca_certificate: Annotated[
        Certificates | None, Setting("A private CA that the hosts trust.", _BOTH)
    ] = None
    manager_snippets: Annotated[
        Sequence[Snippet], Setting("Shell scripts that run before the runner starts.", _ROLLS)
    ] = ()
    worker_snippets: Annotated[
        Sequence[Snippet],
        Setting("Shell scripts that run before a worker's first job.", _FUTURE_WORKERS),
    ] = ()
    manager_policy_arns: Annotated[
        Sequence[Input[str]],
        Setting("More policies for the manager's role.", _ATTACHES, needs_cutover=True),
    ] = ()
    worker_policy_arns: Annotated[
        Sequence[Input[str]],
        Setting(
            "Policies for the workers' role.",
            _ATTACHES,
            needs_cutover=True,
        ),
    ] = ()
    jobs_use_worker_role: Annotated[
        bool | None,
        Setting(
            "Lets every job use the workers' role, and read their user data.",
            _FUTURE_WORKERS,
            default="only with `workerPolicyArns`",
        ),
    ] = None
    permissions_boundary: Annotated[
        Input[str] | None,
        Setting("A policy's ARN, for both roles.", Effect("Updates the roles", updates=["Role"])),
    ] = None

    @property
    def worker_hop_limit(self) -> int:
        """A container is one hop further from the metadata service than its host."""
        chosen = self.jobs_use_worker_role
        return 2 if (self.worker_policy_arns if chosen is None else chosen) else 1

    def problems(self) -> Iterator[str]:
        if (self.token is None) == (self.token_parameter is None):
            yield (
                "give either the runner's token or the name of the parameter that holds it. "
                "Create the token in GitLab, under Admin, CI/CD, Runners."
            )
        if isinstance(self.token, str) and not is_unknown(self.token):
            yield from token_problems(self.token)
        if not Version.parse(self.version).is_plausible:
            yield f"there is no gitlab-runner {self.version}. Check it for a typo."
        if 0 < self.max_uses_per_worker < self.jobs_per_worker:
            yield (
                f"a worker that retires after {self.max_uses_per_worker} jobs can never run "
                f"{self.jobs_per_worker} at once. Raise maxUsesPerWorker, or set it to 0."
            )
        capacity = self.max_workers * self.jobs_per_worker
        for policy in self.idle_policies:
            if policy.idle_count > capacity:
                yield (
                    f"an idleCount of {policy.idle_count} is more than the {capacity} jobs that "
                    "the fleet can run. Lower it, or raise maxWorkers."
                )
        yield from self.docker.problems()


@dataclass(frozen=True, kw_only=True)
class RunnerFleetArgs(RunnerSettings):
    vpc_id: Annotated[
        Input[str],
        Setting(
            "The VPC of the subnets.",
            _BOTH.plus(". It replaces the security groups", swaps=["SecurityGroup*"]),
            needs_cutover=False,
        ),
    ]
    subnet_ids: Annotated[
        Sequence[Input[str]],
        MinLen(1),
        Setting(
            "Private subnets with a route to the internet.",
            Effect("Updates both groups. AWS may then move hosts", updates=["Group"]),
        ),
    ]
    security_group_ids: Annotated[
        Sequence[Input[str]],
        Setting(
            "More groups for every host, such as `GitLabServer.client_security_group_id`.",
            _BOTH,
            # The template also has the manager's own group.
            drives=[
                Drives(
                    MANAGER_TEMPLATE,
                    "vpcSecurityGroupIds",
                    same=lambda ids, stored: len({*(stored or [])} ^ {*ids}) == 1,
                )
            ],
            needs_cutover=False,
        ),
    ] = ()


def token_problems(token: str) -> Iterator[str]:
    # An instance of GitLab may put a prefix of its own before glrt-.
    if not re.match(r"\s*[A-Za-z0-9_-]*glrt-", token):
        yield (
            "the token does not start with glrt-. Registration tokens are not supported: "
            "create a runner in GitLab, and use its authentication token."
        )
