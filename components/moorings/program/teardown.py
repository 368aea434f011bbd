"""What must hold before a stack's OKE system is deleted."""

from typing import Any

from moorings.component.provider import provider_setting
from moorings.component.state import default_provider
from moorings.errors import Refusal
from moorings.oci.network import children
from moorings.oci.network.guards import roles_with_rules
from moorings.oci.tenancy import deployed_here
from moorings.program.preflight import Checks
from moorings.settings import StackSettings


class OkeTeardown:
    def __init__(self, _: StackSettings) -> None:
        self._checks = Checks([_require_no_load_balancers()])

    def preflight(self) -> None:
        self._checks.require_all()

    def deploy(self) -> dict[str, Any]:
        return {}


async def _require_no_load_balancers() -> None:
    """OKE leaves them behind, and they would then keep their subnets from being deleted."""
    state = await deployed_here(children.COMPONENT, "oke-network", None, ())
    region = (await default_provider("oci")).get("region")
    if region and not provider_setting("oci", "region", None):
        raise Refusal(f"oke: keep oci:region set to {region} until the removal is done.")
    if roles := await roles_with_rules(state.keys(children.SECURITY_LIST), None):
        raise Refusal(f"oke: {children.LOAD_BALANCERS_LEFT.format(', '.join(roles))}")
