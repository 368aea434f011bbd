"""Takes back a replacement whose new host never got the data, or at a cutover refused it.

Pulumi marks the old host for deletion when it creates the new one, and has no command to undo that.
So this swaps the two marks in the state, and the next update deletes the new host instead.
"""

import json
from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Any

from moorings.aws.gitlab import children
from moorings.component.stored import StoredResource
from moorings.exits import Stopped
from moorings_cli.shared.asking import confirm
from moorings_cli.shared.engine import Engine, State
from moorings_cli.shared.printing import say
from moorings_cli.shared.target import require_idle
from moorings_cli.upgrade.position import Position


def abandon(engine: Engine, asks: bool) -> None:
    position = Position(engine)
    new, holder = position.server.find(children.HOST), position.holder()
    refused_for = position.kept_adopted_host()
    old = next((host for host in position.server.replaced if host.get("id") == holder), refused_for)
    if old is None:
        raise Stopped(
            "nothing-to-abandon",
            "no new host is waiting while an old one still has the data. Run `pulumi up`, with "
            "either version.",
        )
    say(
        f"GitLab in the stack {engine.stack_name} stays on {old['id']}, "
        f"and gives up {new.get('id')}."
    )
    if asks:
        confirm("Go on? [y/N]", "y", "yes")
    state = require_idle(engine, position.state)
    if old is refused_for:
        position.give_the_volume_back(old["id"])
    engine.run("stack", "import", given=json.dumps(with_host_restored(state, old)))
    say("Put the settings back, and run `pulumi up`. That terminates the new host.")
    if old is not refused_for and position.is_stopped(old["id"]):
        say(
            f"The last update had stopped {holder}: aws ec2 start-instances --instance-ids {holder}"
        )


def with_host_restored(state: State, old: StoredResource) -> dict[str, Any]:
    """The document to import. Pulumi wants the live host before every other of its URN."""
    deployment = state.document["deployment"]
    hosts = [stored for stored in deployment["resources"] if stored["urn"] == old["urn"]]
    others = [_on_host(stored, old) for stored in deployment["resources"] if stored not in hosts]
    kept = [host | {"delete": False} for host in hosts if host["id"] == old["id"]]
    dropped = [host | {"delete": True} for host in hosts if host["id"] != old["id"]]
    resources = [*_in_dependency_order([*others, *kept]), *dropped]
    return state.document | {"deployment": deployment | {"resources": resources}}


def _on_host(stored: StoredResource, host: StoredResource) -> StoredResource:
    """The server's attachment, as it is while that host has the volume."""
    if (stored["type"], stored.get("parent")) != (children.ATTACHMENT.type, host.get("parent")):
        return stored
    sides = {side: stored[side] | {"instanceId": host["id"]} for side in ("inputs", "outputs")}
    return {**stored, **sides}


def _in_dependency_order(resources: Sequence[StoredResource]) -> list[StoredResource]:
    """Any that await deletion stay last."""
    live = {stored["urn"]: stored for stored in resources if not stored.get("delete")}

    def needs(stored: StoredResource) -> list[str]:
        provider = stored.get("provider", "").rpartition("::")[0]
        others = [stored.get("parent", ""), stored.get("deletedWith", ""), provider]
        return [urn for urn in (*others, *stored.get("dependencies", [])) if urn in live]

    order = TopologicalSorter({urn: needs(stored) for urn, stored in live.items()}).static_order()
    return [
        *(live[urn] for urn in order),
        *(stored for stored in resources if stored.get("delete")),
    ]
