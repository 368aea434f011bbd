"""Writes one Python file: its docstring, the imports that it needs, and its statements."""

import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from moorings_cli.migrate.plain.package import FOLDER
from moorings_cli.migrate.plain.python import WIDTH, Call, Name, Writer, nodes_in

# In isort's sections and order.
_IMPORTS = (
    {"json": "import json"},
    {
        "pulumi": "import pulumi",
        "aws": "import pulumi_aws as aws",
        "oci": "import pulumi_oci as oci",
        "child_named": "from moorings.children import child_named",
    },
)
_SIBLINGS = ("files", "providers")


class Line(NamedTuple):
    """A call, the variable that takes its result, and the comments above it."""

    call: Call
    variable: str | None = None
    notes: Sequence[str] = ()


def module_text(
    title: str, lines: Sequence[Line], siblings: Collection[str], variable_of: Callable[[Any], str]
) -> str:
    """`siblings` are the other generated modules whose resources it uses."""
    calls = [line.call for line in lines]
    needed = {node.module for node in nodes_in(calls) if isinstance(node, Name)}
    needed |= {"pulumi"} if "config" in needed else set()
    header = [
        _docstring(title),
        *("\n".join(section[name] for name in section if name in needed) for section in _IMPORTS),
        _sibling_import([*siblings, *(name for name in _SIBLINGS if name in needed)]),
        f'config = pulumi.Config("{FOLDER}")' if "config" in needed else "",
    ]
    writer = Writer(variable_of)
    statements = ["\n".join(_statement(line, writer)) for line in lines]
    is_a_list = not any("\n" in statement for statement in statements)
    body = ("\n" if is_a_list else "\n\n").join(statements)
    return "\n\n".join([*filter(None, header), body]) + "\n"


def package_text(title: str, modules: Iterable[str]) -> str:
    """An `__init__.py` that imports every module."""
    listed = sorted(modules, key=_as_isort_orders)
    exported = Writer(str).statement(listed, "__all__ = ")
    return "\n\n".join(filter(None, [_docstring(title), _sibling_import(listed), exported])) + "\n"


def _statement(line: Line, writer: Writer) -> Iterator[str]:
    for note in line.notes:
        yield from (f"# {text}" for text in _wrapped(note))
    yield writer.statement(line.call, f"{line.variable} = " if line.variable else "")


def _docstring(text: str) -> str:
    lines = _wrapped(text)
    return f'"""{lines[0]}"""' if len(lines) == 1 else '"""' + "\n".join(lines) + '\n"""'


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text.encode("unicode_escape").decode(), WIDTH - len('"' * 6))


def _sibling_import(modules: Iterable[str]) -> str:
    listed = sorted(modules, key=_as_isort_orders)
    if len(line := f"from . import {', '.join(listed)}") <= WIDTH:
        return line if listed else ""
    return "from . import (\n" + "".join(f"    {module},\n" for module in listed) + ")"


def _as_isort_orders(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)
