"""The Pulumi CLI that runs this program: its executable, arguments, folder and environment.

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
from moorings.errors import refusal

_OPTION_PREFIX = "PULUMI_OPTION_"
_READS_OPTION_VARIABLES_SINCE = (3, 208)
_ASKS_FOR_DEBUG_MESSAGES = re.compile(r"--debug|--verbose|-[a-z]*[dv]")


@dataclass(frozen=True)
class RunningCli:
    executable: str
    arguments: Sequence[str]
    cwd: Path
    environment: Mapping[str, str]

    def option(self, name: str) -> str | None:
        """The value of an option that takes one. The last argument wins."""
        words = (word for argument in self.arguments for word in argument.split("=", 1))
        given = (value for key, value in pairwise(words) if key == f"--{name}")
        return [self._variable(name), *given][-1] or None

    def shows_debug_messages(self) -> bool:
        """Whether it was asked to print or log them. True if the CLI was not found."""
        variables = (f"{_OPTION_PREFIX}DEBUG", f"{_OPTION_PREFIX}VERBOSE")
        return (
            not self.arguments
            or any(map(_ASKS_FOR_DEBUG_MESSAGES.match, self.arguments))
            or any(map(self.environment.get, variables))
        )

    def _variable(self, name: str) -> str | None:
        value = self.environment.get(_OPTION_PREFIX + name.upper().replace("-", "_"))
        return value if value and self.version() >= _READS_OPTION_VARIABLES_SINCE else None

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"[0-9]+", self.run("version"))[:3]))

    def run(self, *arguments: str) -> str:
        """Run another command of the same CLI, in the same folder and environment."""
        # The update's options are not this command's: a relative `cwd` would apply twice.
        environment = {
            key: value
            for key, value in self.environment.items()
            if not key.startswith(_OPTION_PREFIX)
        }
        try:
            return subprocess.run(
                [self.executable, *arguments, "--non-interactive"],
                cwd=self.cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                encoding="utf-8",
            ).stdout
        except (OSError, subprocess.CalledProcessError) as error:
            raise refusal(
                "state-unreadable",
                f"This update can be checked only with `{shlex.join(['pulumi', *arguments])}`, "
                f"which failed: {getattr(error, 'stderr', error)}\n"
                "Make that command work where the program runs.",
            ) from error


def running_cli() -> RunningCli:
    return once_per_run("cli", _find)


def _find() -> RunningCli:
    this = psutil.Process()
    inline = list(filter(_serves_an_inline_program, this.children(recursive=True)))
    engines = [] if is_mocked() else _listening([*inline, *this.parents()], _connected_ports(this))
    if len(engines) > 1:  # One process may drive several stacks.
        engines = _listening(engines, _monitor_ports())
    for engine in engines:
        with suppress(psutil.Error):
            return RunningCli(engine.exe(), engine.cmdline(), Path(engine.cwd()), engine.environ())
    if inline and not is_mocked():
        raise refusal(
            "state-unreadable",
            "This inline program cannot see the Pulumi process that runs it, and so cannot find "
            "its stack. Run it as a local program, from a folder with a Pulumi.yaml.",
        )
    return RunningCli("pulumi", (), Path.cwd(), os.environ)


def _serves_an_inline_program(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return "--exec-kind auto.inline" in " ".join(process.cmdline()).replace("=", " ")
    return False


def _listening(processes: Sequence[psutil.Process], ports: set[int]) -> list[psutil.Process]:
    found = []
    for process in processes:
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp")
            listening = (socket for socket in sockets if socket.status == psutil.CONN_LISTEN)
            if any(socket.laddr.port in ports for socket in listening):
                found.append(process)
    return found


def _connected_ports(process: psutil.Process) -> set[int]:
    return {socket.raddr.port for socket in process.net_connections("tcp") if socket.raddr}


def _monitor_ports() -> set[int]:
    """The resource monitor's port, from a private attribute of gRPC. Empty if that is gone."""
    call = getattr(get_monitor(), "RegisterResource", None)
    call = getattr(call, "_base_callable", call)  # Tracing wraps each call.
    return {int(port) for port in re.findall(rb":([0-9]+)$", getattr(call, "_target", b""))}
