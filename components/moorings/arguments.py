"""The types that components' arguments are made of, and how to read them early."""

from collections.abc import Awaitable, Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from inspect import isawaitable
from ipaddress import IPv4Network
from typing import Annotated, Any, ClassVar, TypeVar, get_args

import pulumi
from pulumi.runtime.sync_await import _sync_await

from moorings.errors import refuse_any
from moorings.properties import PropertyPath, camel_case, format_path, name_part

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

    def __post_init__(self) -> None:
        secrets: list[PropertyPath] = []
        for each in fields(self):  # type: ignore[arg-type]
            if not takes_a_secret(each):
                value = _resolved(getattr(self, each.name), (each.name,), secrets)
                object.__setattr__(self, each.name, value)
        refuse_any(
            type(self).__name__,
            (secret_problem(path, "pass it through Output.unsecret") for path in secrets),
        )


SECRET = {"secret": True}
"""The metadata of an argument that is kept secret all the way to the cloud."""


def takes_a_secret(argument: Field[Any]) -> bool:
    return bool(argument.metadata.get("secret"))


def secret_problem(path: PropertyPath, if_harmless: str) -> str:
    """Providers copy an input into ids and other outputs, so encrypting it would not be enough."""
    return (
        f"{format_path(path)} is a secret, and would end up in clear in user data or the state. "
        "Keep it in a secret store for the host to read, as gitlab.gitlabRbSecrets does. "
        f"If it need not be secret, {if_harmless}."
    )


def _resolved(value: Any, path: PropertyPath, secrets: list[PropertyPath]) -> Any:
    """The value with an Output for each awaitable, which could be awaited only once."""
    if isinstance(value, pulumi.Output) or isawaitable(value):
        output = pulumi.Output.from_input(value).apply(pulumi.Output.from_input)
        if _sync_await(output.is_secret()):
            secrets.append(path)
        return output
    if isinstance(value, Mapping):
        return {key: _resolved(each, (*path, key), secrets) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_resolved(each, (*path, at), secrets) for at, each in enumerate(value))
    return value


@dataclass(frozen=True, kw_only=True)
class Tagged(Arguments):
    tags: Mapping[str, Input[str]] = field(default_factory=dict)
    """Put on every child that takes tags. Default: none. A change replaces nothing."""


def settled(value: Input[T]) -> T | None:
    """Wait for an argument that a decision depends on. None if this preview cannot know it."""
    output = pulumi.Output.from_input(value)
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
