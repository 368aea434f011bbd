"""Compares a cluster's settings with what runs, before anything is registered."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import pulumi
import pulumi_oci as oci

from moorings import lifecycle
from moorings.adoption import needs_cutover
from moorings.arguments import cidr_problems, settled
from moorings.errors import Refusal, refuse_any
from moorings.lookups import look_up
from moorings.oci.cluster import versions
from moorings.oci.cluster.args import NodePool, OkeClusterSettings
from moorings.oci.cluster.boot import node_metadata
from moorings.oci.tenancy import availability_domains, metadata_problems, owned_by
from moorings.ownership import Owner
from moorings.properties import value_at

_GONE = ("DELETED", "DELETING")


@dataclass(frozen=True)
class Running:
    cluster: Any
    pools: dict[str, Any]
    adopted_pools: Collection[str] = ()
    """These keep the node metadata that they came with, until the cutover."""

    def holds(self, key: str) -> bool:
        return key in self.pools and key in self.adopted_pools

    def node_changes(self, key: str, pool: NodePool) -> list[str]:
        """What differs that only a new node would get."""
        changes = (
            _node_changes(pool, self.pools[key]) if key in self.pools else ["version", "image"]
        )
        return [each for each in changes if not (each == "cloud-init" and self.holds(key))]


def check(owner: Owner, settings: OkeClusterSettings, opts: pulumi.InvokeOptions | None) -> Running:
    name = owner.name
    refuse_any(name, _argument_problems(settings))
    running = _running(owner, settings, opts)
    problems = list(_cluster_problems(settings, running)) if running.cluster else []
    for key, pool in settings.pools.items():
        if pool.cloud_init and running.holds(key):
            raise needs_cutover(name, [f"the cloud-init of the pool {key}"])
        availability_domains(settings.tenancy_id, pool.availability_domains, opts)
        if {"version", "image"} & set(running.node_changes(key, pool)):
            problems += _image_problems(key, pool, opts)
    refuse_any(name, problems)
    return running


def refuse_a_move(owner: Owner, settings: OkeClusterSettings) -> None:
    """For when the compartment holds no cluster of ours: only the state knows of one elsewhere."""
    wanted = settled(settings.compartment_id)
    for child in owner.stored() if wanted else ():
        home = value_at(child, ("outputs", "compartmentId"))
        if child["type"] == lifecycle.OKE_CLUSTER and isinstance(home, str) and home != wanted:
            raise Refusal(
                f"{owner.name}: the cluster is in {home}, and OCI cannot move one. Put the "
                "compartment back, or deploy a second cluster in the other."
            )


def _node_changes(pool: NodePool, live: Any) -> list[str]:
    source, shape = live.node_source_details[0], live.node_shape_configs[0]
    same = {
        "version": pool.version == live.kubernetes_version,
        "image": settled(pool.image_id) == source.image_id,
        "cloud-init": node_metadata(pool).get("user_data")
        == (live.node_metadata or {}).get("user_data"),
        "shape": (pool.shape, pool.ocpus, pool.memory_gb)
        == (live.node_shape, shape.ocpus, shape.memory_in_gbs),
        "labels": dict(pool.labels).items()
        <= {each.key: each.value for each in live.initial_node_labels or []}.items(),
    }
    return [what for what, unchanged in same.items() if not unchanged]


def _running(
    owner: Owner, settings: OkeClusterSettings, opts: pulumi.InvokeOptions | None
) -> Running:
    compartment = settled(settings.compartment_id)
    if compartment is None:
        return Running(None, {})
    listed = look_up(oci.containerengine.get_clusters, compartment_id=compartment, opts=opts)
    clusters = [each for each in listed.clusters or [] if each.state not in _GONE]
    adopted_id = settings.adopted.host.id if settings.adopted.host else None
    adopted = [each for each in clusters if each.id == adopted_id]
    cluster = next(iter(adopted or owned_by(owner, clusters)), None)
    if cluster is None:
        return Running(None, {})
    pools = look_up(
        oci.containerengine.get_node_pools,
        compartment_id=compartment,
        cluster_id=cluster.id,
        opts=opts,
    )
    # The list leaves out each pool's metadata.
    live = {
        each.name: look_up(oci.containerengine.get_node_pool, node_pool_id=each.id, opts=opts)
        for each in pools.node_pools or []
        if each.state not in _GONE
    }
    return Running(
        cluster, live, settings.old_host.settings.get("pools", []) if settings.old_host else []
    )


def _argument_problems(settings: OkeClusterSettings) -> Iterator[str]:
    yield from settings.tag_problems()
    yield from versions.format_problems(settings.version)
    yield from cidr_problems([settings.pods_cidr, settings.services_cidr])
    for key, pool in settings.pools.items():
        yield from versions.format_problems(pool.version)
        yield from versions.skew_problems(key, pool.version, settings.version)
        yield from metadata_problems(node_metadata(pool))
        if pool.size < 0:
            yield f"the size of the pool {key} cannot be negative."
        if pool.eviction_grace_minutes not in range(61):
            yield f"the eviction grace of the pool {key} must be from 0 to 60 minutes."
        paces = (pool.max_surge, pool.max_unavailable)
        if not all(re.fullmatch(r"[0-9]+%?", each) for each in paces) or not "".join(paces).strip(
            "0%"
        ):
            yield f"the pool {key} needs a surge or an unavailable count above 0, such as 1 or 25%."


def _cluster_problems(settings: OkeClusterSettings, running: Running) -> Iterator[str]:
    cluster = running.cluster
    yield from versions.upgrade_problems(cluster.kubernetes_version, settings.version)
    if settings.version != cluster.kubernetes_version:
        # The control plane moves before any pool does.
        for key, pool in running.pools.items():
            yield from versions.skew_problems(key, pool.kubernetes_version, settings.version)
    if cluster.type == "ENHANCED_CLUSTER" and not settings.enhanced:
        yield "an enhanced cluster cannot become a basic one. Keep it enhanced."
    ranges = cluster.options[0].kubernetes_network_configs[0]
    fixed = {
        "CNI": (
            next(
                (each.cni_type for each in cluster.cluster_pod_network_options or []),
                "FLANNEL_OVERLAY",
            ),
            settings.cni_type,
        ),
        "services' range": (ranges.services_cidr, settings.services_cidr),
        "pods' range": (
            ranges.pods_cidr,
            settings.pods_cidr if settings.cni == "flannel" else ranges.pods_cidr,
        ),
    }
    for what, (live, wanted) in fixed.items():
        if live != wanted:
            yield f"the cluster's {what} is {live}, and another would replace it. Put it back."


def _image_problems(key: str, pool: NodePool, opts: pulumi.InvokeOptions | None) -> Iterator[str]:
    image_id = settled(pool.image_id)
    if image_id is None:
        return
    title = look_up(oci.core.get_image, image_id=image_id, opts=opts).display_name or ""
    built_for = re.search(r"-OKE-([0-9.]+)-", title)
    if built_for and f"v{built_for[1]}" != pool.version:
        yield (
            f"the pool {key} is at {pool.version}, and its image is built for v{built_for[1]}. "
            "Pin an image of the pool's version."
        )
