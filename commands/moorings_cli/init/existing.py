"""Finds out what kind of project a folder already holds, and which stacks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from moorings.component.project import Project
from moorings_cli.init.rendering import SANDBOX_STACK

_TERRAFORM_FILES = ("*.tf", "*.tofu", "*.tf.json", "*.tofu.json")


@dataclass(frozen=True)
class Existing:
    kind: Literal["moorings", "pulumi", "terraform"]
    name: str
    stacks: list[str]


def project_in(folder: Path) -> Existing | None:
    """In the middle of a migration a folder has both kinds, and counts as Pulumi's."""
    project = Project.around(folder)
    if project and project.file.parent == folder:
        main = folder / "__main__.py"
        runs_ours = main.is_file() and b"moorings.program" in main.read_bytes()
        return Existing("moorings" if runs_ours else "pulumi", project.name, _stacks_of(project))
    if any(any(folder.glob(pattern)) for pattern in _TERRAFORM_FILES):
        return Existing("terraform", folder.resolve().name, ["default"])
    return None


def _stacks_of(project: Project) -> list[str]:
    pattern = project.stack_file("*")
    names = (file.stem.removeprefix("Pulumi.") for file in pattern.parent.glob(pattern.name))
    return sorted(set(names) - {SANDBOX_STACK})
