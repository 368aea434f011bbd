"""How Moorings says no."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pulumi


class Refusal(pulumi.RunError):
    """Stops a program with its message and no traceback. The message names cause and fix."""


def refuse_any(subject: str, problems: Iterable[str]) -> None:
    """Raise one refusal that lists every problem, so that users mend them in one go."""
    found = list(problems)
    if len(found) == 1:
        raise Refusal(f"{subject}: {found[0]}")
    if found:
        raise Refusal("\n  - ".join([f"{subject}:", *found]))


@contextmanager
def explaining_lookups() -> Iterator[None]:
    """A mistyped id or the wrong credentials fail a lookup, and deserve no traceback."""
    try:
        yield
    except Exception as error:  # The SDK raises no narrower type.
        if not str(error).startswith("invoke of "):
            raise
        lookup, _, reason = str(error).removeprefix("invoke of ").partition(" failed: ")
        raise Refusal(
            f"The lookup {lookup} failed: {reason.rpartition('returned an error: ')[2].strip()}\n"
            "Check your credentials, the region, and the ids in the settings."
        ) from error
