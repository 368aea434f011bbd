"""What is looked up and refused before an OKE cluster declares anything."""

import re
from asyncio import gather
from collections.abc import Iterator, Sequence

import pulumi

from moorings.component.adoption import needs_cutover
from moorings.component.changes import changes, refusals
from moorings.component.lookups import find, nothing
from moorings.component.state import Deployed, stored_value
from moorings.errors import refuse_any
from moorings.lifecycle import UNVERIFIED
from moorings.lifecycle.properties import is_unknown
from moorings.oci.cluster import children, versions
from moorings.oci.cluster.args import OkeClusterArgs, OkeClusterSettings
from moorings.oci.cluster.nodes import Facts, Nodes, decide_nodes
from moorings.oci.cluster.pool_args import NodePool
from moorings.oci.cluster.subnets import Subnets, subnet_problems
from moorings.oci.tenancy import availability_domains, deployed_here, metadata_problems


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
    nodes = {key: decide_nodes(name, key, settings, facts) for key in settings.pools}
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
