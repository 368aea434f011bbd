"""Are a pool's nodes on its version? A disruption budget can hold a cycle up for hours."""

from typing import Any

from moorings_cli.status.model import Observation

_BUSY = ("CREATING", "UPDATING")
_BUDGET = "If it is stuck, look for a disruption budget that blocks a drain."


def judge(name: str, live: Any, cycles: bool) -> Observation:
    if not live:
        return Observation(name, "failed", "The node pool is gone. Run `pulumi up`.")
    nodes = [each for each in live.get("nodes") or [] if each.get("state") != "DELETED"]
    version = live["kubernetesVersion"]
    old = sorted(
        each["name"]
        for each in nodes
        if str(each.get("kubernetesVersion")).lstrip("v") != version.lstrip("v")
    )
    listing = f" Not on {version}: {', '.join(old)}." if old else ""
    if live["state"] in _BUSY:
        return Observation(name, "waiting", f"OKE is working on the pool.{listing} {_BUDGET}")
    if live["state"] != "ACTIVE":
        why = live.get("lifecycleDetails") or _BUDGET
        return Observation(name, "failed", f"The pool is {live['state']}.{listing} {why}")
    if old and cycles:
        return Observation(name, "failed", f"No cycle is running.{listing} Start one in OKE.")
    if old:
        return Observation(name, "note", f"The pool does not cycle its nodes.{listing}")
    return Observation(name, "ok", f"No node is behind {version}.")
