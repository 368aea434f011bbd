"""What the installed SDK says of its package, read as text: importing it all takes minutes."""

import ast
import json
import re
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_TOKEN = re.compile(r'^@pulumi\.type_token\("(.+)"\)', re.M)
_LISTED = re.compile(r'"(\w+:\w+/\w+:\w+)": ')
_INVOKE = re.compile(r"runtime\.invoke\('(.+?)'")
_PASSED = re.compile(r"""(?:__args__|__props__\.__dict__)\[['"](\w+)['"]\] = (?!None)""")
_PROPERTY = re.compile(r'@pulumi\.getter(?:\(name="(\w+)"\))?\s+(?:@.*\s+)*def (\w+)')
_CONSTANT = re.compile(r"if (\w+) is None:\s+\1 = ('.*')$", re.M)


def schema(package: str) -> str:
    """Every token and top-level property, untyped: the provider checks the types itself."""
    resources, functions = {}, {}
    for file in sorted(_folder(package).rglob("[!_]*.py")):
        text = "" if file.name == "outputs.py" else file.read_text(encoding="utf-8")
        if token := _TOKEN.search(text):
            arguments, resource = text[: token.start()], text[token.end() :]
            resources[token[1]] = {
                "inputProperties": _untyped(_properties(arguments.partition("\nclass _")[0])),
                "properties": _untyped(_properties(resource)),
            }
        elif token := _INVOKE.search(text):
            functions[token[1]] = {
                "inputs": {"properties": _untyped(_PASSED.findall(text))},
                "outputs": {"properties": _untyped(_properties(text))},
            }
    return json.dumps(
        {
            "name": package,
            "version": version(f"pulumi_{package}"),
            "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
            "provider": resources.pop(f"pulumi:providers:{package}"),
            "resources": resources,
            "functions": functions,
        }
    )


@cache
def tokens(package: str, functions: bool) -> list[str]:
    """Those of the functions, or of the resources. They are right but for case."""
    if functions:
        files = _folder(package).glob("*/get_*.py")
        return [f"{package}:{file.parent.name}:{file.stem}" for file in files]
    return _LISTED.findall((_folder(package) / "__init__.py").read_text(encoding="utf-8"))


def constants(source: str) -> dict[str, str]:
    """The plugin's own defaults, such as "Managed by Pulumi", which a resource's module repeats."""
    return {name: ast.literal_eval(value) for name, value in _CONSTANT.findall(source)}


def _folder(package: str) -> Path:
    spec = find_spec(f"pulumi_{package}")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


def _properties(text: str) -> list[str]:
    return [renamed or name for renamed, name in _PROPERTY.findall(text)]


def _untyped(names: list[str]) -> dict[str, Any]:
    return {name: {"$ref": "pulumi.json#/Any"} for name in names}
