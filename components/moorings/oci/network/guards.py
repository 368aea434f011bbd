"""What is looked up and refused before an OKE network declares anything."""

from asyncio import gather
from collections.abc import Sequence

import pulumi

from moorings.component.changes import changes, refusals
from moorings.component.lookups import Answer, look_up
from moorings.component.state import Deployed, deployed
from moorings.errors import Refusal, refuse_any
from moorings.oci.network import children
from moorings.oci.network.args import OkeNetworkArgs


async def check(
    name: str, args: OkeNetworkArgs, opts: pulumi.InvokeOptions | None, formerly: Sequence[str]
) -> tuple[Deployed, Answer]:
    """Takes resolved arguments. Gives the stored state, and Oracle's services network."""
    refuse_any(name, args.problems())
    state, found = await gather(
        deployed(children.COMPONENT, name, formerly), look_up("oci:Core/getServices", opts)
    )
    refuse_any(name, refusals(changes(args, state)))
    if args.vcn_id is None and state.keys(children.SECURITY_GROUP) and not state.find(children.VCN):
        raise Refusal(
            f"{name}: without vcnId there would be a new VCN, and that would rebuild the cluster "
            "and its hosts. Put it back."
        )
    return state, next(each for each in found["services"] if each["cidrBlock"].startswith("all-"))
