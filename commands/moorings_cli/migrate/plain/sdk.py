"""What the installed Pulumi SDKs say of a resource type: its class, fields and their names."""

import inspect
import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from moorings.exits import CouldNotRun

PACKAGES = ("aws", "oci")

_BLOCK = re.compile(r"'(?:\w+\.)*(\w+Args)'")
_TEXT = re.compile(r"\bstr\b")
_NOT_FIELDS = ("__self__", "resource_name", "id", "opts")


@dataclass(frozen=True)
class Field:
    name: str
    """Its keyword in Python."""
    required: bool
    annotation: str
    service: ModuleType

    @property
    def is_file(self) -> bool:
        """Whether it takes an asset or an archive, where Terraform takes a path."""
        return "pulumi.asset." in self.annotation

    @cached_property
    def block(self) -> "Fields | None":
        """Its own fields, if it is a block or a list of blocks."""
        # A policy may be given as a block, and is stored as text.
        found = None if _TEXT.search(self.annotation) else _BLOCK.search(self.annotation)
        arguments = found and getattr(self.service, found[1], None)
        return _fields(arguments.__init__, self.service) if arguments else None


class Fields:
    """A resource's or a block's fields, by Pulumi's key."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self._fields = fields

    def get(self, key: str) -> Field | None:
        return self._fields.get(key.lower())

    def known_part(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values less the nulls, and less the fields that this SDK lacks, at any depth."""
        known = {}
        for key, value in values.items():
            if (field := self.get(key)) is None or value is None:
                continue
            if field.block and isinstance(value, list):
                value = [field.block.known_part(member or {}) for member in value]
            elif field.block and isinstance(value, Mapping):
                value = field.block.known_part(value)
            known[key] = value
        return known


@dataclass(frozen=True)
class ResourceClass:
    token: str
    python_name: str
    """Such as `aws.ec2.Instance`."""
    inputs: Fields
    outputs: Fields

    @property
    def package(self) -> str:
        return self.token.partition(":")[0]


@cache
def resource_class(token: str) -> ResourceClass | None:
    """None if the SDK has no such type."""
    package, module, name = token.split(":")
    folder = module.partition("/")[0].lower()
    service_name = f"{folder}_" if keyword.iskeyword(folder) else folder
    service = getattr(sdk_of(package), service_name, None) if package in PACKAGES else None
    if service is None or (found := getattr(service, name, None)) is None:
        return None
    # `NameArgs` can be another type's block, and the resource's own is then `NameInitArgs`.
    arguments = getattr(service, f"{name}InitArgs", None) or getattr(service, f"{name}Args")
    inputs, outputs = _fields(arguments.__init__, service), _fields(found.get, service)
    return ResourceClass(token, f"{package}.{service_name}.{name}", inputs, outputs)


def sdk_of(package: str) -> ModuleType:
    try:
        return import_module(f"pulumi_{package}")
    except ModuleNotFoundError as error:
        raise CouldNotRun(
            f"pulumi_{package} is not installed. Install Moorings with its `{package}` extra."
        ) from error


@cache
def _fields(function: Callable[..., Any], service: ModuleType) -> Fields:
    parameters = inspect.signature(function).parameters
    is_getter = "opts" in parameters
    return Fields(
        {
            name.replace("_", ""): Field(
                name, parameter.default is parameter.empty, str(parameter.annotation), service
            )
            for name, parameter in parameters.items()
            if name not in (_NOT_FIELDS if is_getter else _NOT_FIELDS[:1])
        }
    )
