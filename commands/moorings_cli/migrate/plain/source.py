"""Spreads a program over files: one for each Terraform module, and its providers and outputs."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from moorings_cli.migrate.plain import naming
from moorings_cli.migrate.plain.layout import into_files
from moorings_cli.migrate.plain.module_text import Line, module_text, package_text
from moorings_cli.migrate.plain.program import Program, Statement, targets_in
from moorings_cli.migrate.plain.providers import Provider
from moorings_cli.migrate.plain.python import WIDTH, Attribute, Call, Name
from moorings_cli.migrate.plain.references import Target

_COMPONENTS = "components"
_SHORTEST_VARIABLE = 12
_FILE_READER = '''"""Reads this folder's files byte for byte, since boot data must not change."""

from base64 import b64encode
from pathlib import Path


def text_of(name: str) -> str:
    return Path(__file__).with_name(name).read_bytes().decode()


def base64_of(name: str) -> str:
    return b64encode(text_of(name).encode()).decode()
'''


def files_of(program: Program) -> dict[str, bytes]:
    """By their paths in the stack's package."""
    texts = dict(_Modules(program).texts())
    texts["__init__"] = package_text("Importing a module declares its resources.", texts)
    files = {f"{name}.py": text.encode() for name, text in texts.items()}
    if program.assets.files:
        files |= {f"files/{name}": content for name, content in program.assets.files.items()}
        files |= {"files/__init__.py": _FILE_READER.encode(), "files/.gitattributes": b"* -text\n"}
    return files


class _Modules:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._statements = {statement.target: statement for statement in program.statements}
        uses = {target: statement.uses for target, statement in self._statements.items()}
        own = {target: [used for used in uses[target] if used in uses] for target in uses}
        self._files: dict[str, list[Target]] = {}
        names = naming.Namespace()
        for group in into_files({target: target.terraform.module for target in uses}, own):
            module = naming.module_words(group[0].terraform.module) or ["main"]
            self._files[names.take(naming.identifier(module, "module"))] = group

        every_use = [*(used for group in uses.values() for used in group)]
        every_use += targets_in(program.outputs)
        self._adopted = [target for target in dict.fromkeys(every_use) if target not in uses]
        members = {**self._files, _COMPONENTS: self._adopted}
        self._file_of = {target: file for file, group in members.items() for target in group}
        self._variable: dict[Target, str] = {}
        for file, group in members.items():
            imported = {self._file_of[used] for target in group for used in uses.get(target, ())}
            self._variable |= self._variables(group, imported - {file})

    def texts(self) -> Iterator[tuple[str, str]]:
        program = self._program
        parts = Counter(group[0].terraform.module for group in self._files.values())
        for file, group in self._files.items():
            module = group[0].terraform.module
            yield self._text(file, _title(module, parts[module]), list(map(self._declared, group)))
        if aliased := [provider for provider in program.selection.providers if provider.name]:
            lines = list(map(_provider, aliased))
            yield self._text("providers", "The providers that had an alias.", lines)
        if self._adopted:
            lines = list(map(self._looked_up, self._adopted))
            yield self._text(_COMPONENTS, "The children of Moorings' components.", lines)
        if program.outputs:
            export = Name("pulumi.export", "pulumi")
            lines = [Line(Call(export, [name, value])) for name, value in program.outputs.items()]
            yield self._text("outputs", "The stack's outputs.", lines)

    def _text(self, file: str, title: str, lines: Sequence[Line]) -> tuple[str, str]:
        def variable_of(target: Target) -> str:
            owner = self._file_of[target]
            return self._variable[target] if owner == file else f"{owner}.{self._variable[target]}"

        used = {self._file_of[target] for target in targets_in([line.call for line in lines])}
        return file, module_text(title, lines, used - {file}, variable_of)

    def _variables(self, targets: Sequence[Target], imported: Collection[str]) -> dict[Target, str]:
        names, variables = naming.Namespace(imported), {}
        for target in targets:
            kind = naming.type_words(target.terraform)
            own = self._program.selection.own_words(target.terraform)
            parts = [*kind, *(word for word in own if word not in kind)]
            # The call must open on the same line, also after a number is added.
            room = max(WIDTH - len(f"_99 = {target.kind.python_name}("), _SHORTEST_VARIABLE)
            while len("_".join(parts)) > room and len(parts) > len(own) + 1:
                del parts[0]
            variables[target] = names.take(naming.identifier(parts, target.kind.package, room))
        return variables

    def _declared(self, target: Target) -> Line:
        statement = self._statements[target]
        keywords = {
            field.name: expression
            for key, expression in statement.inputs.items()
            if (field := target.kind.inputs.get(key))
        }
        if options := {name: value for name, value in _options(statement).items() if value}:
            keywords["opts"] = Call(Name("pulumi.ResourceOptions", "pulumi"), [], options)
        call = Call(_class_of(target), [statement.resource.name], keywords)
        return Line(call, self._variable[target], statement.declaration.notes)

    def _looked_up(self, child: Target) -> Line:
        name = self._program.selection.adopted[child.terraform].name
        call = Call(Name("child_named", "child_named"), [_class_of(child), name])
        return Line(call, self._variable[child])


def _title(module: Sequence[str], files: int) -> str:
    path = "/".join("-".join(naming.module_words([step])) for step in module)
    title = f"From Terraform's module {path}." if module else "From Terraform's root module."
    return f"{title} It is split, since it uses a module that uses it." if files > 1 else title


def _class_of(target: Target) -> Name:
    return Name(target.kind.python_name, target.kind.package)


def _options(statement: Statement) -> Mapping[str, Any]:
    provider, declaration = statement.resource.provider.name, statement.declaration
    return {
        "provider": provider and Name(f"providers.{provider}", "providers"),
        "protect": declaration.protect,
        "delete_before_replace": declaration.delete_before_replace,
        "replace_on_changes": declaration.replace_on_changes,
        "ignore_changes": declaration.ignore_changes,
        "depends_on": list(map(Attribute, statement.depends_on)),
    }


def _provider(provider: Provider) -> Line:
    answers = {
        key: Call(Name("config.require", "config"), [provider.config_key(key).partition(":")[2]])
        for key in provider.questions
    }
    keywords = {
        "_".join(naming.words(key)): value for key, value in provider.arguments(answers).items()
    }
    if "roleArn" in answers:
        keywords["assume_roles"] = [{"role_arn": answers["roleArn"]}]
    kind = Name(f"{provider.package}.Provider", provider.package)
    return Line(Call(kind, [provider.name], keywords), provider.name)
