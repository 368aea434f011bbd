"""The Pulumi CLI that runs this program: which one, in what folder, and with what environment.

An ordinary program inherits these. An inline Automation API program does not: there the CLI is a
child process, with a workspace and perhaps a backend of its own.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil
from pulumi.runtime.settings import get_monitor

from moorings.component.lookups import is_mocked, once_per_run
from moorings.errors import Refusal


@dataclass(frozen=True)
class RunningCli:
    executable: str
    arguments: Sequence[str]
    cwd: Path
    environment: Mapping[str, str]

    def options(self, *names: str) -> list[str]:
        words = (word for argument in self.arguments for word in argument.split("=", 1))
        return [value for key, value in pairwise(words) if key in names]

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"[0-9]+", self.run("version"))[:3]))

    def run(self, *arguments: str) -> str:
        """Run another command of the same CLI, in the same place."""
        try:
            return subprocess.run(
                [self.executable, *arguments, "--non-interactive"],
                cwd=self.cwd,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                encoding="utf-8",
            ).stdout
        except (OSError, subprocess.CalledProcessError) as error:
            raise Refusal(
                f"This update can be checked only with `{shlex.join(['pulumi', *arguments])}`, "
                f"which failed: {getattr(error, 'stderr', error)}\n"
                "Make that command work where the program runs."
            ) from error


def running_cli() -> RunningCli:
    return once_per_run("cli", _find)


def _find() -> RunningCli:
    this = psutil.Process()
    inline = [each for each in this.children(recursive=True) if _serves_an_inline_program(each)]
    for process in [] if is_mocked() else inline or this.parents():
        with suppress(psutil.Error):
            if _is_our_engine(process):
                return RunningCli(
                    process.exe(), process.cmdline(), Path(process.cwd()), process.environ()
                )
    if inline and not is_mocked():
        raise Refusal(
            "This inline program cannot see the Pulumi process that runs it, and so cannot find "
            "its stack. Run it as a local program, from a folder with a Pulumi.yaml."
        )
    return RunningCli("pulumi", (), Path.cwd(), os.environ)


def _serves_an_inline_program(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return "--exec-kind auto.inline" in " ".join(process.cmdline()).replace("=", " ")
    return False


def _is_our_engine(process: psutil.Process) -> bool:
    """By the port that this program reports to, since one process may drive several stacks."""
    address = get_monitor().RegisterResource._target.decode()  # type: ignore[union-attr]
    return any(
        each.status == psutil.CONN_LISTEN and address.endswith(f":{each.laddr.port}")
        for each in process.net_connections("tcp")
    )
