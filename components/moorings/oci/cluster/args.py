"""What an OKE cluster can be told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from moorings.arguments.forms import Cidr
from moorings.arguments.outputs import Input
from moorings.arguments.setting import Drives, Effect, Setting, refused
from moorings.oci.cluster import versions
from moorings.oci.cluster.children import CLUSTER, CLUSTER_TYPES, CNI_TYPES, POOL
from moorings.oci.cluster.pool_args import NodePool
from moorings.oci.cluster.versions import KubernetesVersion
from moorings.oci.network.children import Role
from moorings.oci.tenancy import InCompartment

_REPLACES = refused("that would replace the cluster")
_RANGES = "options.kubernetesNetworkConfig"


def _same_cni(cni: str, stored: str | None) -> bool:
    return CNI_TYPES[cni] == (stored or CNI_TYPES["flannel"])  # Old clusters name none.


@dataclass(frozen=True, kw_only=True)
class OkeClusterSettings(InCompartment):
    """Everything but the cluster's place in a network, so it can be checked before one exists."""

    compartment_id: Annotated[
        Input[str],
        Setting(
            "The compartment's OCID.",
            refused("OCI cannot move a cluster", "deploy a second cluster there"),
            drives=[Drives(CLUSTER, "compartmentId")],
        ),
    ]
    version: Annotated[
        KubernetesVersion,
        Setting(
            "The control plane's. It moves one minor version at a time.",
            Effect("Upgrades the control plane", updates=["Cluster"]),
            lowered=refused("Kubernetes cannot go back"),
        ),
    ]
    pools: Annotated[
        Mapping[str, NodePool],
        Setting(
            "The node pools, by name.",
            Effect("Adds pools, and deletes those in `removedPools`", swaps=["NodePool"]),
            lowered=refused(
                "a renamed or missing pool would lose its nodes", "list it in removedPools"
            ),
            removed=refused("every pool would lose its nodes", "list them in removedPools"),
        ),
    ] = field(default_factory=dict)
    removed_pools: Annotated[
        Sequence[str],
        Setting(
            "The pools that you mean to delete, with their nodes.",
            Effect("Lets those leave `pools`"),
        ),
    ] = ()
    enhanced: Annotated[
        bool,
        Setting(
            "A basic cluster cannot cycle nodes.",
            Effect("Upgrades a basic cluster", updates=["Cluster", "NodePool"]),
            lowered=refused("an enhanced cluster cannot become a basic one"),
            drives=[
                Drives(
                    CLUSTER,
                    "type",
                    view=CLUSTER_TYPES.get,
                    lowers=lambda _, stored: stored == CLUSTER_TYPES[True],
                )
            ],
        ),
    ] = True
    cni: Annotated[
        Literal["flannel", "vcn-native"],
        Setting(
            "The pods' network.",
            _REPLACES,
            drives=[Drives(CLUSTER, "clusterPodNetworkOptions[0].cniType", same=_same_cni)],
        ),
    ] = "flannel"
    pods_cidr: Annotated[
        Cidr,
        Setting(
            "The pods' range, with flannel.",
            _REPLACES,
            drives=[Drives(CLUSTER, f"{_RANGES}.podsCidr")],
        ),
    ] = "10.244.0.0/16"
    services_cidr: Annotated[
        Cidr,
        Setting(
            "The services' range.", _REPLACES, drives=[Drives(CLUSTER, f"{_RANGES}.servicesCidr")]
        ),
    ] = "10.96.0.0/16"
    public_endpoint: Annotated[
        bool,
        Setting(
            "Gives the Kubernetes API a public address.",
            Effect("Updates the endpoint", updates=["Cluster"]),
        ),
    ] = False
    load_balancers: Annotated[
        Literal["internal", "public"] | None,
        Setting(
            "Whose subnet a service gets if it names none. In the internal one, a service gets an "
            "address only if it is annotated as internal.",
            _REPLACES,
            removed=Effect("Keeps the subnet that it has"),
            default="`public`, if the network has that subnet",
        ),
    ] = None
    kms_key_id: Annotated[
        Input[str] | None,
        Setting(
            "Encrypts Kubernetes' secrets. A policy must already let clusters use it.",
            _REPLACES,
            default="Oracle's key",
            drives=[Drives(CLUSTER, "kmsKeyId")],
        ),
    ] = None

    @property
    def roles(self) -> list[Role]:
        """Those whose subnets the cluster needs, besides one for load balancers."""
        return ["cp", "workers"] if self.cni == "flannel" else ["cp", "workers", "pods"]

    def cycles(self, pool: NodePool) -> bool:
        return pool.cycle and self.enhanced

    def problems(self) -> Iterator[str]:
        for key, pool in self.pools.items():
            if key in self.removed_pools:
                yield f"the pool {key} is in both pools and removedPools. Take it out of one."
            yield from versions.skew_problems(key, pool.version, self.version)
            if not f"{pool.max_surge}{pool.max_unavailable}".strip("0%"):
                yield f"the pool {key} needs a surge or an unavailable count above 0."


@dataclass(frozen=True, kw_only=True)
class OkeClusterArgs(OkeClusterSettings):
    vcn_id: Annotated[
        Input[str], Setting("The VCN of the subnets.", _REPLACES, drives=[Drives(CLUSTER, "vcnId")])
    ]
    subnet_ids: Annotated[
        Mapping[Role, Input[str]],
        Setting(
            "By role, as `OkeNetwork` gives them. Those of the control plane and the load "
            "balancers cannot change.",
            Effect("Updates the pools. OKE may then move nodes", updates=["NodePool"]),
        ),
    ]
    nsg_ids: Annotated[
        Mapping[Role, Input[str]],
        Setting(
            "By role, as `OkeNetwork` gives them.",
            Effect("Updates the endpoint and the pools", updates=["Cluster", "NodePool"]),
            drives=[
                Drives(CLUSTER, "endpointConfig.nsgIds", view=lambda ids: ids["cp"]),
                Drives(POOL, "nodeConfigDetails.nsgIds", view=lambda ids: ids["workers"]),
            ],
        ),
    ]
