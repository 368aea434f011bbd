"""Names for the generated files, variables, resources and config keys, from Terraform's."""

import builtins
import keyword
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from moorings_cli.migrate.terraform_state import TerraformResource

_SAY_NOTHING = ("this", "main", "default", "self")
# What a generated file imports or defines, beside its resources.
RESERVED = frozenset(
    {
        *("aws", "oci", "pulumi", "json", "base64", "config", "providers", "outputs", "files"),
        *("child_named", "components", "l", *keyword.kwlist, *dir(builtins)),
    }
)


class Namespace:
    """Hands out each name once. A later request for it gets a number."""

    def __init__(self, taken: Iterable[str] = (), separator: str = "_") -> None:
        self._taken = set(taken)
        self._separator = separator
        self._last_number: Counter[str] = Counter()

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._last_number[wanted] += 1
            name = f"{wanted}{self._separator}{self._last_number[wanted] + 1}"
        self._taken.add(name)
        return name


def words(*parts: object) -> list[str]:
    """In lower case, split at punctuation and at camelCase's capitals."""
    text = re.sub(
        r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", " ".join(map(str, parts))
    )
    return re.findall(r"[a-z0-9]+", text.lower())


def identifier(parts: Sequence[str], if_unusable: str, longest: int = 60) -> str:
    """`if_unusable` goes in front of a name that Python or the generated code cannot have."""
    name = "_".join(parts)[:longest].rstrip("_")
    is_usable = name.isidentifier() and name not in RESERVED
    return name if is_usable else f"{if_unusable}_{name}".rstrip("_")


def module_words(module: Sequence[str]) -> list[str]:
    return words(*(step.removeprefix("module.").removesuffix("[0]") for step in module))


def own_words(resource: TerraformResource, is_alone: bool) -> list[str]:
    """Its name and key. A `count` of one is only a switch, so its index is left out."""
    name = "" if resource.name in _SAY_NOTHING else resource.name.removeprefix("this_")
    return words(
        name, "" if resource.key is None or (is_alone and resource.key == 0) else resource.key
    )


def type_words(resource: TerraformResource) -> list[str]:
    return words(re.sub("^(aws|oci_core|oci)_", "", resource.type))
