"""A finding, as the reports show it."""

from dataclasses import dataclass
from typing import Literal

from moorings.lifecycle.urns import name_of

Level = Literal["mandatory", "advisory", "waived", "approved", "allowed"]


@dataclass(frozen=True, order=True)
class Finding:
    urn: str
    rule: str
    level: Level
    message: str
    path: str = ""
    line: int = 1
    fingerprint: str = ""
    case: str = ""
    step: str = ""
    codes: tuple[str, ...] = ()
    """The stable codes of a refusal, a failed preview or a crashed rule."""
    approve: str = ""
    """The command that approves the step that causes it, if a step does."""
    label: str = ""
    """The resource's name with its type, where another resource has that name too."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def title(self) -> str:
        return self.label or name_of(self.urn) or "the stack"
