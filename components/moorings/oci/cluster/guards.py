"""What is looked up, decided and refused before an OKE cluster declares anything."""

import re
from asyncio import gather
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pulumi

from moorings.boot import keeping
from moorings.component.adoption import needs_cutover
from moorings.component.changes import Change, changes, refusals, takes_new_hosts
from moorings.component.lookups import Answer, find, look_up, nothing
from moorings.component.state import Deployed, deployed, stored_value
from moorings.errors import refuse_any
from moorings.lifecycle import UNVERIFIED, payloads
from moorings.lifecycle.properties import is_unknown
from moorings.oci.cluster import boot, children, versions
from moorings.oci.cluster.args import OkeClusterArgs, OkeClusterSettings
from moorings.oci.cluster.pool_args import NodePool
from moorings.oci.tenancy import availability_domains, full_name, metadata_problems


@dataclass(frozen=True)
class Facts:
    deployed: Deployed
    domains: Sequence[str]
    version: str | None
    """The control plane's. It may have been upgraded from outside."""
    image_names: Mapping[str, str | None]
    """By pool. None for an image that does not exist."""
    adopted_metadata: Mapping[str, Mapping[str, str]]
    """By pool, until the cutover is done. It may hold secrets."""


@dataclass(frozen=True)
class Nodes:
    """What a pool's nodes are to be."""

    domains: Sequence[str]
    metadata: Mapping[str, str]
    is_behind: bool
    edits: Sequence[Change]


async def check(
    name: str,
    settings: OkeClusterSettings,
    opts: pulumi.InvokeOptions | None,
    formerly: Sequence[str],
) -> tuple[Facts, dict[str, Nodes]]:
    """Takes resolved settings."""
    refuse_any(name, settings.problems())
    facts = await _gather_facts(await deployed(children.COMPONENT, name, formerly), settings, opts)
    nodes = {key: _nodes(key, pool, facts) for key, pool in settings.pools.items()}
    problems = list(_cluster_problems(settings, facts))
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

    async def metadata(key: str) -> Answer:
        found = await look_up("oci:ContainerEngine/getNodePool", opts, nodePoolId=pools[key]["id"])
        return found.get("nodeMetadata") or {}

    domains, live, images, held = await gather(
        availability_domains(settings.tenancy_id, opts),
        find("oci:ContainerEngine/getCluster", opts, clusterId=cluster["id"])
        if cluster
        else nothing(),
        gather(*map(image_name, settings.pools.values())),
        gather(*map(metadata, adopted)),
    )
    return Facts(
        state,
        domains,
        live["kubernetesVersion"] if live else None,
        dict(zip(settings.pools, images, strict=True)),
        dict(zip(adopted, held, strict=True)),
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
    if isinstance(settings, OkeClusterArgs):
        yield from _subnet_problems(settings, facts.deployed)


def _subnet_problems(args: OkeClusterArgs, state: Deployed) -> Iterator[str]:
    fixed = {
        "cp": "endpointConfig.subnetId",
        args.load_balancer_role: "options.serviceLbSubnetIds[0]",
    }
    for role in args.roles:
        wanted = args.subnet_ids.get(role)
        stored = role in fixed and stored_value(
            state.find(children.CLUSTER), "outputs", fixed[role]
        )
        if wanted is None:
            yield f"there is no subnet for the role {role}. Give one."
        elif stored and wanted != stored and not is_unknown(wanted):
            yield (
                f"the cluster has {stored} where the settings now give the subnet of {role}, and "
                "another would replace the cluster. Put loadBalancers or that subnet back."
            )


def _pool_problems(
    key: str, settings: OkeClusterSettings, nodes: Nodes, facts: Facts
) -> Iterator[str]:
    pool, image = settings.pools[key], facts.image_names[key]
    yield from metadata_problems(nodes.metadata)
    yield from refusals(nodes.edits, f"pools.{key}.")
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
