"""Checks that run before a system that is listed in `removed` is deleted.

Each check imports its cloud's SDK only if it runs.
"""

from collections.abc import Awaitable
from typing import Any

from moorings.component.provider import provider_setting
from moorings.component.state import default_provider, deployed, owner_of
from moorings.errors import refusal, refuse_any
from moorings.program.preflight import Checks


class Removal:
    def __init__(self, check: Awaitable[None]) -> None:
        self._checks = Checks([check])
        self.components: dict[str, Any] = {}

    def preflight(self) -> None:
        self._checks.require_all()

    def deploy(self) -> dict[str, Any]:
        return {}


async def require_own_names() -> None:
    """Deleting GitLab's DNS records must not take a name from a server that has replaced it."""
    from moorings.aws.gitlab.children import COMPONENT
    from moorings.aws.gitlab.guards.dns import live_records, lost_name_problems
    from moorings.aws.gitlab.ownership import Claim, judge

    server = await deployed(COMPONENT, "gitlab")
    records = await live_records(server, {}, None)
    verdicts = judge(Claim.of({owner_of("gitlab"): server}), records)
    refuse_any("gitlab", lost_name_problems(records, verdicts))


async def require_no_load_balancers() -> None:
    """OKE leaves services' load balancers behind, and they block the deletion of subnets."""
    from moorings.oci.network import children
    from moorings.oci.network.guards import roles_with_rules
    from moorings.oci.tenancy import deployed_here

    state = await deployed_here(children.COMPONENT, "oke-network", None, ())
    region = (await default_provider("oci")).get("region")
    if region and not provider_setting("oci", "region", None):
        message = f"keep oci:region set to {region} until the removal is done."
        raise refusal("missing-setting", message, "oke")
    if roles := await roles_with_rules(state.keys(children.SECURITY_LIST), None):
        message = children.LOAD_BALANCERS_LEFT.format(", ".join(roles))
        raise refusal("load-balancers-left", message, "oke")
