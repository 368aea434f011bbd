"""What is looked up, decided and refused before an OKE cluster declares anything."""

import re
from asyncio import gather
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pulumi

from moorings.boot import keeping
from moorings.component.adoption import needs_cutover
from moorings.component.changes import Change, changes, refusals, takes_new_hosts
from moorings.component.lookups import Answer, find, nothing
from moorings.component.pins import pinned, pinning
from moorings.component.state import Deployed, stored_value
from moorings.errors import refuse_any
from moorings.lifecycle import UNVERIFIED, payloads
from moorings.lifecycle.properties import is_unknown
from moorings.oci.cluster import boot, children, versions
from moorings.oci.cluster.args import OkeClusterArgs, OkeClusterSettings
from moorings.oci.cluster.children import PAUSED_OUTPUT, TAG_KEYS_OUTPUT
from moorings.oci.cluster.node_config import defined_tag_keys, differs, node_config
from moorings.oci.cluster.pool_args import NodePool
from moorings.oci.cluster.subnets import Subnets, subnet_problems
from moorings.oci.tenancy import availability_domains, deployed_here, full_name, metadata_problems


@dataclass(frozen=True)
class Facts:
    deployed: Deployed
    domains: Sequence[str]
    version: str | None
    """The control plane's. It may have been upgraded from outside."""
    image_names: Mapping[str, str | None]
    """By pool. None for an image that does not exist."""
    pools: Mapping[str, Answer]
    """As they are now."""
    adopted_metadata: Mapping[str, Mapping[str, str]]
    """By pool, until the cutover is done. It may hold secrets."""


@dataclass(frozen=True)
class Nodes:
    """What a pool's nodes are to be."""

    domains: Sequence[str]
    metadata: Mapping[str, str]
    is_behind: bool
    edits: Sequence[Change]
    are_new: bool = False
    """This update changes what a node is made from."""
    are_rearranged: bool = False
    """It changes their number, place or tags."""
    pause_cycling: bool = False


async def check(
    name: str,
    settings: OkeClusterSettings,
    opts: pulumi.InvokeOptions | None,
    formerly: Sequence[str],
    subnets: Subnets | None = None,
) -> tuple[Facts, dict[str, Nodes]]:
    """Takes resolved settings. `subnets` is for those that do not have their own."""
    refuse_any(name, settings.problems())
    state = await deployed_here(children.COMPONENT, name, opts, formerly)
    facts = await _gather_facts(state, settings, opts)
    nodes = {
        key: _with_cycling(name, key, settings, _nodes(key, pool, facts), facts)
        for key, pool in settings.pools.items()
    }
    problems = list(_cluster_problems(settings, facts))
    subnets = settings.subnet_ids if isinstance(settings, OkeClusterArgs) else subnets
    if subnets is not None:
        problems += subnet_problems(settings, subnets, state)
    for key in settings.pools:
        problems += _pool_problems(key, settings, nodes[key], facts)
    refuse_any(name, problems)
    return facts, nodes


async def _gather_facts(
    state: Deployed, settings: OkeClusterSettings, opts: pulumi.InvokeOptions | None
) -> Facts:
    cluster, pools, old = (
        state.find(children.CLUSTER),
        state.keys(children.POOL),
        settings.adopted.host,
    )
    is_pending = old and (not settings.cutover or state.outputs.get(UNVERIFIED, True))
    adopted = (
        [key for key in old.settings.get("pools", []) if key in pools] if old and is_pending else []
    )

    async def image_name(pool: NodePool) -> str | None:
        found = (
            {}
            if is_unknown(pool.image_id)
            else await find("oci:Core/getImage", opts, imageId=pool.image_id)
        )
        return None if found is None else found.get("displayName", "")

    domains, live, images, held = await gather(
        availability_domains(settings.tenancy_id, opts),
        find("oci:ContainerEngine/getCluster", opts, clusterId=cluster["id"])
        if cluster
        else nothing(),
        gather(*map(image_name, settings.pools.values())),
        gather(
            *(
                find("oci:ContainerEngine/getNodePool", opts, nodePoolId=each["id"])
                for each in pools.values()
            )
        ),
    )
    live_pools = {
        key: each
        for key, each in zip(pools, held, strict=True)
        if each and "DELET" not in each.get("state", "")
    }
    return Facts(
        state,
        domains,
        live["kubernetesVersion"] if live else None,
        dict(zip(settings.pools, images, strict=True)),
        live_pools,
        {key: live_pools[key].get("nodeMetadata") or {} for key in adopted if key in live_pools},
    )


def _nodes(key: str, pool: NodePool, facts: Facts) -> Nodes:
    domains = [
        full_name(each, facts.domains) for each in pool.availability_domains
    ] or facts.domains
    edits = changes(pool, facts.deployed, key)
    if pool.cloud_init or pool.boot_volume_gb <= boot.IMAGE_GB:
        return Nodes(domains, boot.node_metadata(pool.cloud_init), False, edits)
    stored = facts.deployed.find(children.POOL.of(key))
    encoded = stored_value(stored, "inputs", "nodeMetadata.user_data") or ""
    running = payloads.decoded(encoded).decode(errors="replace")
    stays = boot.is_ours(running) and not takes_new_hosts(edits)
    script = keeping.boot_data(pool, boot.grow_and_join, running if stays else None)
    return Nodes(domains, boot.node_metadata(script.text), script.is_behind, edits)


def _with_cycling(
    name: str, key: str, settings: OkeClusterSettings, nodes: Nodes, facts: Facts
) -> Nodes:
    """Cycling is off from an update that rearranges the nodes until one that renews them."""
    pool, live, stored = settings.pools[key], facts.pools.get(key), facts.deployed.outputs
    if live is None or not settings.cycles(pool):
        return nodes
    place = (vars(settings).get(each, {}) for each in ("subnet_ids", "nsg_ids"))
    inputs = {"node_config_details": node_config(name, settings, pool, nodes.domains, *place)}
    pins = pinning(name, settings, facts.deployed).pins.get(children.POOL.of(key).pin_key(name), {})
    config = pinned(inputs, pins, settings.tags)["node_config_details"]
    held_keys = None if settings.defined_tags is None else stored.get(TAG_KEYS_OUTPUT)
    are_rearranged = held_keys not in (None, defined_tag_keys(settings)) or differs(
        config | {"size": None} if pool.autoscaled else config, live["nodeConfigDetails"]
    )
    is_held = key in facts.adopted_metadata and not settings.cutover
    script = (live.get("nodeMetadata") or {}).get("user_data") or ""
    are_new = bool(nodes.edits) or (not is_held and script != nodes.metadata.get("user_data", ""))
    was_paused = key in stored.get(PAUSED_OUTPUT, ())
    return replace(
        nodes,
        are_new=are_new,
        are_rearranged=are_rearranged,
        pause_cycling=not are_new and (are_rearranged or was_paused),
    )


def _cluster_problems(settings: OkeClusterSettings, facts: Facts) -> Iterator[str]:
    edits = changes(settings, facts.deployed)
    uses_the_pods_range = settings.cni == "flannel"
    yield from refusals(each for each in edits if uses_the_pods_range or each.key != "podsCidr")
    if facts.version not in (None, settings.version):
        yield from versions.upgrade_problems(str(facts.version), settings.version)
        # The control plane moves before any pool does.
        for key, pool in facts.deployed.keys(children.POOL).items():
            running = stored_value(pool, "outputs", "kubernetesVersion") or ""
            yield from versions.skew_problems(key, running, settings.version)
    for key in facts.pools.keys() - {*settings.pools, *settings.removed_pools}:
        yield (
            f"the pool {key} is deployed, and is missing from pools, so its nodes would be "
            "deleted. Put it back under that name, or list it in removedPools if you mean that."
        )


def _pool_problems(
    key: str, settings: OkeClusterSettings, nodes: Nodes, facts: Facts
) -> Iterator[str]:
    pool, image = settings.pools[key], facts.image_names[key]
    yield from metadata_problems(nodes.metadata)
    yield from refusals(nodes.edits, f"pools.{key}.")
    if nodes.are_new and nodes.are_rearranged:
        yield (
            f"OKE cannot cycle the pool {key} while it changes the pool's size, place or tags. "
            "Deploy one of those changes first, and the other in a second update."
        )
    if (
        settings.adopted_boot
        and key in facts.adopted_metadata
        and (pool.cloud_init or pool.boot_revision > 1)
    ):
        yield needs_cutover([f"the boot script of the pool {key}"])
    is_new = not facts.deployed.find(children.POOL.of(key))
    if not (is_new or {"version", "imageId"} & {each.key for each in nodes.edits}):
        return  # Running nodes outlive their image.
    built_for = re.search(r"-OKE-([0-9.]+)-", image or "")
    if image is None:
        yield f"the image of the pool {key} does not exist in this region. Check its id."
    elif built_for and f"v{built_for[1]}" != pool.version:
        yield (
            f"the pool {key} is at {pool.version}, and its image is built for v{built_for[1]}. "
            "Pin an image of the pool's version."
        )
