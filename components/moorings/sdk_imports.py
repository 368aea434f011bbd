"""Loads only the resource classes that a program uses.

Naming one class of a service, such as `aws.ec2.Vpc`, otherwise loads every other: hundreds of
modules, which is most of a program's running time.
"""

import sys
from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

_SDKS = ("pulumi_aws", "pulumi_oci")


def load_classes_on_demand() -> None:
    """Call this before the program imports an SDK. It holds for the whole process."""
    sys.meta_path.insert(0, _Services())


class _Services(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        sdk, _, service = name.rpartition(".")
        if sdk not in _SDKS or service == "config":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.submodule_search_locations:
            spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_load, module)


@cache
def _modules_in(folder: Path) -> dict[str, str]:
    """By the name of the class that each would hold, in lower case."""
    return {file.stem.replace("_", ""): file.stem for file in folder.glob("*.py")}


def _load(service: ModuleType, name: str) -> Any:
    index = Path(str(service.__file__))
    files = _modules_in(index.parent)
    if name != "__all__" and name.startswith("_"):
        raise AttributeError(name)
    if name == "outputs" and name in files:
        return import_module(".outputs", service.__name__)
    module_name = "_inputs" if name.endswith(("Args", "ArgsDict")) else files.get(name.lower(), "")
    module = (
        import_module(f".{module_name}", service.__name__)
        if module_name in files.values()
        else None
    )
    if name[0].isupper() and hasattr(module, name):
        vars(service)[name] = getattr(module, name)
    else:  # Such as a function: load the service as Python would have.
        del vars(service)["__getattr__"]
        SourceFileLoader(service.__name__, str(index)).exec_module(service)
    return getattr(service, name)
