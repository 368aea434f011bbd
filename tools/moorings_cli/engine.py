"""Runs the Pulumi CLI on one stack of one project."""

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from moorings_cli.exits import CouldNotRun

CwdOption = Annotated[
    Path, typer.Option("--cwd", "-C", exists=True, file_okay=False, help="The Pulumi project.")
]
StackOption = Annotated[
    str | None, typer.Option("--stack", "-s", help="Default: the selected one.")
]


@dataclass(frozen=True)
class Engine:
    cwd: Path
    stack: str | None

    def attempt(
        self, *arguments: str | Path, variables: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        stack = ["--stack", self.stack] if self.stack else []
        try:
            return subprocess.run(
                ["pulumi", "--non-interactive", "--color=never", *arguments, *stack],
                cwd=self.cwd,
                env={**os.environ, **(variables or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
        except FileNotFoundError as error:
            raise CouldNotRun(
                "pulumi is not on PATH. Install it, or use `moorings sandbox run -- moorings ...`."
            ) from error

    def run(self, *arguments: str | Path) -> str:
        result = self.attempt(*arguments)
        if result.returncode:
            reason = (result.stderr or result.stdout).strip().removeprefix("error: ")
            raise CouldNotRun(f"`pulumi {arguments[0]}` failed: {reason}")
        return result.stdout

    def stored_resources(self) -> list[dict[str, Any]]:
        """The stack's state. Its secrets stay encrypted."""
        resources = json.loads(self.run("stack", "export"))["deployment"].get("resources") or []
        return [resource for resource in resources if not resource.get("delete")]


def name_of(urn: str) -> str:
    return urn.split("::", 3)[-1]
