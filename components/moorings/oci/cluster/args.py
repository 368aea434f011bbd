"""What an OKE cluster can be told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from moorings.arguments import Arguments, Input
from moorings.oci.network.rules import Role
from moorings.oci.tenancy import InCompartment


@dataclass(frozen=True, kw_only=True)
class NodePool(Arguments):
    """No change replaces the pool. One that `cycles` replaces its nodes, a few at a time."""

    version: str
    """Exact, such as v1.34.2. A change cycles."""
    image_id: Input[str]
    """An OKE image built for that version. A change cycles."""
    size: int = 1
    """Default: 1. A change resizes the pool, unless it is autoscaled."""
    autoscaled: bool = False
    """Leaves the size to the cluster autoscaler. Default: false. A change replaces nothing."""
    shape: str = "VM.Standard.E5.Flex"
    """A flexible shape. Default: VM.Standard.E5.Flex. A change cycles."""
    ocpus: float = 2
    """Default: 2. A change cycles."""
    memory_gb: float = 16
    """Default: 16. A change cycles."""
    boot_volume_gb: int = 50
    """Default: 50. A change cycles."""
    availability_domains: Sequence[str] = ()
    """Endings such as AD-1. Default: all. A change lets OKE move nodes."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Default: none. A change cycles."""
    cloud_init: str | None = None
    """Takes the place of OKE's own start-up script, so it must run that too, and oci-growfs for a
    larger disk. Default: OKE's. A change cycles."""
    boot_revision: int = 1
    """Of Moorings' scripts: raise it to take a fix. Default: 1. A change cycles."""
    ssh_key: str | None = None
    """A public key for opc. Default: none. A change cycles."""
    cycle: bool = True
    """Default: true. Without it, or in a basic cluster, a change reaches only new nodes."""
    max_surge: str = "1"
    """Extra nodes while cycling, or a share such as 25%. Default: 1. A change replaces nothing."""
    max_unavailable: str = "0"
    """Nodes that may be down while cycling. Default: 0. A change replaces nothing."""
    eviction_grace_minutes: int = 60
    """How long a node's pods get to leave, at most 60. Default: 60. A change replaces nothing."""


@dataclass(frozen=True, kw_only=True)
class OkeClusterSettings(InCompartment):
    """Everything but the cluster's place in a network, so it can be checked before one exists."""

    version: str
    """The control plane's, such as v1.34.2. It moves one minor at a time, and replaces nothing."""
    pools: Mapping[str, NodePool] = field(default_factory=dict)
    """By name. Default: none. Removing or renaming one deletes its nodes."""
    enhanced: bool = True
    """Default: true, since a basic cluster cannot cycle nodes. The way back is refused."""
    cni: Literal["flannel", "vcn-native"] = "flannel"
    """Default: flannel. A change is refused."""
    pods_cidr: str = "10.244.0.0/16"
    """For flannel. Default: 10.244.0.0/16. A change is refused."""
    services_cidr: str = "10.96.0.0/16"
    """Default: 10.96.0.0/16. A change is refused."""
    public_endpoint: bool = False
    """Default: false. A change replaces nothing."""
    load_balancers: Literal["internal", "public"] = "internal"
    """Whose subnet a service gets if it names none. Default: internal. A change is refused."""
    kms_key_id: Input[str] | None = None
    """Encrypts Kubernetes secrets. Default: Oracle's key. A change is refused."""

    @property
    def cni_type(self) -> str:
        return "FLANNEL_OVERLAY" if self.cni == "flannel" else "OCI_VCN_IP_NATIVE"

    @property
    def load_balancer_role(self) -> Role:
        return "int_lb" if self.load_balancers == "internal" else "pub_lb"

    @property
    def roles(self) -> list[Role]:
        """Those whose subnets the cluster needs."""
        roles: list[Role] = ["cp", "workers", self.load_balancer_role]
        return roles if self.cni == "flannel" else [*roles, "pods"]


@dataclass(frozen=True, kw_only=True)
class OkeClusterArgs(OkeClusterSettings):
    vcn_id: Input[str]
    """A change is refused."""
    subnet_ids: Mapping[Role, Input[str]]
    """As `OkeNetwork` gives them. A change to the workers' or pods' lets OKE move nodes. Any other
    is refused."""
    nsg_ids: Mapping[Role, Input[str]]
    """As `OkeNetwork` gives them. A change replaces nothing."""
