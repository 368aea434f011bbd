"""Tells the user what a migration is doing, on standard error: standard output has the plan."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from moorings_cli.shared import printing

_SECONDS_BETWEEN_REPORTS = 15


def say(*lines: str) -> None:
    for line in lines:
        printing.say(line, sys.stderr)


@contextmanager
def working(task: str) -> Iterator[None]:
    """Names the task, and repeats that for as long as it runs."""
    done, start = threading.Event(), time.monotonic()

    def repeat() -> None:
        while not done.wait(_SECONDS_BETWEEN_REPORTS):
            say(f"{task}: {time.monotonic() - start:.0f} seconds so far...")

    say(f"{task}...")
    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
