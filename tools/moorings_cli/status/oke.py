"""Looks at a stack's security lists and node pools, in one refresh."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import value_at
from moorings.oci.cluster.children import COMPONENT as CLUSTER
from moorings.oci.cluster.children import PAUSED_OUTPUT, POOL
from moorings.oci.network.children import COMPONENT as NETWORK
from moorings_cli.engine import Engine, name_of
from moorings_cli.status import pools, security_lists
from moorings_cli.status.live import live_outputs
from moorings_cli.status.model import Observation

_WATCHED = (*lifecycle.SECURITY_LISTS, lifecycle.OKE_NODE_POOL)


@dataclass(frozen=True)
class OkeProbe:
    engine: Engine
    stored: Sequence[Mapping[str, Any]]

    def __call__(self) -> Iterator[Observation]:
        parents = {each["urn"]: each for each in self.stored if each["type"] in (CLUSTER, NETWORK)}
        watched = {
            each["urn"]: each
            for each in self.stored
            if each["type"] in _WATCHED and each.get("parent") in parents
        }
        for urn, live in live_outputs(self.engine, list(watched)).items() if watched else ():
            declared = parents[watched[urn]["parent"]].get("outputs", {})
            if watched[urn]["type"] == lifecycle.OKE_NODE_POOL:
                inputs = watched[urn]["inputs"]
                is_on = value_at(inputs, ("nodePoolCyclingDetails", "isNodeCyclingEnabled"))
                paused = declared.get(PAUSED_OUTPUT, ())
                is_paused = any(urn.endswith(POOL.of(key).part) for key in paused)
                yield pools.judge(name_of(urn), live, bool(is_on or is_paused))
            else:
                ports = declared.get("publicPorts", [])
                yield from security_lists.judge(name_of(urn), live, declared.get("cidr"), ports)
