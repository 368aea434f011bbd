"""Stacks in a temporary backend, which can read the real cloud and leave nothing behind."""

import json
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from moorings.lifecycle.properties import PropertyPath, format_path, revealed, value_at
from moorings_cli.migrate.plain.package import FOLDER
from moorings_cli.migrate.pulumi_state import edited_state, has_stack
from moorings_cli.migrate.stack_settings import SettingsFile
from moorings_cli.shared.engine import Engine

_NAME_THE_REAL_BACKEND = ("backend", "secretsProvider", "stackConfigDir")


@contextmanager
def empty_stack(real: Engine) -> Iterator[Engine]:
    """A stack with the same URNs as the real one, and no program."""
    with _engine(real) as engine:
        project = {"name": real.project().name, "runtime": "python"}
        (engine.cwd / "Pulumi.yaml").write_text(yaml.safe_dump(project), encoding="utf-8")
        engine.run("stack", "init", "--no-select")
        yield engine


@contextmanager
def copy_of(real: Engine) -> Iterator[Engine]:
    """A copy of the project, with the real stack's settings and state."""
    with _engine(real) as engine:
        _copy_project(real, engine.cwd)
        config = SettingsFile(real).config()
        secret_paths = list(_secret_paths(config))
        for *parents, key in secret_paths:
            value_at(config, tuple(parents))[key] = ""
        SettingsFile(engine).replace(config)
        engine.run("stack", "init", "--no-select")
        if has_stack(real):
            _copy_secrets(real, engine, secret_paths)
            exported = json.loads(real.run("stack", "export", "--show-secrets"))
            with edited_state(engine) as resources:
                resources += exported["deployment"].get("resources") or []
        yield engine


@contextmanager
def _engine(real: Engine) -> Iterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="moorings-") as folder:
        project, backend = Path(folder, "project"), Path(folder, "backend")
        project.mkdir()
        backend.mkdir()
        variables = {
            "PULUMI_BACKEND_URL": backend.as_uri(),
            # Nobody keeps it, so what a killed run leaves on the disk stays encrypted.
            "PULUMI_CONFIG_PASSPHRASE": secrets.token_hex(),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        yield Engine(project, real.stack_name, environment={**real.environment, **variables})


def _copy_project(real: Engine, copy: Path) -> None:
    """Copies what a migration writes to, and links to the rest."""
    project_file = real.project().file.resolve()
    for entry in project_file.parent.iterdir():
        if entry.name == FOLDER:
            shutil.copytree(entry, copy / entry.name)
        elif entry.name == "__main__.py":
            shutil.copy(entry, copy)
        elif not entry.name.startswith("Pulumi."):
            (copy / entry.name).symlink_to(entry)
    project = yaml.safe_load(project_file.read_bytes())
    if environment := value_at(project, ("runtime", "options", "virtualenv")):
        project["runtime"]["options"]["virtualenv"] = str(project_file.parent / environment)
    kept = {key: value for key, value in project.items() if key not in _NAME_THE_REAL_BACKEND}
    (copy / "Pulumi.yaml").write_text(yaml.safe_dump(kept), encoding="utf-8")


def _secret_paths(value: Any, above: PropertyPath = ()) -> Iterator[PropertyPath]:
    if isinstance(value, dict) and value.keys() == {"secure"}:
        yield above
    elif isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _secret_paths(member, (*above, step))


def _copy_secrets(real: Engine, copy: Engine, paths: list[PropertyPath]) -> None:
    config = SettingsFile(real).values() if paths else {}
    for key, *rest in paths:
        # The CLI spells out the project's namespace, which a file may leave out.
        full_key = str(key) if ":" in str(key) else f"{real.project().name}:{key}"
        secret = value_at(revealed(config[full_key]), tuple(rest))
        SettingsFile(copy).set_secret(f"{full_key}{format_path(('_', *rest))[1:]}", secret)
