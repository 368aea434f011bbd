"""Tunes Pulumi's Python runtime for the stack's program. Importing a component changes nothing."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pulumi
from pulumi.log import debug as send_debug_message
from pulumi.runtime.settings import SETTINGS

from moorings.component.running_cli import running_cli
from moorings.sdk_imports import load_classes_on_demand

_CALLS_AT_ONCE = 64


def tune_runtime() -> None:
    """Call this first. It holds for the whole process."""
    # The SDKs load many classes and free none, so collecting garbage among them is wasted time.
    gc.set_threshold(1_000_000)
    load_classes_on_demand()
    # Each lookup holds a thread, and the SDK has only `--parallel` of them: four for each core.
    # The engine still applies that limit to resources.
    threads = ThreadPoolExecutor(max(_CALLS_AT_ONCE, SETTINGS.parallel or 0))
    asyncio.get_event_loop().set_default_executor(threads)
    # The SDK sends five debug messages for each resource, and blocks the program on every one.
    pulumi.log.debug = send_debug_message if running_cli().shows_debug_messages() else _discard


def _discard(*message: Any, **details: Any) -> None:
    """The engine would do the same."""
