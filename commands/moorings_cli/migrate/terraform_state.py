"""Reads a Terraform state, or the output of `show -json`. It never prints a value."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from moorings.exits import CouldNotRun
from moorings.lifecycle.properties import PropertyPath, parse_path, value_at
from moorings_gate.terraform_reader.values import marked_paths

MOST_BYTES = 512_000_000

_FIX = "Give the output of `terraform state pull`, or of `terraform show -json` with no plan."
_MODULE_STEP = re.compile(r'module\.[\w-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?')
_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]')


@dataclass(frozen=True, eq=False)
class TerraformResource:
    module: tuple[str, ...]
    """The module path, each step with its key, such as `module.cache[0]`."""
    type: str
    name: str
    key: int | str | None
    attributes: Mapping[str, Any]
    dependencies: Sequence[str]
    managed: bool
    tainted: bool
    deposed: bool
    provider: str = ""
    """Its provider's address, with any alias. `show -json` gives no alias."""
    schema_version: int = 0
    sensitive: Sequence[PropertyPath] = ()
    create_before_destroy: bool = False

    @property
    def address(self) -> str:
        key = "" if self.key is None else f"[{json.dumps(self.key, ensure_ascii=False)}]"
        mode = [] if self.managed else ["data"]
        return ".".join([*self.module, *mode, self.type, self.name]) + key

    @property
    def block(self) -> str:
        """The address by which a configuration, or another resource's `dependencies`, names it."""
        return ".".join([*map(without_keys, self.module), self.type, self.name])

    @property
    def id(self) -> str:
        return str(self.attributes.get("id") or "")

    def __getitem__(self, path: str) -> Any:
        """An attribute, such as `alias[0].name`. None if it is absent."""
        return value_at(self.attributes, parse_path(path))

    def is_within(self, module: tuple[str, ...]) -> bool:
        return self.module[: len(module)] == module


class Output(NamedTuple):
    value: Any
    sensitive: bool


def without_keys(address: str) -> str:
    """The address as a configuration writes it, with no `count` or `for_each` keys."""
    return _KEY.sub("", address)


def module_path(text: str) -> tuple[str, ...]:
    steps = tuple(_MODULE_STEP.findall(text))
    if ".".join(steps) != text:
        raise ValueError("not a module's address")
    return steps


class State:
    def __init__(
        self, resources: Sequence[TerraformResource], outputs: Mapping[str, Output] | None = None
    ) -> None:
        self.outputs = outputs or {}
        self.managed = [resource for resource in resources if resource.managed]
        self.data_sources = [resource for resource in resources if not resource.managed]
        self._by_type: dict[str, list[TerraformResource]] = defaultdict(list)
        for resource in self.managed:
            if not resource.deposed:
                self._by_type[resource.type].append(resource)
        self._indexes: dict[tuple[str, str], dict[str, list[TerraformResource]]] = {}

    def of_type(self, kind: str) -> list[TerraformResource]:
        return self._by_type.get(kind, [])

    def where(self, kind: str, path: str, value: Any) -> list[TerraformResource]:
        """Indexed on first use, so that recognising stays linear in the state's size."""
        if (kind, path) not in self._indexes:
            index = self._indexes[kind, path] = defaultdict(list)
            for resource in self.of_type(kind):
                index[str(resource[path])].append(resource)
        return self._indexes[kind, path].get(value, []) if value else []

    def find(self, kind: str, value: Any, path: str = "id") -> TerraformResource | None:
        return next(iter(self.where(kind, path, value)), None)


def read(source: BinaryIO, name: str) -> State:
    if source.seekable() and source.seek(0, 2) > MOST_BYTES:
        raise _too_large(name)
    if source.seekable():
        source.seek(0)
    content = b"".join(_chunks(source, name))
    if content.startswith(b"PK"):
        raise CouldNotRun(f"{name} is a plan or an archive, not a state. {_FIX}")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        is_empty = not content.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
        raise CouldNotRun(
            f"{name} is {'empty' if is_empty else 'cut short, or not JSON'}. {_FIX}"
        ) from error
    del content
    try:
        state = State(list(_resources(document, name)), _outputs(document))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise CouldNotRun(f"{name} is JSON, but not shaped like a state. {_FIX}") from error
    if not state.managed:
        raise CouldNotRun(f"{name} holds no managed resource. Check the backend and the workspace.")
    return state


def _chunks(source: BinaryIO, name: str) -> Iterator[bytes]:
    size = 0
    while chunk := source.read(1 << 20):
        size += len(chunk)
        if size > MOST_BYTES:
            raise _too_large(name)
        yield chunk


def _too_large(name: str) -> CouldNotRun:
    return CouldNotRun(f"{name} is over 512 MB. Move the system to a state of its own first.")


def _resources(document: Any, name: str) -> Iterator[TerraformResource]:
    if "encrypted_data" in document:
        raise CouldNotRun(f"{name} is encrypted. Give the output of `tofu show -json`.")
    if "planned_values" in document or "resource_changes" in document:
        raise CouldNotRun(f"{name} is a plan, not a state. {_FIX}")
    if "format_version" in document:
        return _shown(document.get("values", {}).get("root_module", {}))
    if "backend" in document:
        raise CouldNotRun(f"{name} only points to a backend. {_FIX}")
    if (version := int(document["version"])) != 4:
        fix = (
            "Run `terraform refresh` with Terraform 0.12 or later first."
            if version < 4
            else "It is newer than this Moorings: give the output of `terraform show -json`."
        )
        raise CouldNotRun(f"{name} is in state format {version}, and only 4 is read. {fix}")
    blocks = document.get("resources", [])
    return (_stored(block, instance) for block in blocks for instance in block["instances"])


def _outputs(document: Any) -> dict[str, Output]:
    outputs = document.get("values", document).get("outputs") or {}
    return {
        name: Output(output.get("value"), bool(output.get("sensitive")))
        for name, output in outputs.items()
    }


def _stored(block: Any, instance: Any) -> TerraformResource:
    # Terraform before 0.12 stored flat text. Only its plain attributes are of use.
    values = instance["attributes"] if "attributes" in instance else instance["attributes_flat"]
    as_shown = {
        "index": instance.get("index_key"),
        "values": values,
        "depends_on": instance.get("dependencies"),
        "tainted": instance.get("status") == "tainted",
        "deposed_key": instance.get("deposed"),
        "provider_name": instance.get("provider") or block.get("provider"),
        "schema_version": instance.get("schema_version"),
        "create_before_destroy": instance.get("create_before_destroy"),
    }
    sensitive = [tuple(map(_step, path)) for path in instance.get("sensitive_attributes") or ()]
    return _resource(block.get("module", ""), block | as_shown, sensitive)


def _step(step: Any) -> Any:
    return step["value"] if step["type"] == "get_attr" else step["value"]["value"]


def _shown(module: Any) -> Iterator[TerraformResource]:
    for resource in module.get("resources", []):
        sensitive = list(marked_paths(resource.get("sensitive_values")))
        yield _resource(module.get("address", ""), resource, sensitive)
    for child in module.get("child_modules", []):
        yield from _shown(child)


def _resource(module: str, shown: Any, sensitive: Sequence[PropertyPath]) -> TerraformResource:
    """`shown` is one resource as `show -json` prints it."""
    # These end up in HCL, where nothing can quote them.
    if not re.fullmatch(r"[\w-]+\.[\w-]+", ".".join([shown["type"], shown["name"]])):
        raise ValueError("not a resource's address")
    return TerraformResource(
        module_path(module),
        shown["type"],
        shown["name"],
        shown.get("index"),
        dict(shown["values"]),
        tuple(shown.get("depends_on") or ()),
        {"managed": True, "data": False}[shown["mode"]],
        bool(shown.get("tainted")),
        bool(shown.get("deposed_key")),
        str(shown.get("provider_name") or ""),
        int(shown.get("schema_version") or 0),
        sensitive,
        bool(shown.get("create_before_destroy")),
    )
