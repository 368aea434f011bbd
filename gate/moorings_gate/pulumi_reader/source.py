"""The program's source: its language, and the line that declares each resource."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml

from moorings.component.project import Project
from moorings_gate.files import PROGRAM_MEGABYTES, TooLarge, read_at_most
from moorings_gate.model.plan import Plan, PlannedChange

_INSTALLED = {"site-packages", "node_modules"}
_SETTING = re.compile(r"`(?P<name>[a-z][A-Za-z0-9]*)(?:: (?P<value>[^`]+))?`")


class Source:
    def __init__(self, folder: Path) -> None:
        project = Project.around(folder)
        self._file = project.file if project else folder / "Pulumi.yaml"
        self._project = _parsed(self._file)
        runtime = _member(self._project, "runtime")
        self._language = getattr(_member(runtime, "name") or runtime, "value", None)

    def spelled(self, message: str, urn: str = "") -> str:
        """Respell a message's `camelCase` and `camelCase: value` for a Python program."""
        return _SETTING.sub(_in_python, message) if self._language == "python" else message

    def position(self, plan: Plan, urn: str) -> tuple[str, int]:
        """A resource's file and line. The path is relative to the working directory."""
        file, line = next(self._positions(plan, plan.by_urn.get(urn)), (self._file, 1))
        return Path(os.path.relpath(file)).as_posix(), max(line, 1)

    def _positions(self, plan: Plan, change: PlannedChange | None) -> Iterator[tuple[Path, int]]:
        """The resource's positions, then its ancestors': a component's child may have none."""
        while change:
            if self._language == "yaml":
                # The engine's positions lie in the YAML host's own source.
                if found := self._yaml_resources.get(change.name):
                    yield found
            else:
                for frame in (change.state, *change.state.get("stackTrace", [])):
                    yield from self._in_the_program(frame.get("sourcePosition", ""))
            change = plan.by_urn.get(change.state.get("parent", ""))

    def _in_the_program(self, position: str) -> Iterator[tuple[Path, int]]:
        url = urlsplit(position)
        if not (text := unquote(url.path)):
            return
        file = self._file.parent / text.lstrip("/") if url.scheme == "project" else Path(text)
        inside = (os.path.relpath(file, root) for root in (self._file.parent, Path.cwd()))
        is_ours = any(not relative.startswith("..") for relative in inside)
        if is_ours and _INSTALLED.isdisjoint(file.parts):
            yield file, int(url.fragment.partition(",")[0] or 1)

    @cached_property
    def _yaml_resources(self) -> dict[str, tuple[Path, int]]:
        folder = getattr(_member(self._project, "main"), "value", "")
        main = self._file.parent / folder / "Main.yaml"
        found = {}
        for file, document in ((self._file, self._project), (main, _parsed(main))):
            for key, resource in _pairs(_member(document, "resources")):
                name = _member(resource, "name") or key
                found[name.value] = (file, key.start_mark.line + 1)
        return found


def _in_python(setting: re.Match[str]) -> str:
    name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", setting["name"])
    value = {"true": "True", "false": "False"}.get(setting["value"], setting["value"])
    return f"`{name}={value}`" if value else f"`{name}`"


def _parsed(file: Path) -> Any:
    """None for a file that cannot be read. Findings then point at its first line."""
    try:
        return yaml.compose(read_at_most(file, PROGRAM_MEGABYTES))
    except (OSError, TooLarge, RecursionError, yaml.YAMLError):
        return None


def _pairs(node: Any) -> list[tuple[Any, Any]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


def _member(node: Any, name: str) -> Any:
    return next((value for key, value in _pairs(node) if key.value == name), None)
