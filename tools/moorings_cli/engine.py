"""Runs the Pulumi CLI on one stack of one project."""

import json
import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import psutil
import typer

from moorings.component.project import Project
from moorings_cli.exits import CouldNotRun

_CHANGING_STEP = re.compile(r" [-+~]{1,2} +\S+ (?!.* refresh)")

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
    config_file: Path | None = None
    """To read in place of the stack's own settings."""

    @property
    def stack_name(self) -> str:
        """Without its organisation and project."""
        return str(self.stack).rpartition("/")[2]

    def attempt(
        self,
        *arguments: str | Path,
        variables: Mapping[str, str] | None = None,
        given: str = "",
        shown: bool = False,
    ) -> subprocess.CompletedProcess[str]:
        """With `shown`, each step that changes something is printed as it happens."""
        options = ["--stack", self.stack] if self.stack else []
        if self.config_file and arguments[0] in ("preview", "refresh", "up"):
            options += ["--config-file", str(self.config_file)]
        try:
            process = subprocess.Popen(
                ["pulumi", "--non-interactive", "--color=never", *arguments, *options],
                cwd=self.cwd,
                env={**os.environ, **(variables or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if shown else subprocess.PIPE,
                encoding="utf-8",
            )
        except FileNotFoundError as error:
            raise CouldNotRun(
                "pulumi is not on PATH. Install it, or use `moorings sandbox run -- moorings ...`."
            ) from error
        try:
            stdout, stderr = _follow(process) if shown else process.communicate(given)
        except KeyboardInterrupt:
            # Pulumi got the signal too. Killed, it would leave the stack locked.
            process.communicate()
            raise
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *arguments: str | Path, **how: Any) -> str:
        """As `attempt`, but it has to succeed."""
        result = self.attempt(*arguments, **how)
        if result.returncode and _locked_by_the_dead(result.stdout + result.stderr):
            self.attempt("cancel", "--yes")
            result = self.attempt(*arguments, **how)
        if result.returncode:
            raise failure_of(result)
        return result.stdout

    def events(
        self, *arguments: str | Path, variables: Mapping[str, str] | None = None
    ) -> tuple[subprocess.CompletedProcess[str], list[dict[str, Any]]]:
        """Run a preview or the like, and give the engine's events beside its result."""
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "events")
            log.touch()
            result = self.attempt(
                *arguments,
                "--event-log",
                log,
                variables={"PULUMI_DEBUG_COMMANDS": "true", **(variables or {})},
            )
            try:
                with log.open(encoding="utf-8") as lines:
                    return result, [json.loads(line) for line in lines]
            except ValueError as error:
                raise CouldNotRun(
                    f"The events of `pulumi {arguments[0]}` are incomplete. Run it again."
                ) from error

    def version(self) -> tuple[int, ...]:
        text = Engine(self.cwd, None).run("version")
        return tuple(map(int, re.findall(r"[0-9]+", text)[:3]))

    def stored_resources(self) -> list[dict[str, Any]]:
        """The stack's state. Its secrets stay encrypted."""
        return self.stored_state()[0]

    def stored_state(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """Its resources, and the operations that an interrupted update never finished."""
        deployment = json.loads(self.run("stack", "export")).get("deployment") or {}
        resources = [each for each in deployment.get("resources") or [] if not each.get("delete")]
        return resources, deployment.get("pending_operations") or []

    def project(self) -> Project:
        if project := Project.around(self.cwd):
            return project
        raise CouldNotRun(
            f"There is no Pulumi.yaml in {self.cwd.resolve()} or above it. Run this in your "
            "project, or pass --cwd."
        )


def _follow(process: subprocess.Popen[str]) -> tuple[str, str]:
    lines = []
    for line in process.stdout or ():
        lines.append(line)
        if _CHANGING_STEP.match(line):
            print(line.rstrip(), flush=True)
    process.communicate()
    return "".join(lines), ""


def failure_of(result: subprocess.CompletedProcess[str]) -> CouldNotRun:
    diagnostics = result.stdout.partition("Diagnostics:")[2]
    reason = (diagnostics + result.stderr or result.stdout).strip().removeprefix("error: ")
    return CouldNotRun(f"`pulumi {result.args[3]}` failed: {reason}")


def _locked_by_the_dead(error: str) -> bool:
    """Whether only processes of this machine that have ended hold the stack's lock."""
    holders = re.findall(r"created by .*@(\S+) \(pid ([0-9]+)\)", error)
    return bool(holders) and all(
        host == socket.gethostname() and not psutil.pid_exists(int(pid)) for host, pid in holders
    )


def name_of(urn: str) -> str:
    return urn.split("::", 3)[-1]


def stack_of(urn: str) -> str:
    """As `PROJECT/STACK`."""
    stack, project, _ = urn.removeprefix("urn:pulumi:").split("::", 2)
    return f"{project}/{stack}"
