"""`moorings schema`."""

from pathlib import Path

from moorings.component.project import Project
from moorings.settings_keys import NAMESPACE
from moorings_cli.shared.engine import CwdOption
from moorings_cli.shared.project_name import required_name


def schema(cwd: CwdOption = Path()) -> None:
    """Print the JSON Schema of this project's stack files, for an editor."""
    from moorings.program.schema import schema_text

    project = Project.around(cwd)
    print(schema_text(required_name(project) if project else NAMESPACE), end="")
