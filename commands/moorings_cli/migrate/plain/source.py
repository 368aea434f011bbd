"""Writes a program's statements into files: one for each module, providers, and outputs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from moorings_cli.migrate.plain.layout import into_files
from moorings_cli.migrate.plain.naming import (
    RESERVED,
    Namespace,
    identifier,
    module_words,
    type_words,
    words,
)
from moorings_cli.migrate.plain.package import FOLDER
from moorings_cli.migrate.plain.program import Program, Statement, targets_in
from moorings_cli.migrate.plain.providers import Provider
from moorings_cli.migrate.plain.python import Attribute, Call, Name, Writer, comment, nodes_in
from moorings_cli.migrate.plain.references import Target

_IMPORTS = (
    {"json": "import json"},
    {
        "pulumi": "import pulumi",
        "aws": "import pulumi_aws as aws",
        "oci": "import pulumi_oci as oci",
        "child_named": "from moorings.children import child_named",
    },
)
"""In isort's sections and order."""
_SYSTEMS_OUTPUTS = ("network", "gitlab", "runners", "oke")
_FILES = '''"""Reads this folder's files byte for byte, since boot data must not change."""

from base64 import b64encode
from pathlib import Path


def text_of(name: str) -> str:
    return Path(__file__).with_name(name).read_bytes().decode()


def base64_of(name: str) -> str:
    return b64encode(text_of(name).encode()).decode()
'''


def files_of(program: Program) -> dict[str, bytes]:
    """By their paths in the stack's package."""
    return _Source(program).files()


def exported_name(output: str, program: Program) -> str:
    return (
        f"terraform_{output}"
        if program.selection.adopted and output in _SYSTEMS_OUTPUTS
        else output
    )


class _Source:
    def __init__(self, program: Program) -> None:
        self._program = program
        by_target = {statement.target: statement for statement in program.statements}
        groups = into_files(
            {statement: statement.target.terraform.module for statement in program.statements},
            {
                statement: [by_target[used] for used in statement.uses if used in by_target]
                for statement in program.statements
            },
        )
        names = Namespace()
        self._groups = {
            names.take(
                identifier(module_words(group[0].target.terraform.module) or ["main"], "module")
            ): group
            for group in groups
        }
        self._file = {
            statement.target: file for file, group in self._groups.items() for statement in group
        }
        self._variable: dict[Target, str] = {}
        for file, group in self._groups.items():
            imported = {
                self._file.get(used, file) for statement in group for used in statement.uses
            }
            self._variable |= self._variables(
                [statement.target for statement in group], imported - {file}
            )
        self._adopted = [
            target
            for target in targets_in([*map(self._call, program.statements), program.outputs])
            if target not in self._file
        ]
        self._components_file = names.take("components")
        self._file |= dict.fromkeys(self._adopted, self._components_file)
        self._variable |= self._variables(self._adopted, ())

    def files(self) -> dict[str, bytes]:
        texts = dict(self._modules())
        listed = sorted(texts, key=_as_isort_orders)
        names = "".join(f'    "{name}",\n' for name in listed)
        texts["__init__"] = (
            '"""Resources that came from Terraform. Importing a module declares its own."""\n\n'
            f"{_local_import(listed)}\n\n__all__ = [\n{names}]\n"
        )
        files = {f"{name}.py": text.encode() for name, text in texts.items()}
        if self._program.assets.files:
            files |= {f"files/{name}": text for name, text in self._program.assets.files.items()}
            files |= {"files/__init__.py": _FILES.encode(), "files/.gitattributes": b"* -text\n"}
        return files

    def _modules(self) -> Iterator[tuple[str, str]]:
        program = self._program
        parts = Counter(group[0].target.terraform.module for group in self._groups.values())
        for file, group in self._groups.items():
            module = group[0].target.terraform.module
            path = "/".join("-".join(module_words([step])) for step in module)
            title = f"Terraform's module {path}" if module else "Terraform's root module"
            split = (
                " It is split, since it uses a module that uses it." if parts[module] > 1 else ""
            )
            assignments = [
                (
                    self._variable[statement.target],
                    self._call(statement),
                    statement.declaration.notes,
                )
                for statement in group
            ]
            yield self._module(file, f"From {title}.{split}", assignments)
        if explicit := [provider for provider in program.selection.providers if provider.name]:
            assignments = [
                (str(provider.name), _provider_call(provider), []) for provider in explicit
            ]
            yield self._module("providers", "The providers that had an alias.", assignments)
        if self._adopted:
            assignments = [
                (self._variable[child], self._lookup(child), []) for child in self._adopted
            ]
            yield self._module(self._components_file, "What Moorings' components own.", assignments)
        if program.outputs:
            export = Name("pulumi.export", "pulumi")
            assignments = [
                ("", Call(export, [exported_name(name, program), value]), [])
                for name, value in program.outputs.items()
            ]
            yield self._module("outputs", "The stack's outputs.", assignments)

    def _module(
        self, file: str, title: str, assignments: Sequence[tuple[str, Call, Sequence[str]]]
    ) -> tuple[str, str]:
        """Each assignment is a variable, its call and its comments."""

        def variable_of(target: Target) -> str:
            own = self._variable[target]
            return own if self._file[target] == file else f"{self._file[target]}.{own}"

        calls = [call for _, call, _ in assignments]
        needed = {node.module for node in nodes_in(calls) if isinstance(node, Name)}
        local = {self._file[target] for target in targets_in(calls)} - {file}
        local |= needed & {"files", "providers"}
        needed |= {"pulumi"} if "config" in needed else set()
        header = [
            f'"""{title}"""'
            if len(title) < 80
            else '"""' + "\n".join(line[2:] for line in comment(title)) + '\n"""',
            *(
                "\n".join(section[name] for name in section if name in needed)
                for section in _IMPORTS
            ),
            _local_import(sorted(local, key=_as_isort_orders)),
            f'config = pulumi.Config("{FOLDER}")' if "config" in needed else "",
        ]
        writer = Writer(variable_of)
        body = [
            "\n".join(
                [
                    *(line for note in notes for line in comment(note)),
                    writer.statement(call, f"{variable} = " if variable else ""),
                ]
            )
            for variable, call, notes in assignments
        ]
        separator = "\n" if file in ("outputs", self._components_file) else "\n\n"
        return file, "\n\n".join([*filter(None, header), separator.join(body)]) + "\n"

    def _variables(self, targets: Sequence[Target], imported: Iterable[str]) -> dict[Target, str]:
        names = Namespace([*RESERVED, *imported, "components"])
        variables = {}
        for target in targets:
            kind, own = (
                type_words(target.terraform),
                self._program.selection.own_words(target.terraform),
            )
            parts = [*kind, *(word for word in own if word not in kind)]
            variables[target] = names.take(identifier(parts, target.kind.package))
        return variables

    def _call(self, statement: Statement) -> Call:
        kind, declaration = statement.resource.kind, statement.declaration
        provider = statement.resource.provider.name
        options: Mapping[str, Any] = {
            "provider": provider and Name(f"providers.{provider}", "providers"),
            "protect": declaration.protect,
            "delete_before_replace": declaration.delete_before_replace,
            "replace_on_changes": declaration.replace_on_changes,
            "ignore_changes": declaration.ignore_changes,
            "depends_on": list(map(Attribute, statement.depends_on)),
        }
        keywords = {
            known.name: expression
            for key, expression in statement.inputs.items()
            if (known := kind.inputs.get(key))
        }
        if given := {name: value for name, value in options.items() if value}:
            keywords["opts"] = Call(Name("pulumi.ResourceOptions", "pulumi"), [], given)
        return Call(Name(kind.python_name, kind.package), [statement.resource.name], keywords)

    def _lookup(self, child: Target) -> Call:
        name = self._program.selection.adopted[child.terraform].name
        kind = Name(child.kind.python_name, child.kind.package)
        return Call(Name("child_named", "child_named"), [kind, name])


def _provider_call(provider: Provider) -> Call:
    answers = {
        key: Call(Name("config.require", "config"), [provider.config_key(key).partition(":")[2]])
        for key in provider.questions
    }
    keywords = {"_".join(words(key)): value for key, value in provider.arguments(answers).items()}
    if roles := keywords.get("assume_roles"):
        keywords["assume_roles"] = [{"role_arn": role["roleArn"]} for role in roles]
    return Call(Name(f"{provider.package}.Provider", provider.package), [provider.name], keywords)


def _local_import(modules: Sequence[str]) -> str:
    if len(line := f"from . import {', '.join(modules)}") <= 88:
        return line if modules else ""
    return "from . import (\n" + "".join(f"    {module},\n" for module in modules) + ")"


def _as_isort_orders(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
