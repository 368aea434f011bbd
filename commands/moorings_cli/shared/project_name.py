"""A project's name, for a command that runs no Pulumi CLI to explain a broken project file."""

from moorings.component.project import Project
from moorings.exits import CouldNotRun


def required_name(project: Project) -> str:
    if not project.name:
        raise CouldNotRun(f"{project.file} has no `name`, or is not YAML. Fix it.")
    return project.name
