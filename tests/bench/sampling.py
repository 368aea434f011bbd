"""Watches a command in the sandbox from outside: its processes' CPU time, and the cloud's calls."""

import json
import os
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import psutil

OWNERS = ("Engine", "Program", "Providers", "Adapter", "Emulator")

_INTERVAL = 0.05
# The rest, such as the language host and `pulumi stack export`, counts as the engine.
_OWNER_BY_COMMAND = {
    "terraform-provider-": "Providers",
    "moorings_sandbox.adapter": "Adapter",
    "moorings_sandbox.server": "Emulator",
    "pulumi-language-python-exec": "Program",
}


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu: Counter
    """CPU seconds so far, by owner. An owner that has not started is absent."""
    actions: list
    """The cloud's calls since the sample before."""


def sampled(project, *command):
    """Run a command, which must succeed. The first sample is its start, and the last its end."""
    environment, folder = project.sandbox.start(), project.sandbox.directory
    emulator = psutil.Process(json.loads((folder / "emulator.json").read_text())["pid"])
    usage = {}

    def sample(*processes):
        for process in (emulator, *processes):
            with suppress(psutil.Error):
                if words := process.cmdline():
                    usage[process.pid] = _owner(" ".join(words)), sum(process.cpu_times()[:2])
        cpu = Counter()
        for owner, seconds in usage.values():
            cpu[owner] += seconds
        return Sample(time.perf_counter(), cpu, [json.loads(line)["action"] for line in calls])

    with (folder / "calls.jsonl").open() as calls, (folder / "output.log").open("w+") as output:
        calls.seek(0, os.SEEK_END)
        samples = [sample()]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        with psutil.Popen(command, cwd=project.directory, env=environment, **streams) as running:
            while running.poll() is None:
                samples.append(sample(running, *running.children(recursive=True)))
                time.sleep(_INTERVAL)
        output.seek(0)
        assert running.returncode == 0, output.read()
        return [*samples, sample()]


def _owner(command):
    return next((owner for part, owner in _OWNER_BY_COMMAND.items() if part in command), "Engine")
