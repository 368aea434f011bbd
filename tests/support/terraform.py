"""Terraform builds a system in the sandbox, and Moorings takes it over."""

import json
import re
import shutil

from support import docs
from support.project import PACK, ROOT, STACK, actions

DISTURBING = (
    *("StopInstances", "RebootInstances", "TerminateInstances", "RunInstances", "DetachVolume"),
    *("StartInstanceRefresh", "DeregisterTargets", "DELETE instances", "POST instances"),
    *("PUT securityLists", "POST clusters addons", "DELETE clusters addons"),
)


class Terraform:
    def __init__(self, project, *layers):
        """Applies the configuration. Each layer is a folder, copied over those before it."""
        self.project = project
        self.folder = project.directory / "terraform"
        self.state = project.directory / "before.tfstate"
        for layer in layers:
            shutil.copytree(
                ROOT / "tests/migrate/terraform" / layer, self.folder, dirs_exist_ok=True
            )
        self.run("init")
        self.run("apply", "-auto-approve")
        shutil.copy(self.folder / "terraform.tfstate", self.state)

    def run(self, command, *arguments):
        return self.project.run("tofu", command, *arguments, cwd=self.folder).stdout

    def command(self, answers):
        options = [f"--set={name}={value}" for name, value in answers.items()]
        return *self.shown("2. Migrate"), "--json", "--yes", *options

    def shown(self, heading):
        """The manual's command for this state and stack, less `--all`."""
        [block] = docs.under("docs/migration.md", heading, "sh")
        [words] = docs.commands(block, "moorings")
        own = {"terraform.tfstate": self.state, "live": STACK}
        return [own.get(word, word) for word in words if word != "--all"]

    def migrate(self, answers):
        """Migrates, and checks that it did as the dry run said, changed nothing and hid secrets."""
        project = self.project
        dry_run = project.run(*self.shown("1. Read the plan"), "--json")
        with project.mutations() as calls:
            result = project.run(*self.command(answers))
        assert calls == []
        self.plan = json.loads(result.stdout)["resources"]
        assert self.plan == json.loads(dry_run.stdout)["resources"]
        assert "edit-makes-a-step" not in result.stderr
        assert "CANARY" not in result.output + project.settings_file.read_text()
        assert self.in_the_backend('CANARY|"user_data": "|"userData": "') == []

    def in_the_backend(self, pattern):
        """The checkpoints, past ones included, that hold this in clear text."""
        files = (self.project.sandbox.directory / "backend").rglob("*.json*")
        return [file.name for file in files if re.search(pattern, file.read_text())]

    def imported(self):
        return {
            resource["urn"]: resource["id"]
            for resource in self.project.stored()
            if resource.get("id") and ":providers:" not in resource["type"]
        }

    @property
    def is_released(self):
        return not (self.folder / "released.tf").exists()

    def release_and_update(self):
        """The manual's steps after a migration. Checks that they disturb nothing."""
        project, plan, imported = self.project, self.plan, self.imported()
        assert len(imported) == sum(decision["verdict"] == "adopt" for decision in plan)

        (self.folder / "released.tf").rename(self.folder / "released.tf.off")
        shutil.copy(project.directory / "release-sandbox/removed.tf", self.folder)
        with project.mutations() as calls:
            assert "0 added, 0 changed, 0 destroyed" in self.run("apply", "-auto-approve")
        assert calls == []
        assert not (self.folder / "provisioner-fired").exists()
        staying = {decision["address"] for decision in plan if not decision["released"]}
        assert set(self.run("state", "list").splitlines()) == staying

        with project.mutations() as calls:
            project.up("--policy-pack", PACK)
        assert actions(calls, *DISTURBING) == []
        assert imported.items() <= self.imported().items()
        assert self.in_the_backend('CANARY|"user_data": "') == []
