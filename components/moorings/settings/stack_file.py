"""Tells which values inside a secret setting are the secrets.

The engine decrypts them, and says only that the object holds one somewhere. The stack's file says
where.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pulumi
import yaml

from moorings.component.running_cli import running_cli
from moorings.lifecycle.properties import PropertyPath


class _TextLoader(yaml.SafeLoader):
    """Leaves a key such as `no` or `010` as it is written."""


_TextLoader.yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}


def stored_in_clear(key: str) -> set[PropertyPath]:
    """The paths under a setting whose values the file holds unencrypted."""
    config = _read(_stack_file()).get("config") or {}
    written = config.get(f"{pulumi.get_project()}:{key}", config.get(key))
    return set(leaves(written, skip_encrypted=True))


def leaves(value: Any, skip_encrypted: bool = False) -> Iterator[PropertyPath]:
    if not isinstance(value, Mapping | list):
        yield ()
    elif not (skip_encrypted and isinstance(value, Mapping) and list(value) == ["secure"]):
        for step, each in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from ((step, *rest) for rest in leaves(each, skip_encrypted))


def _stack_file() -> Path | None:
    cli = running_cli()
    if named := cli.option("--config-file"):
        return cli.cwd / named
    for folder in (cli.cwd, *cli.cwd.parents):
        for suffix in (".json", ".yaml", ".yml"):
            if (project := folder / f"Pulumi{suffix}").is_file():
                stacks = folder / _read(project).get("stackConfigDir", "")
                return Path(stacks, f"Pulumi.{pulumi.get_stack()}{suffix}")
    return None


def _read(file: Path | None) -> dict[str, Any]:
    return (yaml.load(file.read_bytes(), _TextLoader) or {}) if file and file.is_file() else {}
