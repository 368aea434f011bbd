"""How Moorings says no."""

from collections.abc import Iterable

import pulumi


class Refusal(pulumi.RunError):
    """Stops a program with its message and no traceback. The message names cause and fix."""


def refuse_any(subject: str, problems: Iterable[str]) -> None:
    """Raise one refusal that lists every problem, so that users fix them in one go."""
    found = list(problems)
    if len(found) == 1:
        raise Refusal(f"{subject}: {found[0]}")
    if found:
        raise Refusal("\n  - ".join([f"{subject}:", *found]))
