"""Pins a project to the Moorings that is running, and to the libraries that it was tested with.

No requirement is ever a bare `moorings`, which pip would look up on PyPI.
"""

import json
import re
from dataclasses import dataclass, field
from importlib.metadata import Distribution
from typing import Any
from urllib.parse import urlsplit

from moorings_cli.init import wheels
from moorings_cli.init.rendering import template

_CLOUD_SDKS = ("pulumi-aws==", "pulumi-oci==")
# A login that only names environment variables, which pip fills in.
_VARIABLES = re.compile(r"\$\{[A-Z0-9_]+\}(:\$\{[A-Z0-9_]+\})?")


@dataclass(frozen=True)
class Pin:
    line: str
    """A requirement, with `[]` in place of its extras."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The wheel that the project must hold, if the source is not a git repository."""

    def requirements(self) -> str:
        head = "# What this project runs on, at exact versions. Add libraries of your own here.\n"
        return head + self._with_extras("aws,oci,cli") + "".join(_versions("requirements.txt"))

    def gate_requirements(self) -> str:
        head = "# Moorings' gate, at exact versions. It needs no cloud's SDK.\n"
        pins = (pin for pin in _versions("requirements.txt") if not pin.startswith(_CLOUD_SDKS))
        return head + self._with_extras("cli") + "".join(pins)

    def _with_extras(self, extras: str) -> str:
        return self.line.replace("[]", f"[{extras}]", 1) + "\n"


def sandbox_requirements() -> str:
    head = "# What `moorings sandbox` adds. No pipeline needs it.\n-r requirements.txt\n"
    return head + "".join(_versions("requirements-sandbox.txt"))


def pin_of(installed: Distribution) -> Pin:
    """A git commit by its URL. Anything else may be out of CI's reach, so the project keeps it."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if origin.get("vcs_info", {}).get("vcs") == "git":
        return Pin(_git_line(origin))
    name, content = wheels.original(origin) or wheels.repacked(installed)
    return Pin(f"./{name}[]", {name: content})


def _git_line(origin: dict[str, Any]) -> str:
    url, commit = _without_credentials(origin["url"]), origin["vcs_info"]["commit_id"]
    line = f"moorings[] @ git+{url}@{commit}"
    if folder := origin.get("subdirectory"):
        line += f"#subdirectory={folder}"
    # Renovate follows the branch or the tag that this comment names.
    asked = origin["vcs_info"].get("requested_revision") or commit
    return line if commit.startswith(asked) else f"{line}  # {asked}"


def _without_credentials(url: str) -> str:
    """An SSH user's name is no secret, and the server needs it. Over HTTP, it may be a token."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    if _VARIABLES.fullmatch(login):
        host = parts.netloc
    elif parts.scheme == "ssh" and parts.username:
        host = f"{parts.username}@{host}"
    # Not every pip takes a named requirement whose URL has no host.
    return f"{parts.scheme}://{host or 'localhost'}{parts.path}"


def _versions(name: str) -> list[str]:
    return re.findall(r"(?m)^[\w.-]+==.*\n", template(name))
