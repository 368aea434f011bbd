"""What no schema says of the most used types. The rows are in `conventions.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Convention:
    """The file's first lines explain the columns."""

    types: Sequence[str] = ()
    assigned: Sequence[str] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    default_patterns: Mapping[str, str] = field(default_factory=dict)
    kept: Sequence[str] = ()
    optional_blocks: Sequence[str] = ()
    only_when: Mapping[str, Mapping[str, Sequence[Any]]] = field(default_factory=dict)
    superseded: Mapping[str, str] = field(default_factory=dict)
    standalone: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    foreign: Sequence[str] = ()


def convention_of(terraform_type: str) -> Convention:
    return conventions().get(terraform_type) or Convention()


@cache
def conventions() -> Mapping[str, Convention]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    rows = [Convention(**row) for row in tomllib.loads(text)["rows"]]
    return {terraform_type: row for row in rows for terraform_type in row.types}
