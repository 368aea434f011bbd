"""Deploys the systems that a stack's settings describe."""

import gc

import pulumi

from moorings.program import System
from moorings.settings import StackSettings

# The SDKs load many classes and free none, so collecting garbage among them is wasted time.
gc.set_threshold(100_000)

settings = StackSettings(["network", "gitlab", "runners", "oke", "tags"])

systems: list[System] = []
if "network" in settings or "gitlab" in settings or "runners" in settings:
    from moorings.program.aws import AwsSystems

    systems.append(AwsSystems(settings))
if "oke" in settings:
    from moorings.program.oci import OciSystems

    systems.append(OciSystems(settings))

# The engine starts changing things while the program still runs, so every refusal comes first.
for system in systems:
    system.preflight()

for system in systems:
    for name, value in system.deploy().items():
        pulumi.export(name, value)

# Or the engine would wait while Python, on its way out, walks those classes once more.
gc.freeze()
