"""What the program built, for a project that declares resources of its own beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

# Each cloud's SDK is loaded only by a stack that uses it.
if TYPE_CHECKING:
    from moorings.aws import GitLabServer, Network, RunnerFleet
    from moorings.oci import OkeBastion, OkeCluster, OkeNetwork, OkeOperator
    from moorings.program.existing_vpc import ExistingVpc


@dataclass(frozen=True, kw_only=True)
class Systems:
    """A stack's components. One that its settings leave out is None."""

    network: "Network | ExistingVpc | None" = None
    """Either has `vpc_id`, `private_subnet_ids`, `public_subnet_ids` and `nat_public_ips`."""
    gitlab: "GitLabServer | None" = None
    runners: "RunnerFleet | None" = None
    """The fleet with no name."""
    fleets: "Mapping[str, RunnerFleet]" = field(default_factory=dict)
    """The fleets under `runners.fleets`, by name."""
    oke_network: "OkeNetwork | None" = None
    oke_cluster: "OkeCluster | None" = None
    oke_bastion: "OkeBastion | None" = None
    oke_operator: "OkeOperator | None" = None
