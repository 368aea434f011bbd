"""A stack's `oke` section. It needs no SDK, so the settings' schema reads it too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from moorings.arguments.setting import Setting
from moorings.oci.tenancy import InCompartment


@dataclass(frozen=True, kw_only=True)
class OkeSettings(InCompartment):
    """The `oke` object. Each part is then read with this one's tenancy, compartment and tags."""

    cluster: Annotated[Mapping[str, object], Setting("The cluster and its pools.")]
    network: Annotated[Mapping[str, object], Setting("Its VCN.")] = field(default_factory=dict)
    bastion: Annotated[Mapping[str, object] | None, Setting("A jump host.")] = None
    operator: Annotated[Mapping[str, object] | None, Setting("A host to run kubectl from.")] = None
