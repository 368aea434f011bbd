"""The systems that the `moorings` project deploys, wired together from a stack's settings.

Each module imports its cloud's SDK, so the program imports only those that a stack uses.
"""

from typing import Any, Protocol


class System(Protocol):
    def preflight(self) -> None:
        """Raise every refusal, and register nothing."""

    def deploy(self) -> dict[str, Any]:
        """Declare the components, and return the stack's outputs."""
