"""Runs the Pulumi CLI on one stack of one project."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from moorings.component.project import Project
from moorings.exits import CouldNotRun
from moorings_cli.shared import locks, orphans

_CHANGING_STEP = re.compile(r" [-+~]{1,2} +\S+ (?!.* refresh)| +moorings:\S+ \S+ +The new host")
_CRASH = re.compile(r"^goroutine [0-9]+ .*\[running", re.MULTILINE)
_READ_SETTINGS = ("config", "destroy", "preview", "refresh", "up")

CwdOption = Annotated[
    Path,
    typer.Option("--cwd", "-C", exists=True, file_okay=False, help="The project, or root module."),
]
StackOption = Annotated[
    str | None, typer.Option("--stack", "-s", help="Default: the selected one.")
]


@dataclass(frozen=True)
class State:
    """A stack's exported state. Its secrets stay encrypted."""

    document: dict[str, Any]

    @property
    def resources(self) -> list[dict[str, Any]]:
        """Without the replaced ones that await deletion."""
        return [stored for stored in self._list("resources") if not stored.get("delete")]

    @property
    def with_replaced(self) -> list[dict[str, Any]]:
        return self._list("resources")

    @property
    def pending_operations(self) -> list[dict[str, Any]]:
        """The unfinished steps of an update that was interrupted, or is still running."""
        return self._list("pending_operations")

    @property
    def pending_creates(self) -> list[str]:
        """The types of the pending creates. A refresh clears every other pending operation."""
        creates = (step for step in self.pending_operations if step["type"] == "creating")
        return sorted(step["resource"]["type"] for step in creates)

    @property
    def objects(self) -> set[tuple[str, str | None]]:
        """The URN and id of each resource, to tell whether an update has run since."""
        return {(stored["urn"], stored.get("id")) for stored in self._list("resources")}

    def _list(self, key: str) -> list[dict[str, Any]]:
        return (self.document.get("deployment") or {}).get(key) or []


@dataclass(frozen=True)
class Engine:
    cwd: Path
    stack: str | None
    config_file: Path | None = None
    """A settings file to read in place of the stack's own."""
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)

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
        if self.config_file and arguments[0] in _READ_SETTINGS:
            options += ["--config-file", str(self.config_file)]
        mark = orphans.new_mark()
        try:
            process = subprocess.Popen(
                ["pulumi", "--non-interactive", "--color=never", *arguments, *options],
                cwd=self.cwd,
                env={**self.environment, **(variables or {}), **mark},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if shown else subprocess.PIPE,
                encoding="utf-8",
            )
        except FileNotFoundError as error:
            raise CouldNotRun(
                "pulumi is not on PATH. Install it, or use `moorings sandbox run -- moorings ...`."
            ) from error
        with locks.recording(process.pid):
            try:
                stdout, stderr = _follow(process) if shown else process.communicate(given)
            except KeyboardInterrupt:
                # Pulumi got the signal too. Killed, it would leave the stack locked.
                process.communicate()
                raise
        if process.returncode < 0 or (process.returncode and _CRASH.search(stdout + stderr)):
            orphans.end(mark)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *arguments: str | Path, **how: Any) -> str:
        """Like `attempt`, but raises if the command fails."""
        result = self.attempt(*arguments, **how)
        if result.returncode and locks.were_left_by_our_killed_runs(result.stdout + result.stderr):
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
        text = replace(self, stack=None).run("version")
        return tuple(map(int, re.findall(r"[0-9]+", text)[:3]))

    def export(self) -> State:
        return State(json.loads(self.run("stack", "export")))

    def stored_resources(self) -> list[dict[str, Any]]:
        return self.export().resources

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
    if locks.is_about_a_lock(reason):
        reason += "\nIf you are sure that no update is running, run `pulumi cancel` and try again."
    return CouldNotRun(f"`pulumi {result.args[3]}` failed: {reason}")
