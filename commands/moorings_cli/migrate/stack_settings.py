"""Writes a migration into a stack's settings file, and keeps the rest of it as it is."""

import copy
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from moorings.exits import CouldNotRun
from moorings.lifecycle.properties import PropertyPath, as_secret, format_path, parse_path, value_at
from moorings.settings.layers import inherited_grants
from moorings.settings_keys import SetTwice, config_key
from moorings_cli.migrate.boot_settings import record_boot_settings
from moorings_cli.migrate.plain.selection import Selection
from moorings_cli.migrate.questions import answers_to, is_secret
from moorings_cli.migrate.recognised import RecognisedSystem
from moorings_cli.shared.engine import Engine


class SettingsFile:
    def __init__(self, engine: Engine, plain: Selection | None = None) -> None:
        self._engine = engine
        self._provider_settings = plain.config if plain else {}
        self._provider_questions = plain.questions if plain else {}
        self._yaml = YAML()
        self._yaml.preserve_quotes = True
        self._yaml.width = 1000
        self._yaml.representer.ignore_aliases = lambda *_: True
        project = engine.project()
        self.project, self.file = project.name, project.stack_file(engine.stack_name)
        if self.file.suffix == ".json":
            raise CouldNotRun(f"A migration writes YAML. Rename {project.file} to Pulumi.yaml.")

    def config(self) -> Any:
        """As the file has it, with secrets encrypted."""
        return self._load(self.file).get("config") or {}

    def values(self) -> dict[str, Any]:
        """As the program gets it, by full key. A secret is in clear, and marked."""
        values = {}
        for key, shown in json.loads(
            self._engine.run("config", "--json", "--show-secrets")
        ).items():
            value = shown.get("objectValue", shown.get("value"))
            values[key] = as_secret(value) if shown.get("secret") else value
        return values

    def still_to_write(self, systems: Sequence[RecognisedSystem]) -> list[RecognisedSystem]:
        """The systems that no earlier run wrote. Raises if their settings keys are taken."""
        config = self.config()
        unwritten = [system for system in systems if not self._has(config, system)]
        self._merged(copy.deepcopy(config), unwritten)
        return unwritten

    def ask(self, systems: Sequence[RecognisedSystem], given: Mapping[str, str]) -> dict[str, str]:
        config = self.config()
        settled = self._provider_questions.keys() & config.keys()
        questions = {
            key: text for key, text in self._provider_questions.items() if key not in settled
        }
        questions |= {
            path: text
            for system in systems
            for path, text in system.questions.items()
            if not (is_secret(path) and value_at(config, self._path(path)))
        }
        # The same command must work again after an interruption.
        new = {key: given[key] for key in given if key in questions or key not in settled}
        return answers_to(questions, new) if questions or systems else {}

    def write(self, systems: Sequence[RecognisedSystem], answers: Mapping[str, str]) -> None:
        for path in filter(is_secret, answers):
            setting, dot, rest = path.partition(".")
            self.set_secret(self._key(setting) + dot + rest, answers[path])
        config = self._merged(self.config(), systems)
        for text, answer in answers.items():
            if not is_secret(text):
                self._answer(config, self._path(text), answer.strip())
        for system in systems:
            record_boot_settings(system, config[self._key(system.key)])
        self.replace(config)

    def add(self, values: Mapping[str, Any]) -> None:
        """Keys that the file has keep their values."""
        config = self.config()
        config.update({key: value for key, value in values.items() if key not in config})
        self.replace(config)

    def set_secret(self, path: str, text: str) -> None:
        # The CLI takes one line ending off its input.
        self._engine.run("config", "set", "--path", "--secret", path, given=f"{text}\n")

    def replace(self, config: Any) -> None:
        document = self._load(self.file)
        if config == (document.get("config") or {}):
            return
        document["config"] = config
        self.file.parent.mkdir(parents=True, exist_ok=True)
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
        try:
            return key if ":" in key else config_key(self._written_keys, self.project, key)
        except SetTwice as error:
            raise CouldNotRun(f"{self.file}: {error}") from error

    @cached_property
    def _written_keys(self) -> set[str]:
        """The file's config keys before this run. Keys added later follow their spelling."""
        return set(self.config())

    def _has(self, config: Any, system: RecognisedSystem) -> bool:
        """Whether the stack has the system. Raises if that is under another fleet name."""
        written = config.get(self._key(system.key))
        fleets = value_at(written, ("fleets",))
        by_name = {None: written, **(fleets if isinstance(fleets, dict) else {})}
        for name, settings in by_name.items():
            if value_at(settings, ("adopted", "source")) != system.anchor.id:
                continue
            if name != system.fleet:
                again = f"--fleet {name}" if name else "--fleet ''"
                raise CouldNotRun(
                    f"{self.file} already has the fleet at {system.anchor.address}, under another "
                    f"name. Migrate one fleet at a time with --module, and give this one {again}."
                )
            return True
        return False

    def _merged(self, config: Any, systems: Sequence[RecognisedSystem]) -> Any:
        for key, value in self._provider_settings.items():
            config[key] = self._joined(key, config.get(key), value)
        for system in systems:
            own = value_at(system.config, system.path)
            own.setdefault("adopted", {})["source"] = system.anchor.id
            for key, value in system.config.items():
                old = config.get(self._key(key))
                config[self._key(key)] = (
                    self._with_fleet(old or {}, system.fleet, copy.deepcopy(own))
                    if key == "runners"
                    else self._joined(key, old, value)
                )
        return config

    def _with_fleet(self, runners: Any, name: str | None, settings: Any) -> Any:
        """Adds a fleet's settings. Only its token may be there already."""
        path = ("fleets", name) if name else ()
        place = runners
        for step in path:
            place = place.setdefault(step, {}) if isinstance(place, dict) else None
        if not isinstance(place, dict) or place.keys() - {"token"}:
            raise CouldNotRun(
                f"{self.file} already sets {format_path(('runners', *path))}, to something else. "
                "Give this fleet a name of its own with --fleet NAME, or migrate into a new stack."
            )
        place.update(settings)
        for *parents, key in inherited_grants(runners, name) if name else ():
            holder = place
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[key] = None
        return runners

    def _joined(self, key: str, old: Any, new: Any) -> Any:
        if old is None or old == new:
            return new
        if key == "network" and old.get("vpcId") == new.get("vpcId"):
            lists = {
                name: list(dict.fromkeys([*old.get(name, []), *new[name]]))
                for name in new
                if name != "vpcId"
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
            raise CouldNotRun(f"{file} is not YAML. Fix it, and run this again.") from error
        if not (isinstance(document, dict) and isinstance(document.get("config") or {}, dict)):
            raise CouldNotRun(f"{file} or its `config` is not a map. Fix it, and run this again.")
        return document
