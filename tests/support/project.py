"""A Pulumi project in a temporary folder, driven through the real engine in its own sandbox."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import psutil
import yaml
from botocore.config import Config

from moorings_sandbox.sandbox import Sandbox

ROOT = Path(__file__).parents[2]
PACK = ROOT / "policies"
STACK = "sandbox"
_PATIENCE = 600
_NEW_IN_EACH_SAVE = re.compile(r'"(time|ciphertext)": ?"[^"]*"')
SANDBOX_SETTINGS = yaml.safe_load((ROOT / "Pulumi.sandbox.yaml").read_text())
# Readers are invited to edit these two, and may run the tests afterwards.
SANDBOX_SETTINGS["config"]["moorings:gitlab"]["version"] = "18.11.7"
SANDBOX_SETTINGS["config"]["moorings:runners"]["version"] = "18.11.2"


class Project:
    namespace = "moorings"

    def __init__(self, directory, stack=STACK):
        """Commands go to the selected stack. `stack` only says whose settings to edit."""
        self.directory, self.stack = directory, stack
        self.sandbox = Sandbox(directory / ".sandbox")

    @classmethod
    def create(cls, directory, program, settings):
        directory.mkdir(parents=True, exist_ok=True)
        (directory / ".venv").symlink_to(sys.prefix)
        shutil.copy(ROOT / "Pulumi.yaml", directory)
        project = cls(directory)
        project.write_program(program)
        project.settings_file.write_text(yaml.safe_dump(settings))
        project.pulumi("stack", "select", "--create", STACK)
        return project

    @classmethod
    def of_systems(cls, directory, *systems):
        """The repository's own program, with only some systems of the sandbox stack."""
        wanted = {f"moorings:{key}" for key in (*systems, "tags")}
        config = {
            key: value
            for key, value in SANDBOX_SETTINGS["config"].items()
            if key in wanted or not key.startswith("moorings:")
        }
        if "runners" in systems and "gitlab" not in systems:
            config["moorings:runners"] = config["moorings:runners"] | {
                "gitlabUrl": "https://git.test"
            }
        program = (ROOT / "__main__.py").read_text()
        return cls.create(directory, program, {**SANDBOX_SETTINGS, "config": config})

    def copy_to(self, directory):
        """A twin with the same cloud and state. This project's sandbox must be stopped."""
        shutil.copytree(self.directory, directory, symlinks=True)
        twin = type(self)(directory)
        twin.pulumi("stack", "select", STACK)
        return twin

    @property
    def settings_file(self):
        return self.directory / f"Pulumi.{self.stack}.yaml"

    def write_program(self, program):
        (self.directory / "__main__.py").write_text(textwrap.dedent(program))

    def set(self, changes):
        """Edit settings by dotted path, such as {"gitlab.version": "18.11.11"}. None removes."""
        settings = yaml.safe_load(self.settings_file.read_text())
        for path, value in changes.items():
            first, *rest = path.split(".")
            *parents, last = [first if ":" in first else f"{self.namespace}:{first}", *rest]
            holder = settings.setdefault("config", {})
            for key in parents:
                holder = holder.setdefault(key, {})
            if value is None:
                holder.pop(last, None)
            else:
                holder[last] = value
        self.settings_file.write_text(yaml.safe_dump(settings))

    @contextmanager
    def edited(self, changes):
        before = self.settings_file.read_bytes()
        if changes:
            self.set(changes)
        try:
            yield
        finally:
            self.settings_file.write_bytes(before)

    def run(self, *command, check=True, cwd=None, **options):
        result = subprocess.run(
            [str(part) for part in command],
            cwd=cwd or self.directory,
            env=self.sandbox.start(),
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
            **({"stdin": subprocess.DEVNULL} if "input" not in options else {}),
            **options,
        )
        result.output = result.stdout + result.stderr
        assert not check or result.returncode == 0, _diagnosis(result.output)
        return result

    def kill_at(self, action, *command, after=None):
        """Run a command, and kill it and its plugins once the cloud has acted on this call.

        With `after`, it is the first such call that follows that one.
        """
        environment = self.sandbox.start()
        if after is None:
            self.sandbox.control("hang", {"action": action})
        before = len(self.sandbox.calls())
        process = psutil.Popen(
            [str(part) for part in command],
            cwd=self.directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        deadline = time.monotonic() + _PATIENCE

        def wait_for(awaited, start):
            while not actions(self.sandbox.calls()[start:], awaited):
                assert process.poll() is None, f"it ended without calling {awaited}"
                assert time.monotonic() < deadline, f"it never called {awaited}"
                time.sleep(0.25)

        try:
            if after:
                wait_for(after, before)
                before = len(self.sandbox.calls())
                self.sandbox.control("hang", {"action": action})
            wait_for(action, before)
        finally:
            kill_with_descendants(process)

    def pulumi(self, *arguments, check=True):
        return self.run("pulumi", "--non-interactive", *arguments, check=check)

    def moorings(self, *arguments, check=True, **options):
        return self.run("moorings", *arguments, check=check, **options)

    def up(self, *arguments, check=True):
        return self.pulumi("up", "--yes", "--skip-preview", *arguments, check=check)

    def planned(self, *arguments):
        """What a refreshed preview would do, as {"TypeName name": operation}."""
        steps = json.loads(self.pulumi("preview", "--json", *arguments).stdout).get("steps", [])
        plan = {}
        for step in steps:
            if step["op"] not in ("same", "refresh"):
                *_, kind, name = step["urn"].split("::")
                operation = "replace" if "replace" in step["op"] else step["op"]
                plan[f"{kind.rpartition(':')[2]} {name}"] = operation
        return plan

    def outputs(self):
        return json.loads(self.pulumi("stack", "output", "--json").stdout)

    def stored(self):
        return json.loads(self.pulumi("stack", "export").stdout)["deployment"]["resources"]

    def aws(self, service, region=None):
        environment = self.sandbox.start()
        return boto3.client(
            service,
            endpoint_url=environment["AWS_ENDPOINT_URL"],
            region_name=region or environment["AWS_REGION"],
            aws_access_key_id="sandbox",
            aws_secret_access_key="sandbox",
            config=Config(proxies={}),
        )

    @contextmanager
    def mutations(self):
        """Yields a list that holds, once the block ends, the mutating calls made in it."""
        calls, before = [], len(self.sandbox.calls())
        yield calls
        calls += [call for call in self.sandbox.calls()[before:] if call.mutating]

    def refusal(self, *command):
        """Run a command that must fail cleanly and touch nothing, and return what it said.

        An update that changed the state runs again, since a guard may rely on what it changed.
        """
        command = command or ("up", "--yes", "--skip-preview")
        before = self._checkpoints()
        for _ in range(2 if command[0] == "up" else 1):
            with self.mutations() as calls:
                result = self.pulumi(*command, check=False)
            assert result.returncode != 0, "it was not refused"
            assert "Traceback" not in result.output, _diagnosis(result.output)
            assert calls == []
            if self._checkpoints() == before:
                break
        return _diagnosis(result.output)

    def _checkpoints(self):
        """Every stack's state, read with no engine, less what each save writes anew."""
        files = list((self.sandbox.directory / "backend/.pulumi/stacks").rglob("*.json"))
        assert files, "the backend keeps its stacks somewhere else"
        return {file: _NEW_IN_EACH_SAVE.sub("", file.read_text()) for file in files}

    def refuses(self, edit, *messages, options=()):
        """Both the preview and the update refuse this edit, in these words."""
        with self.edited(edit):
            for command in (["preview"], ["up", "--yes", "--skip-preview"]):
                said = self.refusal(*command, "--refresh=false", *options)
                for message in messages:
                    assert message in said

    def recover(self, refusal):
        """Run the commands that a refusal printed, as a user would paste them."""
        lines = [line.strip() for line in refusal.splitlines()]
        commands = [shlex.split(line) for line in lines if line.startswith("pulumi ")]
        assert commands, refusal
        for command in commands:
            self.run(*command)


def kill_with_descendants(process):
    """Each is frozen before its children are listed, so that none starts another unseen."""
    everything = [process]
    for member in everything:
        with suppress(psutil.NoSuchProcess):
            member.suspend()
            everything += member.children()
    for member in everything:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    # Until the engine is reaped, its lock on the stack seems to have an owner.
    assert psutil.wait_procs(everything, timeout=30)[1] == []


def _diagnosis(output):
    """The engine's output without its progress lines and the stack's outputs."""
    said = re.search(r"^(Diagnostics|Policies):.*", output, re.M | re.S)
    return re.sub(r"\nOutputs:.*?\n\n", "\n", said[0] if said else output, flags=re.S)[-6000:]


def actions(calls, *of_interest):
    return [call.action for call in calls if call.action in of_interest]
