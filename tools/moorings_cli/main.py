"""The entry point, which is installed even where the `cli` extra is not."""

import sys

from moorings_cli.exits import COULD_NOT_RUN, CouldNotRun


def main() -> None:
    try:
        _run()
    except CouldNotRun as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)


def _run() -> None:
    try:
        from moorings_cli.app import app
    except ModuleNotFoundError as error:
        raise CouldNotRun(f"{error}. Install Moorings with its `cli` extra.") from error
    app()
