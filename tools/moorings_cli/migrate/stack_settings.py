"""Writes a migration into a stack's settings file, and keeps the rest of it as it is."""

import copy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import typer
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from moorings.lifecycle.properties import PropertyPath, parse_path, value_at
from moorings_cli.engine import Engine
from moorings_cli.exits import CouldNotRun
from moorings_cli.migrate.holding import hold_boot_settings
from moorings_cli.migrate.system import System

_SECRET = "runners.token"
_STORE_THE_TOKEN = f"Store it with `pulumi config set --path --secret {_SECRET}`."


class SettingsFile:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._yaml = YAML()
        self._yaml.preserve_quotes = True
        self._yaml.width = 1000
        self._yaml.representer.ignore_aliases = lambda *_: True
        self.file = engine.cwd / f"Pulumi.{engine.stack_name}.yaml"
        project = engine.cwd / "Pulumi.yaml"
        if not project.exists():
            raise CouldNotRun(
                f"There is no {project}. Run this in your copy of Moorings, or give --cwd."
            )
        self.project = str(self._load(project).get("name"))

    def still_to_write(self, systems: Sequence[System]) -> list[System]:
        """Those that no earlier run wrote. Raises if the stack has others in their place."""
        config = self._load(self.file).get("config") or {}
        unwritten = [each for each in systems if not self._has(config, each)]
        self._merged(copy.deepcopy(config), unwritten)
        return unwritten

    def ask(self, systems: Sequence[System], given: Mapping[str, str]) -> dict[str, str]:
        questions = {path: text for each in systems for path, text in each.questions.items()}
        config = self._load(self.file).get("config") or {}
        if value_at(config, self._path(_SECRET)):
            questions.pop(_SECRET, None)
        if _SECRET in given:
            raise CouldNotRun(f"A token would show in the shell's history. {_STORE_THE_TOKEN}")
        missing = {path: text for path, text in questions.items() if path not in given}
        if unknown := [path for path in given if path not in questions] if systems else []:
            raise CouldNotRun(
                f"Nothing asks for {', '.join(unknown)}. The questions are: {', '.join(questions)}."
            )
        if missing and not sys.stdin.isatty():
            lines = [
                f"--set {path}=...  {text}" if path != _SECRET else f"{text}. {_STORE_THE_TOKEN}"
                for path, text in missing.items()
            ]
            raise CouldNotRun("\n  ".join(["The state cannot supply these, so give them:", *lines]))
        asked = {
            path: typer.prompt(f"{text} ({path})", hide_input=path == _SECRET, err=True)
            for path, text in missing.items()
        }
        return {**given, **asked}

    def write(self, systems: Sequence[System], answers: Mapping[str, str]) -> None:
        if not systems:
            return
        if _SECRET in answers:
            self._engine.run("config", "set", "--path", "--secret", _SECRET, given=answers[_SECRET])
        document = self._load(self.file)
        config = document["config"] = self._merged(document.get("config") or {}, systems)
        for text, answer in answers.items():
            if text != _SECRET:
                self._answer(config, self._path(text), answer.strip())
        for system in systems:
            hold_boot_settings(system.key, config[self._key(system.key)])
        draft = self.file.with_suffix(".draft")
        with draft.open("wb") as stream:
            self._yaml.dump(document, stream)
        draft.replace(self.file)

    def _answer(self, config: Any, path: PropertyPath, answer: str) -> None:
        holder = value_at(config, path[:-1])
        holder[path[-1]] = {"true": True, "false": False}.get(answer.lower(), answer)

    def _path(self, text: str) -> PropertyPath:
        first, *rest = parse_path(text)
        return (self._key(str(first)), *rest)

    def _key(self, key: str) -> str:
        return key if ":" in key else f"{self.project}:{key}"

    def _has(self, config: Any, system: System) -> bool:
        return bool(
            value_at(config, (self._key(system.key), "adopted", "source")) == system.anchor.id
        )

    def _merged(self, config: Any, systems: Sequence[System]) -> Any:
        for system in systems:
            system.config[system.key].setdefault("adopted", {})["source"] = system.anchor.id
            for key, value in system.config.items():
                config[self._key(key)] = self._joined(key, config.get(self._key(key)), value)
        return config

    def _joined(self, key: str, old: Any, new: Any) -> Any:
        if old is None or old == new:
            return new
        if key == "runners" and list(old) == ["token"]:
            return {**old, **new}
        if key == "network" and old.get("vpcId") == new.get("vpcId"):
            lists = {
                each: list(dict.fromkeys([*old.get(each, []), *new[each]]))
                for each in new
                if each != "vpcId"
            }
            return {**old, **lists}
        raise CouldNotRun(
            f"{self.file} already sets {key}, to something else. "
            "Remove that, or migrate into a new stack."
        )

    def _load(self, file: Path) -> Any:
        try:
            document = (self._yaml.load(file) if file.exists() else None) or {}
        except YAMLError as error:
            raise CouldNotRun(f"{file} is not YAML. Mend it, and run this again.") from error
        if not (isinstance(document, dict) and isinstance(document.get("config") or {}, dict)):
            raise CouldNotRun(f"{file} or its `config` is not a map. Mend it, and run this again.")
        return document
