"""The commands. Only the one that runs is imported, to keep start-up short."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

_COMMANDS = {
    "approve": "approve:approve",
    "check": "check:check",
    "comment": "comment.command:comment",
    "init": "init.command:init",
    "migrate": "migrate.command:migrate",
    "rules": "rules.command:rules",
    "schema": "schema:schema",
    "snapshots": "snapshots.command:snapshots",
    "status": "status.command:status",
    "teardown": "teardown.command:teardown",
    "upgrade": "upgrade.command:upgrade",
    "sandbox": "sandbox:app",
}
"""Each command's module, and its function or its group of subcommands."""


class _OnDemand(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module, _, attribute = _COMMANDS[name].partition(":")
        found, holder = getattr(import_module(f"moorings_cli.{module}"), attribute), typer.Typer()
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=name)
        else:
            holder.command(name)(found)
        return typer.main.get_group(holder).commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


class _Group(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = cast(Any, _OnDemand())


app = typer.Typer(
    cls=_Group,
    help="Every change takes effect, and nothing else is touched.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # Its tracebacks show local variables, and so secrets.
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"moorings {version('moorings')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass
