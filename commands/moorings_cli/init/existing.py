"""Finds out what kind of project a folder already holds, and which stacks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from moorings.component.project import Project
from moorings.exits import CouldNotRun
from moorings_cli.init.rendering import SANDBOX_STACK
from moorings_cli.shared.project_name import required_name

_Kind = Literal["moorings", "pulumi", "terraform"]
_TERRAFORM_FILES = ("*.tf", "*.tofu", "*.tf.json", "*.tofu.json")


@dataclass(frozen=True)
class ProjectFacts:
    kind: _Kind
    name: str
    stacks: list[str]


def project_in(folder: Path) -> ProjectFacts | None:
    """In the middle of a migration a folder has both kinds, and counts as Pulumi's."""
    try:
        return _pulumi_project(folder) or _terraform_root(folder)
    except OSError as error:
        raise CouldNotRun(f"Cannot read {error.filename}: {error.strerror}.") from error


def _pulumi_project(folder: Path) -> ProjectFacts | None:
    project = Project.around(folder)
    if not project or project.file.parent != folder:
        return None
    main = folder / "__main__.py"
    runs_ours = main.is_file() and b"moorings.program" in main.read_bytes()
    kind: _Kind = "moorings" if runs_ours else "pulumi"
    return ProjectFacts(kind, required_name(project), _stacks_of(project))


def _terraform_root(folder: Path) -> ProjectFacts | None:
    if any(any(folder.glob(pattern)) for pattern in _TERRAFORM_FILES):
        return ProjectFacts("terraform", folder.resolve().name, ["default"])
    return None


def _stacks_of(project: Project) -> list[str]:
    pattern = project.stack_file("*")
    names = (file.stem.removeprefix("Pulumi.") for file in pattern.parent.glob(pattern.name))
    return sorted(set(names) - {SANDBOX_STACK})
