"""Writes values as Python source, laid out as `ruff format` would lay them out."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

WIDTH = 88
# Up to here a string stays whole, since a formatter with longer lines would join its pieces.
_WIDEST = 100
_INDENT = "    "


@dataclass(frozen=True)
class Name:
    """Source that is written as it is, such as `config`."""

    text: str
    module: str | None = None
    """What a file must import to use it."""


@dataclass(frozen=True)
class Attribute:
    """An attribute of a resource, whose variable is named once every file is known."""

    resource: Any
    path: str = ""
    """Such as `.arn`."""


@dataclass(frozen=True)
class Call:
    function: Name
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)


def nodes_in(node: Any) -> Iterator[Any]:
    yield node
    if isinstance(node, Call):
        node = [node.function, *node.arguments, *node.keywords.values()]
    for member in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        yield from nodes_in(member)


class Writer:
    def __init__(self, variable_of: Callable[[Any], str]) -> None:
        self._variable_of = variable_of

    def statement(self, node: Any, before: str = "") -> str:
        return "\n".join(self._lines(node, "", before, ""))

    def _lines(self, node: Any, indent: str, before: str, after: str) -> Iterator[str]:
        opening, members, closing = self._parts(node)
        line = f"{indent}{before}{self._flat(node)}{after}"
        if isinstance(node, str) and len(line) > _WIDEST:
            yield from _long_string(node, indent, before, after)
        elif isinstance(node, Attribute) and "[" in node.path and before and len(line) > WIDTH:
            # A formatter would otherwise break the line inside the index.
            yield from (f"{indent}{before}(", f"{indent}{_INDENT}{opening}", f"{indent}){after}")
        elif len(line) <= WIDTH or not members:
            yield line
        else:
            yield f"{indent}{before}{opening}"
            for label, member in members:
                yield from self._lines(member, indent + _INDENT, label, ",")
            yield f"{indent}{closing}{after}"

    def _flat(self, node: Any) -> str:
        opening, members, closing = self._parts(node)
        return opening + ", ".join(label + self._flat(inner) for label, inner in members) + closing

    def _parts(self, node: Any) -> tuple[str, list[tuple[str, Any]], str]:
        """The opening text, each member with the text before it, and the closing text."""
        match node:
            case Call(function, arguments, keywords):
                members = [("", argument) for argument in arguments]
                members += [(f"{name}=", value) for name, value in keywords.items()]
                return f"{function.text}(", members, ")"
            case dict():
                return "{", [(f"{literal(key)}: ", value) for key, value in node.items()], "}"
            case list():
                return "[", [("", member) for member in node], "]"
            case Attribute(resource, path):
                return self._variable_of(resource) + path, [], ""
            case Name(text):
                return text, [], ""
        return literal(node), [], ""


def literal(value: str | float | bool | None) -> str:
    if not isinstance(value, str):
        return repr(value).replace("e+", "e")
    quote = "'" if value.count('"') > value.count("'") else '"'
    # In ASCII, so that no character can pass for another, or reorder the line.
    escaped = value.encode("unicode_escape").decode().replace(quote, f"\\{quote}")
    return f"{quote}{escaped}{quote}"


def _long_string(text: str, indent: str, before: str, after: str) -> Iterator[str]:
    inner = indent + _INDENT
    room = max(WIDTH - len(inner) - 2, 20)
    pieces = [text]
    if len(inner + literal(text)) > _WIDEST:
        pieces = textwrap.wrap(
            text, room, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
        )
    yield f"{indent}{before}("
    yield from (inner + literal(piece) for piece in pieces)
    yield f"{indent}){after}"
