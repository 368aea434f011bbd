"""`moorings schema`."""

from pathlib import Path

from moorings.component.project import Project
from moorings.settings_keys import NAMESPACE
from moorings_cli.shared.engine import CwdOption


def schema(cwd: CwdOption = Path()) -> None:
    """Print the JSON Schema of this project's stack files, for an editor."""
    from moorings.program.schema import schema_text

    project = Project.around(cwd)
    print(schema_text((project and project.name) or NAMESPACE), end="")
