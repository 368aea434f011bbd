"""Pulumi's names for Terraform's types and fields, since the rules and tables use those.

`names.json` is made from the providers' schemas. A type that it lacks gets regular names.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from moorings.lifecycle.properties import WILDCARD, PropertyPath, camel_case

NAMES_FILE = Path(__file__).with_name("names.json")


@dataclass(frozen=True)
class Names:
    """One resource type's names. A field is given by its dotted Terraform path."""

    token: str
    keys: Mapping[str, str] = field(default_factory=dict)
    """Pulumi's key for each field where that is not its name in camelCase."""
    single: Sequence[str] = ()
    """Lists of at most one member, which Pulumi shows as that member."""
    computed: Sequence[str] = ()
    """Arguments that the provider fills in when they are left out."""
    outputs: Sequence[str] = ()
    """Attributes that cannot be set."""

    def key(self, dotted: str) -> str:
        return self.keys.get(dotted) or _camel_case(dotted.rpartition(".")[2])

    def renamed(
        self, block: Mapping[str, Any], above: str = "", empty_lists: bool = False
    ) -> dict[str, Any]:
        """A block as Pulumi would hold it, less its unset fields. A state needs `empty_lists`."""
        found = {}
        for name, value in block.items():
            dotted = above + name
            if value is None or (value == [] and (not empty_lists or dotted in self.single)):
                continue
            # Blocks come in lists. Any other object is a map, whose keys are the user's.
            if isinstance(value, list):
                value = [
                    self.renamed(member, f"{dotted}.", empty_lists)
                    if isinstance(member, dict)
                    else member
                    for member in value
                ]
                value = value[0] if dotted in self.single else value
            found[self.key(dotted)] = value
        return found

    def path(self, steps: Iterable[str | int]) -> PropertyPath:
        """A Terraform path as Pulumi would write it."""
        path: list[str | int] = []
        dotted, in_block = "", True
        for step in steps:
            if isinstance(step, int):
                path += [] if dotted in self.single else [step]
            elif in_block or dotted in self.single:
                dotted = f"{dotted}.{step}".lstrip(".")
                path.append(self.key(dotted))
            else:
                path.append(step)
            in_block = isinstance(step, int)
        return tuple(path)

    def terraform_steps(self, path: PropertyPath) -> Iterator[str]:
        """The reverse of `path`, with each step as a configuration writes it."""
        dotted, in_block = "", True
        for step in path:
            is_index = isinstance(step, int) or step == WILDCARD
            if is_index:
                yield f"[{step}]"
            elif in_block or dotted in self.single:
                name = self._name(dotted, str(step))
                yield f"[0].{name}" if dotted in self.single else f".{name}"
                dotted = f"{dotted}.{name}".lstrip(".")
            else:
                yield f"[{json.dumps(step, ensure_ascii=False)}]"
            in_block = is_index

    def _name(self, above: str, key: str) -> str:
        irregular = (dotted.rpartition(".") for dotted, given in self.keys.items() if given == key)
        regular = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)
        return next((name for parent, _, name in irregular if parent == above), regular)


@cache
def names_of(terraform_type: str) -> Names:
    if entry := _entries().get(terraform_type.encode(errors="replace")):
        return Names(**json.loads(entry))
    package, _, rest = terraform_type.replace(":", "_").partition("_")
    # Pulumi's package for this one provider repeats its name, as in RandomPassword.
    noun = camel_case(terraform_type if package == "random" else rest or package)
    return Names(f"{package}:index/{noun}:{noun[:1].upper()}{noun[1:]}")


@cache
def _entries() -> Mapping[bytes, bytes]:
    """Each type has a line. A plan uses few of them, so they are left unparsed."""
    lines = (line.partition(b":") for line in NAMES_FILE.read_bytes().splitlines())
    return {name.strip(b'"'): entry.rstrip(b",") for name, _, entry in lines}


_camel_case = cache(camel_case)
