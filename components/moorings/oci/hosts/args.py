"""What the bastion and the operator can be told."""

from collections.abc import Sequence
from dataclasses import dataclass

import pulumi

from moorings.arguments import Input
from moorings.oci.tenancy import InCompartment


@dataclass(frozen=True, kw_only=True)
class HostSettings(InCompartment):
    """All that can replace the host is plain, so none of it can turn unknown in a preview."""

    image_id: str
    """An Oracle Linux 8 or 9 image. A change replaces the host."""
    ssh_keys: Sequence[str]
    """Public keys for opc. A change replaces the host."""
    snippets: Sequence[str] = ()
    """Shell scripts for the first boot. Default: none. A change replaces the host."""
    boot_revision: int = 1
    """Of Moorings' scripts: raise it to take a fix. Default: 1. A change replaces the host."""
    availability_domain: str = "AD-1"
    """Its name, or the end of that. Default: AD-1. A change replaces the host."""
    shape: str = "VM.Standard.E5.Flex"
    """A flexible shape. Default: VM.Standard.E5.Flex. A change restarts the host."""
    ocpus: float = 1
    """Default: 1. A change restarts the host."""
    memory_gb: float = 4
    """Default: 4. A change restarts the host."""
    boot_volume_gb: int = 50
    """Default: 50. Growing it replaces nothing, and the filesystem follows at the next boot."""


@dataclass(frozen=True, kw_only=True)
class BastionSettings(HostSettings):
    allowed_cidrs: Sequence[str] = ()
    """Who may connect over SSH. Default: nobody. A change replaces nothing."""


@dataclass(frozen=True, kw_only=True)
class OperatorSettings(HostSettings):
    helm_version: str = "3.19.0"
    """Default: 3.19.0. A change replaces the host."""


@dataclass(frozen=True, kw_only=True)
class OkeBastionArgs(BastionSettings):
    subnet_id: Input[str]
    """A public subnet. A change replaces the host."""
    nsg_id: Input[str]
    """A change replaces nothing."""


@dataclass(frozen=True, kw_only=True)
class OkeOperatorArgs(OperatorSettings):
    subnet_id: Input[str]
    """A private subnet. A change replaces the host."""
    nsg_id: Input[str]
    """A change replaces nothing."""
    cluster_id: Input[str]
    """A change replaces nothing."""
    home_provider: pulumi.ProviderResource | None = None
    """For identity resources. Default: one with this component's credentials, in the home region.
    A change may replace those resources, and not the host."""
