"""Components for AWS."""

from moorings.aws.gitlab.args import GitLabServerArgs, GitLabSettings
from moorings.aws.gitlab.server import GitLabServer
from moorings.aws.network.network import Network, NetworkArgs
from moorings.aws.rolling.args import RollingGroupArgs, Spot
from moorings.aws.rolling.group import RollingGroup
from moorings.aws.rolling.rollout import AutomaticRollout, NoRollout, StagedRollout
from moorings.aws.runners.args import RunnerFleetArgs, RunnerSettings
from moorings.aws.runners.fleet import RunnerFleet
from moorings.aws.runners.options import DockerOptions, IdlePolicy

__all__ = [
    "AutomaticRollout",
    "DockerOptions",
    "GitLabServer",
    "GitLabServerArgs",
    "GitLabSettings",
    "IdlePolicy",
    "Network",
    "NetworkArgs",
    "NoRollout",
    "RollingGroup",
    "RollingGroupArgs",
    "RunnerFleet",
    "RunnerFleetArgs",
    "RunnerSettings",
    "Spot",
    "StagedRollout",
]
