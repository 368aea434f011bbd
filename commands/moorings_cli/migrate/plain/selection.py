"""Which resources become plain Python, and what each is called."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from moorings_cli.migrate.plain.layout import in_dependency_order
from moorings_cli.migrate.plain.naming import Namespace, module_words, own_words, type_words
from moorings_cli.migrate.plain.providers import Provider, providers_of
from moorings_cli.migrate.plain.sdk import PACKAGES, ResourceClass, resource_class
from moorings_cli.migrate.recognised import RecognisedSystem, imports_of, tag_pins
from moorings_cli.migrate.terraform_state import State, TerraformResource
from moorings_gate.terraform_reader.names import names_of


@dataclass(frozen=True, eq=False)
class PlainResource:
    terraform: TerraformResource
    kind: ResourceClass
    name: str
    """Its logical name."""
    own_words: Sequence[str]
    provider: Provider

    def urn(self, prefix: str) -> str:
        return f"{prefix}{self.kind.token}::{self.name}"


class Selection:
    """All that the systems do not adopt, and that one of Pulumi's SDKs has a class for."""

    def __init__(self, state: State, systems: Sequence[RecognisedSystem]) -> None:
        self.state = state
        self.adopted = imports_of(systems)
        movable = [
            resource for resource in state.managed if not resource.deposed and class_of(resource)
        ]
        self._providers = providers_of(movable, [system.anchor for system in systems])
        self._instances = Counter((resource.module, resource.block) for resource in state.managed)
        self.resources: dict[TerraformResource, PlainResource] = {}
        names: dict[str, Namespace] = {}
        for resource in in_dependency_order(movable):
            if (kind := class_of(resource)) and resource not in self.adopted:
                own = self.own_words(resource)
                wanted = "-".join([*module_words(resource.module), *own] or type_words(resource))
                name = names.setdefault(kind.token, Namespace(separator="-")).take(wanted)
                provider = self._providers[resource]
                self.resources[resource] = PlainResource(resource, kind, name, own, provider)

        for system in systems:
            _unpin(system, self._providers[system.anchor].default_tags)

    def own_words(self, resource: TerraformResource) -> list[str]:
        return own_words(resource, is_alone=self._instances[resource.module, resource.block] == 1)

    @cached_property
    def providers(self) -> list[Provider]:
        return list(dict.fromkeys(self._providers.values()))

    @property
    def config(self) -> Mapping[str, Any]:
        """The default providers' settings."""
        return {
            provider.config_key(key): value
            for provider in self.providers
            if provider.name is None
            for key, value in provider.settings.items()
        }

    @property
    def questions(self) -> Mapping[str, str]:
        return {
            provider.config_key(key): text
            for provider in self.providers
            for key, text in provider.questions.items()
        }


def _unpin(system: RecognisedSystem, default_tags: Mapping[str, str]) -> None:
    """The provider supplies these now, and a pin would keep an edit from taking effect."""
    supplied = tag_pins(("tags",), default_tags).items()
    for component in {child.parent for child in system.imports.values()}:
        for child, pins in list(component.pins.items()):
            component.pins[child] = {
                path: pin for path, pin in pins.items() if (path, pin) not in supplied
            }
            if not component.pins[child]:
                del component.pins[child]


def class_of(resource: TerraformResource) -> ResourceClass | None:
    is_served = resource.type.partition("_")[0] in PACKAGES
    return resource_class(names_of(resource.type).token) if is_served else None
