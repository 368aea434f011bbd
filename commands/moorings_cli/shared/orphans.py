"""Ends the plugins, program and packs that a crashed or killed Pulumi CLI leaves running.

They have other process groups and by then no parent, so only their environment tells them apart.
"""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from uuid import uuid4

import psutil

_SECONDS_TO_END = 2


def new_mark() -> dict[str, str]:
    """A variable to start the CLI with. Everything that it starts inherits it."""
    return {"MOORINGS_RUN": uuid4().hex}


def end(mark: Mapping[str, str]) -> None:
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for orphan in _orphans(mark):
            with suppress(psutil.Error):
                stop(orphan)
        # `wait_procs` would wait for zombies too, which a container's first process may never reap.
        deadline = time.monotonic() + _SECONDS_TO_END
        while _orphans(mark) and time.monotonic() < deadline:
            time.sleep(0.05)


def _orphans(mark: Mapping[str, str]) -> list[psutil.Process]:
    """A daemon, such as a credential helper's agent, has left our session and is meant to stay."""
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            is_in_our_session = os.getsid(process.pid) == os.getsid(0)
            if is_in_our_session and mark.items() <= process.environ().items():
                found.append(process)
    return found
