"""What is looked up and refused before an OKE network declares anything."""

from asyncio import gather
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pulumi

from moorings.component.changes import changes, own_child_problems, refusals
from moorings.component.lookups import Answer, look_up
from moorings.component.stored import Deployed, StoredResource, stored_value
from moorings.errors import refuse_any
from moorings.oci.network import children
from moorings.oci.network.args import OkeNetworkArgs
from moorings.oci.tenancy import deployed_here


@dataclass(frozen=True)
class Facts:
    deployed: Deployed
    services: Answer
    """Oracle's services network."""
    route_tables: Mapping[str, Answer]
    """As they are now, by id."""


async def check(
    name: str, args: OkeNetworkArgs, opts: pulumi.InvokeOptions | None, formerly: Sequence[str]
) -> Facts:
    """Takes resolved arguments."""
    refuse_any(name, args.problems())
    state = await deployed_here(children.COMPONENT, name, opts, formerly)
    lists = state.keys(children.SECURITY_LIST)
    dropped = {role: each for role, each in lists.items() if role not in args.controller_lists}
    tables = map(state.find, (children.PUBLIC_ROUTES, children.PRIVATE_ROUTES))
    services, live_tables, in_use = await gather(
        look_up("oci:Core/getServices", opts),
        _live("getRouteTables", "routeTables", list(filter(None, tables)), opts),
        roles_with_rules(dropped, opts),
    )
    problems = list(_vcn_problems(args, state))
    problems += [
        f"the security list of {role} holds rules that load balancers rely on, and would be "
        f"deleted. Keep {role} in controllerLists, or first delete those services and any rule "
        "that is left."
        for role in in_use
    ]
    refuse_any(name, problems)
    everything = (each for each in services["services"] if each["cidrBlock"].startswith("all-"))
    return Facts(state, next(everything), live_tables)


async def roles_with_rules(
    lists: Mapping[str, StoredResource], opts: pulumi.InvokeOptions | None
) -> list[str]:
    """Of these security lists, by role, the ones that are not empty now."""
    live = await _live("getSecurityLists", "securityLists", list(lists.values()), opts)
    return sorted(
        role for role, stored in lists.items() if children.holds_rules(live.get(stored["id"], {}))
    )


def _vcn_problems(args: OkeNetworkArgs, state: Deployed) -> Iterator[str]:
    yield from refusals(changes(args, state))
    yield from own_child_problems(args, state)
    if args.vcn_id is None and state.keys(children.SECURITY_GROUP) and not state.find(children.VCN):
        yield (
            "without vcnId there would be a new VCN, and that would rebuild the cluster and its "
            "hosts. Put it back."
        )


async def _live(
    function: str, key: str, stored: Sequence[StoredResource], opts: pulumi.InvokeOptions | None
) -> dict[str, Answer]:
    """OCI lists these only by compartment and VCN."""
    places = [
        {each: stored_value(resource, "outputs", each) for each in ("compartmentId", "vcnId")}
        for resource in stored
    ]
    answers = await gather(*(look_up(f"oci:Core/{function}", opts, **each) for each in places))
    return {each["id"]: each for answer in answers for each in answer.get(key) or []}
