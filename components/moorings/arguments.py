"""The types that components' arguments are made of, and how to read them early."""

from collections.abc import Awaitable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network
from typing import Annotated, Any, ClassVar, TypeVar, get_args

import pulumi
from pulumi.runtime.sync_await import _sync_await

from moorings.errors import Refusal
from moorings.properties import camel_case, name_part

T = TypeVar("T")


class _PlainInSettings:
    """A settings file holds no Outputs, so there an `Input[T]` is checked as a `T`."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler.generate_schema(get_args(source)[0])


Input = Annotated[T | Awaitable[T] | pulumi.Output[T], _PlainInSettings()]


class Arguments:
    """The base of argument dataclasses. A stack's settings are the same fields in camelCase."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "alias_generator": camel_case,
        "coerce_numbers_to_str": True,
        "extra": "forbid",
    }


@dataclass(frozen=True, kw_only=True)
class Tagged(Arguments):
    tags: Mapping[str, Input[str]] = field(default_factory=dict)
    """Put on every child that takes tags. Default: none. A change replaces nothing."""


def settled(value: Input[T], what: str) -> T | None:
    """Wait for an argument that a decision depends on. None if this preview cannot know it.

    Such an argument ends up in boot data, a name or a message, so a secret is refused.
    """
    output = pulumi.Output.from_input(value)
    if _sync_await(output.is_secret()):
        raise Refusal(f"{what} is a secret, and would be stored in clear. Pass a plain value.")
    known: T | None = _sync_await(output.future()) if _sync_await(output.is_known()) else None
    return known


def if_set(value: pulumi.Output[T]) -> pulumi.Output[T] | None:
    """None for an output with no value, which a preview would otherwise pass on as unknown."""
    return None if _sync_await(value.future()) is None else value


def keyed(values: Sequence[Input[str]]) -> Iterator[tuple[str, Input[str]]]:
    """Each value with a key for its resource's name, so that adding one moves no other.

    An Output has no content yet, so it is keyed by its place among the Outputs.
    """
    plain = dict.fromkeys(value for value in values if isinstance(value, str))
    for value in plain:
        yield name_part(value), value
    for place, output in enumerate(value for value in values if not isinstance(value, str)):
        yield str(place), output


def cidr_problems(cidrs: Sequence[Input[str]]) -> Iterator[str]:
    for cidr in cidrs:
        if isinstance(cidr, str) and not _is_cidr(cidr):
            yield f"{cidr!r} is not an IPv4 CIDR. Write one such as 10.1.0.0/16 or 192.0.2.7/32."


def _is_cidr(text: str) -> bool:
    try:
        return str(IPv4Network(text)) == text
    except ValueError:
        return False
