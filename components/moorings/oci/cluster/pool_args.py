"""What a node pool can be told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from annotated_types import Ge, Gt, Interval

from moorings.arguments.base import Arguments
from moorings.arguments.forms import PublicKey, matching
from moorings.arguments.outputs import Input
from moorings.arguments.setting import Drives, Effect, Impact, Setting, refused
from moorings.lifecycle import payloads
from moorings.oci.cluster import boot
from moorings.oci.cluster.children import POOL, POOL_LABEL
from moorings.oci.cluster.versions import KubernetesVersion

Pace = Annotated[str, matching("a count or a share, such as 1 or 25%", r"[0-9]+%?")]

_CYCLES = Effect("**Cycles the nodes**", Impact.NEW_HOSTS, updates=["NodePool"])
_UPDATES = Effect("Updates the pool", updates=["NodePool"])


def _cycles(doc: str, path: str) -> Setting:
    return Setting(doc, _CYCLES, drives=[Drives(POOL, path)])


def _same_labels(labels: Mapping[str, str], stored: Any) -> bool:
    live = {each["key"]: each["value"] for each in stored or []}
    return live == labels or (not labels and list(live) == [POOL_LABEL])


def _same_script(script: str | None, stored: str | None) -> bool:
    live = payloads.decoded(stored or "").decode(errors="replace")
    return live == (script or "") or (not script and boot.is_ours(live))


@dataclass(frozen=True, kw_only=True)
class NodePool(Arguments):
    """No change replaces the pool. One that cycles the nodes replaces them, a few at a time."""

    version: Annotated[
        KubernetesVersion,
        _cycles("It may trail the control plane by three minor versions.", "kubernetesVersion"),
    ]
    image_id: Annotated[
        Input[str], _cycles("An OKE image built for that version.", "nodeSourceDetails.imageId")
    ]
    size: Annotated[
        int, Ge(0), Setting("The number of nodes.", _UPDATES.plus(", unless it is autoscaled"))
    ] = 1
    autoscaled: Annotated[
        bool,
        Setting(
            "Leaves the size to the cluster autoscaler.",
            Effect("Hands the size over, or takes it back at the next difference"),
        ),
    ] = False
    shape: Annotated[str, _cycles("A flexible shape.", "nodeShape")] = "VM.Standard.E5.Flex"
    ocpus: Annotated[float, Gt(0), _cycles("Each node's cores.", "nodeShapeConfig.ocpus")] = 2
    memory_gb: Annotated[
        float, Gt(0), _cycles("Each node's memory.", "nodeShapeConfig.memoryInGbs")
    ] = 16
    boot_volume_gb: Annotated[
        int,
        Interval(ge=1, le=32768),
        _cycles("Each node's disk.", "nodeSourceDetails.bootVolumeSizeInGbs"),
    ] = boot.IMAGE_GB
    availability_domains: Annotated[
        Sequence[str],
        Setting(
            "Endings such as `AD-1`.", _UPDATES.plus(". OKE may then move nodes"), default="all"
        ),
    ] = ()
    labels: Annotated[
        Mapping[str, str],
        Setting(
            "Kubernetes labels for the nodes.",
            _CYCLES,
            drives=[Drives(POOL, "initialNodeLabels", same=_same_labels)],
        ),
    ] = field(default_factory=dict)
    cloud_init: Annotated[
        str | None,
        Setting(
            "Takes the place of OKE's start-up script, so it must run that too, and `oci-growfs` "
            f"for a disk over {boot.IMAGE_GB} GB.",
            _CYCLES,
            default="OKE's own",
            drives=[Drives(POOL, "nodeMetadata.user_data", same=_same_script)],
        ),
    ] = None
    boot_revision: Annotated[
        int,
        Ge(1),
        Setting(
            "Increase it to get nodes with today's boot script.",
            _CYCLES.plus(", if Moorings grows their disks. Others have no script of ours"),
        ),
    ] = 1
    ssh_key: Annotated[
        PublicKey | None,
        Setting(
            "For `opc`.",
            _CYCLES,
            removed=refused("OKE would keep the old key", "set another key"),
            drives=[Drives(POOL, "sshPublicKey")],
        ),
    ] = None
    cycle: Annotated[
        bool,
        Setting("Without it, or in a basic cluster, a change reaches only new nodes.", _UPDATES),
    ] = True
    max_surge: Annotated[Pace, Setting("Extra nodes while it cycles.", _UPDATES)] = "1"
    max_unavailable: Annotated[
        Pace, Setting("Nodes that may be down while it cycles.", _UPDATES)
    ] = "0"
    eviction_grace_minutes: Annotated[
        int, Interval(ge=0, le=60), Setting("How long a node's pods get to leave.", _UPDATES)
    ] = 60
