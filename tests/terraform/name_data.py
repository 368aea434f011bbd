"""Writes the gate's `names.json` from the providers' schemas and the Pulumi SDKs.

Run it after either is upgraded: `PYTHONPATH=tests python -m terraform.name_data`.
"""

import json
import re
from functools import cache

from moorings.lifecycle.properties import camel_case
from moorings_gate.terraform_reader.names import NAMES_FILE
from moorings_sandbox.adapter import sdk, shapes
from moorings_sandbox.adapter.matching import counterpart
from moorings_sandbox.adapter.plugin import TerraformPlugin
from moorings_sandbox.toolchain import Toolchain

PACKAGES = ("aws", "oci")
DEEPEST = 4
"""No rule reads further in, and some of AWS's schemas nest for megabytes."""

_UNMATCHED = {
    "aws_config_configuration_recorder": "aws:cfg/recorder:Recorder",
    "aws_db_instance_role_association": "aws:rds/roleAssociation:RoleAssociation",
    "aws_prometheus_workspace_configuration": "aws:amp/workspaceConfiguration:WorkspaceConfiguration",  # noqa: E501
    "oci_load_balancer": "oci:LoadBalancer/loadBalancer:LoadBalancer",
    "oci_load_balancer_backend_set": "oci:LoadBalancer/backendSet:BackendSet",
}
"""Types that share a token with another, or whose token is too unlike them."""

_CLASS = re.compile(r"^class (\w+)", re.M)
_GETTER = re.compile(
    r'@pulumi.getter(?:\(name="(.*?)"\))?\n(?:\s+@.*\n)*\s+def (\w+)\(self\) -> (.*):'
)


def schemas_of(package):
    toolchain = Toolchain.for_user()
    toolchain.install()
    plugin = TerraformPlugin(toolchain.provider(package))
    try:
        schemas = plugin.call("GetSchema").resource_schemas
        return {name: schemas[name].block for name in sorted(schemas)}
    finally:
        plugin.kill()


def entries_of(package):
    schemas, files = schemas_of(package), _resource_files(package)
    tokens = _tokens_by_type(schemas, files)
    return {name: entry(schemas[name], token, files[token]) for name, token in tokens.items()}


def entry(block, token, file):
    found = {"token": token, "keys": {}, "single": [], "computed": [], "outputs": []}
    for attribute in block.attributes:
        if attribute.computed and attribute.name not in ("id", "region", "tags_all"):
            found["computed" if attribute.optional else "outputs"].append(attribute.name)
    _pair(shapes.of_block(block), _state_of(token, file), file.with_name("_inputs.py"), (), found)
    return {column: value for column, value in found.items() if value}


def _pair(shape, hints, nested_file, above, found):
    fields = {field.name: field for field in shape.fields if field.settable}
    keys = shapes.pair_names([field.name for field in shape.fields], hints)
    for name in sorted(fields.keys() & keys.keys()):
        field, hint, path = fields[name], hints[keys[name]], (*above, name)
        if keys[name] != camel_case(name):
            found["keys"][".".join(path)] = keys[name]
        if field.shape.kind in ("list", "set") and "Sequence[" not in hint:
            found["single"].append(".".join(path))
        if (nested := re.search(r"'(\w+Args)'", hint)) and len(path) < DEEPEST:
            inner = _hints(_classes(nested_file).get(nested[1], ""))
            _pair(field.shape.innermost, inner, nested_file, path, found)


def _tokens_by_type(schemas, files):
    """A type's token is the one that is spelled like it, or else the adapter's match."""
    fields = {
        name: [field.name for field in block.attributes if field.name != "id"]
        + [nested.type_name for nested in block.block_types if nested.type_name != "timeouts"]
        for name, block in schemas.items()
    }
    by_spelling = {shapes.squash(name.partition("_")[2]): name for name in schemas}
    found, unmatched = {}, []
    for token in files:
        module, noun = re.fullmatch(r"\w+:(\w+)/\w+:(\w+)", token).groups()
        if name := by_spelling.get(shapes.squash(module + noun)):
            found[name] = token
        else:
            unmatched.append(token)
    free = {name: fields[name] for name in fields.keys() - found.keys()}
    for token in unmatched:
        if name := counterpart(token, set(_state_of(token, files[token])), free, unmatched):
            found.setdefault(name, token)
    found |= {name: token for name, token in _UNMATCHED.items() if name in schemas}
    return dict(sorted(found.items()))


def _resource_files(package):
    """Reading an SDK as text is many times quicker than importing it."""
    root = sdk.folder(f"pulumi_{package}")
    text = (root / "__init__.py").read_text()
    files = {}
    for module in json.loads(re.search(r'resource_modules="""(.*?)"""', text, re.S)[1]):
        folder = root.joinpath(*module["fqn"].split(".")[1:])
        for token, name in module["classes"].items():
            files[token] = _modules(folder)[shapes.squash(name)]
    return files


@cache
def _modules(folder):
    return {shapes.squash(file.stem): file for file in folder.glob("*.py")}


def _state_of(token, file):
    """A resource with no fields has no such class."""
    return _hints(_classes(file).get(f"_{token.rpartition(':')[2]}State", ""))


@cache
def _classes(file):
    _, *parts = _CLASS.split(file.read_text())
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _hints(body):
    return {name or own.rstrip("_"): hint for name, own, hint in _GETTER.findall(body)}


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}:{json.dumps(columns, separators=(',', ':'))}"
        for package in PACKAGES
        for name, columns in entries_of(package).items()
    ]
    NAMES_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
