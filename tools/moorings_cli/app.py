"""The commands. Each imports what it needs when it runs, to keep start-up short."""

import typer

from moorings_cli import sandbox
from moorings_cli.check.command import check
from moorings_cli.migrate.command import migrate
from moorings_cli.rules import rules
from moorings_cli.status.command import status

app = typer.Typer(
    help="Every change takes effect, and nothing else is touched.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # Its tracebacks show local variables, and so secrets.
)
app.command()(check)
app.command()(migrate)
app.command()(rules)
app.command()(status)
app.add_typer(sandbox.app, name="sandbox")
