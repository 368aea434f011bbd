"""A Terraform root in the sandbox, and the project from `moorings init` that it moves to."""

import json
import re
import shutil
import subprocess
import sys

import psutil

from support import docs
from support.inventory import inventory
from support.own_project import OwnProject
from support.project import kill_with_descendants

STACK = "moved"
_ADDS = re.compile("Add|AttachRolePolicy|Authorize|Create|PutMetricAlarm|PutRolePolicy|Tag")
_SETS_UP_GROUPS = {
    *("ModifyInstanceAttribute", "ModifyNetworkInterfaceAttribute", "SetSecurityGroups"),
    "RevokeSecurityGroupEgress",
}


class WholeRoot:
    def __init__(self, directory, folders):
        self.project = OwnProject.initialised(directory)
        self.folder = directory.with_name("terraform")
        self.state = directory.with_name("pulled.tfstate")
        for folder in folders:
            shutil.copytree(folder, self.folder, dirs_exist_ok=True)

    def tofu(self, *arguments):
        return self.project.run("tofu", *arguments, cwd=self.folder).stdout

    def pulumi(self, *arguments):
        return self.project.pulumi(*arguments, "--stack", STACK)

    def apply(self):
        self.tofu("init")
        self.tofu("apply", "-auto-approve")
        self.state.write_text(self.tofu("state", "pull"))

    def add_to_state(self, kind, name, attributes):
        content = json.loads(self.state.read_text())
        provider = content["resources"][0]["provider"]
        block = {"mode": "managed", "type": kind, "name": name, "provider": provider}
        content["resources"].append(block | {"instances": [{"attributes": attributes}]})
        self.state.write_text(json.dumps(content))

    def terraform_outputs(self):
        outputs = json.loads(self.state.read_text())["outputs"]
        return {name: output["value"] for name, output in outputs.items()}

    def command(self):
        """As the manual gives it."""
        [block] = docs.under("docs/migration.md", "2. Migrate", "sh")
        [words] = docs.commands(block, "moorings")
        own = {"terraform.tfstate": str(self.state), "live": STACK}
        return [*(own.get(word, word) for word in words), "--yes"]

    def migrate(self, *options, check=True):
        with self.project.mutations() as calls:
            result = self.project.run(*self.command(), *options, check=check)
        assert calls == []
        assert check or result.returncode
        assert "CANARY" not in result.output
        assert "Traceback" not in result.output
        return result

    def kill_once_it_says(self, text):
        process = psutil.Popen(
            self.command(),
            cwd=self.project.directory,
            env=self.project.sandbox.start(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            assert any(text in line for line in process.stderr)
        finally:
            kill_with_descendants(process)

    def update(self):
        """The mutating calls of the first `pulumi up`, after which the gate sees an empty plan."""
        with self.project.mutations() as calls:
            self.pulumi("up", "--yes", "--skip-preview")
        report = json.loads(self.project.moorings("check", "-s", STACK, "--format=json").stdout)
        assert report["steps"] == []
        return calls

    def assert_update_only_adds(self):
        """What the cloud already had may gain tags and security groups, and nothing else."""
        before, tags = inventory(self.project), self.tags()
        made = {call.action for call in self.update()}
        assert {action for action in made if not _ADDS.match(action)} <= _SETS_UP_GROUPS
        after = inventory(self.project)
        assert _less_additions(before) == _less_additions({name: after[name] for name in before})
        assert tags <= self.tags()

    def release(self):
        """Replaces the configuration with removed.tf, after which Terraform's state is empty."""
        providers = {
            found[0]
            for file in self.folder.glob("*.tf")
            for found in re.finditer(
                r"(?ms)^(terraform|provider \"aws\") \{.*?^\}", file.read_text()
            )
        }
        for file in self.folder.glob("*.tf"):
            file.unlink()
        (self.folder / "providers.tf").write_text("\n".join(providers))
        shutil.copy(self.project.directory / f"release-{STACK}/removed.tf", self.folder)
        with self.project.mutations() as calls:
            self.tofu("apply", "-auto-approve")
        assert calls == []
        left = json.loads(self.tofu("state", "pull"))
        assert (left["resources"], left["outputs"]) == ([], {})

    def assert_terraform_plans_nothing(self):
        self.tofu("plan", "-detailed-exitcode")

    def assert_passes_ruff(self):
        for command in (["check"], ["format", "--diff"]):
            self.project.run(
                sys.executable, "-m", "ruff", *command, "--no-cache", "__main__.py", "migrated"
            )

    def tags(self):
        tags = self.project.aws("ec2").describe_tags()["Tags"]
        return {(tag["ResourceId"], tag["Key"], tag["Value"]) for tag in tags}

    def files(self):
        """The project's files and the backend's, less what any command of Pulumi's may write."""
        directory = self.project.directory
        found = [*directory.glob("[!.]*"), *directory.glob("[!.]*/**/*")]
        found += (self.project.sandbox.directory / "backend").rglob("*")
        return {file: file.read_bytes() for file in found if file.is_file()}

    def files_holding(self, text):
        logs = (self.project.sandbox.directory / "home/.pulumi").rglob("*.log")
        contents = self.files() | {log: log.read_bytes() for log in logs}
        return [file.name for file, content in contents.items() if text.encode() in content]


def _less_additions(value):
    if isinstance(value, dict):
        added = ("Tags", "TagSet", "Groups", "SecurityGroups")
        return {key: _less_additions(inner) for key, inner in value.items() if key not in added}
    return list(map(_less_additions, value)) if isinstance(value, list) else value
