"""Writes all of a project's files or none, and never over one that exists."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from moorings.exits import CouldNotRun

BESIDE = ".moorings-new"
"""The suffix of our version of a file, where the folder has another."""


@dataclass(frozen=True)
class Written:
    added: list[str]
    beside: list[str]
    """The files that were kept, and now have our version beside them."""


def write_new(folder: Path, files: Mapping[str, bytes]) -> Written:
    try:
        lacking = [name for name in files if not _holds(folder / name, files[name])]
        taken = [name for name in lacking if os.path.lexists(folder / name)]
        wanted = {folder / (name + BESIDE * (name in taken)): files[name] for name in lacking}
        _create({file: content for file, content in wanted.items() if not _holds(file, content)})
    except OSError as error:
        where = error.filename or folder
        fix = "Move it away" if isinstance(error, FileExistsError) else "Fix that"
        raise CouldNotRun(
            f"Cannot write {where}: {error.strerror}. {fix}, and run this again. "
            "Nothing was written."
        ) from error
    return Written([name for name in lacking if name not in taken], taken)


def _holds(file: Path, content: bytes) -> bool:
    """Git may have checked a file out with other line endings."""
    return file.is_file() and file.read_bytes().splitlines() == content.splitlines()


def _create(files: Mapping[Path, bytes]) -> None:
    with ExitStack() as undo:
        for file, content in files.items():
            for parent in reversed(file.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            with file.open("xb") as stream:
                undo.callback(file.unlink)
                stream.write(content)
        undo.pop_all()
