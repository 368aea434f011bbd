"""Components for OCI."""

from moorings.oci.cluster.args import NodePool, OkeClusterArgs, OkeClusterSettings
from moorings.oci.cluster.cluster import OkeCluster
from moorings.oci.hosts.args import HostSettings, OkeBastionArgs, OkeOperatorArgs
from moorings.oci.hosts.bastion import OkeBastion
from moorings.oci.hosts.operator import OkeOperator
from moorings.oci.network.args import OkeNetworkArgs
from moorings.oci.network.network import OkeNetwork
from moorings.oci.network.rules import NsgRule

__all__ = [
    "HostSettings",
    "NodePool",
    "NsgRule",
    "OkeBastion",
    "OkeBastionArgs",
    "OkeCluster",
    "OkeClusterArgs",
    "OkeClusterSettings",
    "OkeNetwork",
    "OkeNetworkArgs",
    "OkeOperator",
    "OkeOperatorArgs",
]
