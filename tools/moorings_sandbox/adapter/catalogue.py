"""Finds the Terraform type behind a Pulumi token, and remembers it between runs."""

import hashlib
import importlib
import keyword
import pickle
import re
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pulumi import _types

from moorings_sandbox.adapter import AdapterError, shapes
from moorings_sandbox.adapter.plugin import TerraformPlugin

PROVIDER = "provider"


@dataclass(frozen=True)
class Binding:
    type_name: str
    shape: shapes.Shape


class Catalogue:
    """Reading the provider's schema and importing the SDK take seconds, hence the cache."""

    def __init__(self, package: str, plugin: TerraformPlugin, cache: Path) -> None:
        self._package = package
        self._plugin = plugin
        self.sdk_version = version(f"pulumi_{package}")
        code = hashlib.sha256(Path(__file__).read_bytes() + Path(shapes.__file__).read_bytes())
        self._folder = cache / "bindings" / f"{package}-{self.sdk_version}-{code.hexdigest()[:8]}"
        self._bindings: dict[str, Binding] = {}
        self._lock = threading.Lock()

    def __getitem__(self, token: str) -> Binding:
        with self._lock:
            if token not in self._bindings:
                self._bindings[token] = self._load(token)
            return self._bindings[token]

    def _load(self, token: str) -> Binding:
        file = self._folder / re.sub(r"\W", "-", token)
        if not file.exists():
            binding = self._bind(token)
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                pickle.dump(binding, draft)
            Path(draft.name).replace(file)
        loaded: Binding = pickle.loads(file.read_bytes())
        return loaded

    @cached_property
    def _schema(self) -> Any:
        return self._plugin.call("GetSchema")

    def _bind(self, token: str) -> Binding:
        if token == PROVIDER:
            properties = shapes.properties_of(self._sdk("index").ProviderArgs)
            shape = shapes.of_block(self._schema.provider.block)
            return Binding(PROVIDER, shapes.named(shape, properties))
        _, path, member = token.split(":")
        module = path.partition("/")[0]
        if member.startswith("get"):
            result = getattr(self._sdk(module), f"G{member[1:]}Result")
            schemas, properties = self._schema.data_source_schemas, shapes.properties_of(result)
        else:
            resource = getattr(self._sdk(module), member)
            schemas, properties = self._schema.resource_schemas, _types.resource_types(resource)
        noun = member.removeprefix("get")
        return self._best_match(token, [module + noun, noun, module], schemas, properties)

    def _best_match(
        self, token: str, spellings: list[str], schemas: Any, properties: Mapping[str, Any]
    ) -> Binding:
        """Of the types spelled like the token, the one that has most of the SDK's properties."""
        wanted = {shapes.squash(self._package + spelling) for spelling in spellings}
        candidates = [
            Binding(
                name, shapes.named(shapes.of_block(schemas[name].block), {"id": str, **properties})
            )
            for name in sorted(schemas)
            if shapes.squash(name) in wanted
        ]

        def matched(binding: Binding) -> int:
            return sum(each.key is not None for each in binding.shape.fields)

        best = max(candidates, key=matched, default=None)
        if best is None or matched(best) < len(properties) / 2:
            raise AdapterError(f"the sandbox's provider has no counterpart of {token}")
        return best

    def _sdk(self, module: str) -> Any:
        name = module.lower()
        suffix = "" if name == "index" else f".{name}_" if keyword.iskeyword(name) else f".{name}"
        return importlib.import_module(f"pulumi_{self._package}{suffix}")
