"""A project's program: the systems that a stack's settings describe."""

import gc
from asyncio import to_thread
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import pulumi

from moorings.arguments.outputs import wait
from moorings.component.state import read_state
from moorings.errors import refuse_any
from moorings.program.preflight import Checks
from moorings.program.providers import start_provider
from moorings.program.removal import removal_problems
from moorings.program.runtime import tune_runtime
from moorings.program.systems import Systems
from moorings.program.teardown import Removal, require_no_load_balancers, require_own_names
from moorings.settings import StackSettings, stack_file

__all__ = ["Systems", "run"]

SECTIONS = ("network", "gitlab", "runners", "oke", "tags", "removed")
_SYSTEMS = {"aws": ("network", "gitlab", "runners"), "oci": ("oke",)}
_REMOVAL_CHECKS = {"gitlab": require_own_names, "oke": require_no_load_balancers}


class System(Protocol):
    """A cloud's components. The constructor starts the lookups, so that all run concurrently."""

    components: dict[str, Any]
    """What `deploy` declared, by its field of `Systems`."""

    def preflight(self) -> None:
        """Raise every refusal, and register nothing."""

    def deploy(self) -> dict[str, Any]:
        """Declare the components, and return the stack's outputs."""


def run() -> Systems:
    """Run every guard, declare the components, and export their outputs."""
    tune_runtime()
    read_state()
    settings = StackSettings(SECTIONS)
    # The SDKs take a while to load. Meanwhile the state is read, and the providers start.
    providers = Checks(map(start_provider, _clouds_in(settings)))
    kinds = wait(to_thread(tuple, _kinds_of_system(settings)))
    refuse_any(stack_file.name(), removal_problems(settings))
    providers.require_all()
    removals = (_REMOVAL_CHECKS.get(key) for key in settings.listed("removed"))
    systems: list[System] = [
        *(kind(settings) for kind in kinds),
        *(Removal(check()) for check in removals if check),
    ]
    # The engine starts changing things while the program still runs, so every refusal comes first.
    for system in systems:
        system.preflight()
    components: dict[str, Any] = {}
    for system in systems:
        for name, value in system.deploy().items():
            pulumi.export(name, value)
        components |= system.components
    # Skips the collection at exit, which would walk all those classes while the engine waits.
    gc.freeze()
    return Systems(**components)


def _clouds_in(settings: StackSettings) -> list[str]:
    return [cloud for cloud, keys in _SYSTEMS.items() if any(key in settings for key in keys)]


def _kinds_of_system(settings: StackSettings) -> Iterator[Callable[[StackSettings], System]]:
    """Each module loads its cloud's SDK, so only those that the stack uses are imported."""
    if "aws" in _clouds_in(settings):
        from moorings.program.aws import AwsSystems

        yield AwsSystems
    if "oke" in settings:
        from moorings.program.oci import OciSystems

        yield OciSystems
