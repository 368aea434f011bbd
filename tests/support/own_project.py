"""A team's own project, as `moorings init` writes it, which borrows this virtual environment."""

import sys

import yaml

from moorings_cli.init.command import Ci, init
from support.project import STACK, Project

SYSTEMS = ("network", "gitlab", "runners", "oke")


class OwnProject(Project):
    @property
    def namespace(self):
        return yaml.safe_load((self.directory / "Pulumi.yaml").read_text())["name"]

    @classmethod
    def initialised(cls, directory, *systems, ci="gitlab", name="infra", stack=STACK):
        """`stack` is selected, and has the sandbox's settings for these systems alone."""
        init(directory, Ci(ci), name)
        (directory / ".venv").symlink_to(sys.prefix)
        project = cls(directory, stack)
        project.settings_file.write_text((directory / f"Pulumi.{STACK}.yaml").read_text())
        project.set({system: None for system in SYSTEMS if system not in systems})
        if "runners" in systems and "gitlab" not in systems:
            project.set({"runners.gitlabUrl": "https://git.test"})
        project.pulumi("stack", "select", "--create", stack)
        return project
