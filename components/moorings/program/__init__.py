"""The `moorings` project's program: the systems that a stack's settings describe."""

import gc
from collections.abc import Callable
from typing import Any, Protocol

import pulumi

from moorings.arguments.outputs import wait
from moorings.component.changes import names_own_child
from moorings.component.provider import provider_setting, region_problems
from moorings.component.state import default_provider, deployed, read_state
from moorings.errors import refuse_any
from moorings.program.removal import NETWORK, removal_problems
from moorings.settings import StackSettings, stack_file


class System(Protocol):
    """It starts its lookups when it is made, so that those of all systems run side by side."""

    def preflight(self) -> None:
        """Raise every refusal, and register nothing."""

    def deploy(self) -> dict[str, Any]:
        """Declare the components, and return the stack's outputs."""


def run() -> None:
    # The SDKs load many classes and free none, so collecting garbage among them is wasted time.
    gc.set_threshold(100_000)
    read_state()  # Meanwhile, the SDKs load.
    settings = StackSettings(["network", "gitlab", "runners", "oke", "tags", "removed"])
    systems = _systems(settings)
    # The engine starts changing things while the program still runs, so every refusal comes first.
    for system in systems:
        system.preflight()
    for system in systems:
        for name, value in system.deploy().items():
            pulumi.export(name, value)
    # Or the engine would wait while Python, on its way out, walks those classes once more.
    gc.freeze()


def _systems(settings: StackSettings) -> list[System]:
    """Each module loads its cloud's SDK, so only those that the stack uses are imported."""
    clouds: dict[str, Callable[[StackSettings], System]] = {}
    if "network" in settings or "gitlab" in settings or "runners" in settings:
        from moorings.program.aws import AwsSystems

        clouds["aws"] = AwsSystems
    if "oke" in settings:
        from moorings.program.oci import OciSystems

        clouds["oci"] = OciSystems
    # Before any lookup, with which the engine would store the provider's new settings.
    problems = list(removal_problems(_declared(settings), settings.listed("removed")))
    for package in clouds:
        stored = wait(default_provider(package)).get("region")
        problems += region_problems(stored, provider_setting(package, "region", None))
    refuse_any(stack_file.name(), problems)
    return [make(settings) for make in clouds.values()]


def _declared(settings: StackSettings) -> list[str]:
    keys = [key for key in ("gitlab", "runners", "oke") if key in settings]
    oke = settings.raw("oke")
    keys += [f"oke.{key}" for key in ("bastion", "operator") if oke.get(key) is not None]
    if "network" in settings:
        vpc_id = settings.raw("network").get("vpcId")
        if vpc_id is None:
            keys.append("network")
        elif vpc_id == wait(deployed(NETWORK, "network")).outputs.get("vpcId"):
            refuse_any(stack_file.name(), [names_own_child("network.vpcId", vpc_id)])
    return keys
