"""Components for AWS."""

from moorings.aws.gitlab.args import GitLabServerArgs, GitLabSettings
from moorings.aws.gitlab.server import GitLabServer
from moorings.aws.network.network import Network, NetworkArgs

__all__ = ["GitLabServer", "GitLabServerArgs", "GitLabSettings", "Network", "NetworkArgs"]
