"""`moorings init`: which files a folder gets, and what to do next."""

import os
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated

import typer

from moorings.exits import CouldNotRun
from moorings_cli.init import rendering
from moorings_cli.init.existing import ProjectFacts, project_in
from moorings_cli.init.pinning import Pin, pin_of, sandbox_requirements
from moorings_cli.init.pipelines import pipeline_files
from moorings_cli.init.writing import BESIDE, Written, write_new
from moorings_cli.shared.printing import say

_GATE_CONFIG = "moorings-waivers.json"
_PROJECT_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,99}")
# A project's settings would share the namespace of that provider's, or of the engine's.
_TAKEN_NAMES = ("aws", "oci", "pulumi")


class Ci(StrEnum):
    GITLAB = "gitlab"
    GITHUB = "github"


def init(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", file_okay=False, help="A new folder, or the top of a repository."
        ),
    ],
    ci: Annotated[Ci, typer.Option(case_sensitive=False, help="What runs the pipeline.")],
    name: Annotated[
        str | None, typer.Option(help="A new project's name.", show_default="the folder's")
    ] = None,
    stacks: Annotated[
        list[str] | None,
        typer.Option(
            "--stack",
            metavar="NAME",
            help="An existing project's stack or workspace, for the pipeline. May be repeated.",
            show_default="each that has a settings file",
        ),
    ] = None,
) -> None:
    """Start a project, or add the gate and its pipeline to a Pulumi or Terraform project."""
    existing = project_in(folder)
    if existing and name:
        raise CouldNotRun(f"{folder} already holds a project, with its name. Leave out --name.")
    project = existing or _new_project(folder, name, stacks or [])
    pin = pin_of(distribution("moorings"))
    pipeline = pipeline_files(ci.value, project.kind, _pipeline_stacks(project, stacks or []))
    texts = {} if existing else _program(project.name, next(iter(pipeline)))
    texts |= _tooling(project, pin) | pipeline
    if not os.path.lexists(folder / _GATE_CONFIG):
        texts[_GATE_CONFIG] = "{}\n"
    written = write_new(folder, {path: text.encode() for path, text in texts.items()} | pin.files)
    say("\n".join(_report(folder, written)))
    if written.added:
        guide = next(iter(pipeline)) if existing else "README.md"
        say("\n".join(_next_steps(folder, pin, guide + BESIDE * (guide in written.beside))))


def _new_project(folder: Path, name: str | None, stacks: Sequence[str]) -> ProjectFacts:
    if stacks:
        raise CouldNotRun(
            f"{folder} holds no Pulumi or Terraform project, and a new one starts with dev and "
            "prod. Leave out --stack, or name the folder that has Pulumi.yaml or the .tf files."
        )
    if os.path.lexists(folder / "__main__.py"):
        raise CouldNotRun(
            f"{folder} has a __main__.py, which Pulumi would run in place of the new program. "
            "Name another folder."
        )
    name = folder.resolve().name if name is None else name
    if not _PROJECT_NAME.fullmatch(name) or name.lower() in _TAKEN_NAMES:
        raise CouldNotRun(
            f"{name!r} cannot name a project. Give --name, with a letter and then up to 99 "
            f"letters, digits, `_`, `.` or `-`, and none of {', '.join(_TAKEN_NAMES)}."
        )
    return ProjectFacts("moorings", name, list(rendering.STACKS))


def _pipeline_stacks(project: ProjectFacts, given: Sequence[str]) -> list[str]:
    stacks = list(dict.fromkeys(given or project.stacks))
    if not stacks:
        raise CouldNotRun(
            "This project has no Pulumi.STACK.yaml, so its pipeline would have no stack to check. "
            "Name each with --stack."
        )
    return stacks


def _program(project: str, pipeline: str) -> dict[str, str]:
    """What becomes the team's own, and so is written only once."""
    return {
        "README.md": rendering.readme(project, pipeline),
        **rendering.program_files(project),
        ".gitignore": rendering.template("gitignore.in"),
    }


def _tooling(project: ProjectFacts, pin: Pin) -> dict[str, str]:
    """What follows the version of Moorings, and so is offered again on a later run."""
    if project.kind != "moorings":
        return {"requirements-moorings.txt": pin.gate_requirements()}
    from moorings.program.schema import schema_text

    return {
        "requirements.txt": pin.requirements(),
        "requirements-sandbox.txt": sandbox_requirements(),
        "moorings.schema.json": schema_text(project.name),
        "renovate.json": rendering.template("renovate.json.in"),
    }


def _report(folder: Path, written: Written) -> Iterator[str]:
    if written.added:
        yield f"Added to {folder}:"
        yield from (f"  {name}" for name in written.added)
    if written.beside:
        yield "Kept these files of yours. Merge in what is beside each, and then delete that:"
        yield from (f"  {name}, beside {name}{BESIDE}" for name in written.beside)
    if not written.added and not written.beside:
        yield f"{folder} has every file already."


def _next_steps(folder: Path, pin: Pin, guide: str) -> Iterator[str]:
    yield ""
    for wheel in pin.files:
        yield f"This Moorings did not come from a git URL, so commit {wheel} for CI to install."
    if "@ git+file:" in pin.line:
        yield "Moorings came from a repository on this machine. Give CI a URL that it can reach."
    tops = (top for top in (folder.resolve(), *folder.resolve().parents) if (top / ".git").exists())
    if (top := next(tops, None)) and top != folder.resolve():
        yield f"CI reads a pipeline only at a repository's top, and {folder} is inside {top}."
    yield f"Next, follow {folder / guide} from its first line."
