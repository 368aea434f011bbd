"""Finds which resource a value comes from. A state holds only values, and who depends on whom."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from moorings.lifecycle.properties import PropertyPath
from moorings_cli.migrate.plain.naming import type_words, words
from moorings_cli.migrate.plain.python import Attribute
from moorings_cli.migrate.plain.sdk import Fields, ResourceClass
from moorings_cli.migrate.terraform_state import TerraformResource

# A value of this shape was made by a cloud, so two that are equal mean the same object.
_GENERATED = re.compile(
    r"arn:[\w-]+:[^\s\"',]+|ocid1\.[\w.-]+|\b[a-z]+(?:-[a-z]+){0,3}-[0-9a-f]{8,17}\b"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|(?<![\w.-])(?:https?://)?[\w.-]{1,200}\.(?:amazonaws\.com|cloudfront\.net)(?::\d+)?[\w./-]*"
)
_IDENTIFYING = re.compile(
    r"(?i)(id|arn|name|url|uri|endpoint|address|ip|fqdn|suffix|bucket|identifier|family"
    r"|cidrBlock|Record(Value|Type))$"
)
_OWN_INPUTS = ("name", "bucket", "identifier", "family", "cidrBlock", "privateIp", "domainName")
_OF_SOMETHING_ELSE = ("ownerId", "accountId", "registryId", "availabilityZoneId", "tenancyId")
_LABELS = ("description", "displayName", "name", "namePrefix", "tags", "freeformTags")


@dataclass(frozen=True, eq=False)
class Target:
    """A resource that the generated code can refer to."""

    terraform: TerraformResource
    kind: ResourceClass
    outputs: Mapping[str, Any]
    position: int
    """Only a later resource may refer to it. Components' children come first."""


@dataclass(frozen=True)
class _Source:
    target: Target
    key: str
    """The last key of its path."""
    attribute: Attribute
    is_input: bool


class References:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._by_identifier: dict[str, list[_Source]] = defaultdict(list)
        self._anywhere: dict[str, list[_Source]] = defaultdict(list)
        self._by_block: dict[tuple[str, str], list[_Source]] = defaultdict(list)
        for target in targets:
            for value, source in _sources(target):
                self._by_block[target.terraform.block, value].append(source)
                self._anywhere[value].append(source)
                if _identifies(source):
                    self._by_identifier[value].append(source)
        # Any number of resources may repeat a VPC's id, and only the VPC has it as its own.
        for value, sources in self._by_identifier.items():
            own = [source for source in sources if source.key in ("id", "arn")]
            self._by_identifier[value] = own or sources

    def whole(self, user: Target, path: PropertyPath, text: str) -> Attribute | None:
        """The attribute that an input is a copy of."""
        if _GENERATED.fullmatch(text):
            return self._best(user, path, self._by_identifier.get(text, []))
        if path[0] in _LABELS and not user.kind.token.endswith(":Record"):
            return None
        sources = [
            source
            for block in user.terraform.dependencies
            for source in self._by_block.get((block, text), ())
            if _identifies(source) and _shared_words(path, source)
        ]
        return self._best(user, path, sources)

    def of_output(self, name: str, path: PropertyPath, text: str) -> Attribute | None:
        """A state does not say what an output depends on, so its name must fit."""
        named = (name, *path)
        if _GENERATED.fullmatch(text):
            return self._best(None, named, self._by_identifier.get(text, []))
        sources = [
            source
            for source in self._anywhere.get(text, ())
            if _words_of(named) & _words_of((source.key,))
        ]
        return self._best(None, named, sources)

    def of_secret(self, user: Target | None, text: str) -> Attribute | None:
        """The resource that generated a secret, such as an access key."""
        sources = [source for source in self._anywhere.get(text, ()) if not source.is_input]
        return self._best(user, (), sources)

    def pieces(self, user: Target | None, text: str) -> list[str | Attribute]:
        """The text, cut at each id or ARN within it."""
        pieces: list[str | Attribute] = []
        end = 0
        for match in _GENERATED.finditer(text):
            for start in _starts(match[0]):
                if found := self._best(user, (), self._by_identifier.get(start, [])):
                    pieces += [text[end : match.start()], found]
                    end = match.start() + len(start)
                    break
        return [piece for piece in (*pieces, text[end:]) if piece]

    def _best(
        self, user: Target | None, path: PropertyPath, sources: Sequence[_Source]
    ) -> Attribute | None:
        """Many resources repeat an id, as a bucket's settings do. The first of them owns it."""

        def fit(source: _Source) -> tuple[Any, ...]:
            wanted = _words_of(path)
            return (
                -len(wanted & _words_of(tuple(type_words(source.target.terraform)))),
                source.target.position,
                -len(wanted & _words_of((source.key,))),
                source.key not in ("arn", "name", "bucket"),
            )

        earlier = (
            source for source in sources if not user or source.target.position < user.position
        )
        best = min(earlier, key=fit, default=None)
        return best.attribute if best else None


def _sources(target: Target) -> Iterator[tuple[str, _Source]]:
    for key, value in target.outputs.items():
        is_input = key != "id" and target.kind.inputs.get(key) is not None
        if key == "id" and isinstance(value, str):
            yield value, _Source(target, key, Attribute(target, ".id"), is_input)
        elif isinstance(value, str) or not is_input:
            for path, last, text in _texts({key: value}, target.kind.outputs, "", key):
                yield text, _Source(target, last, Attribute(target, path), is_input)


def _texts(
    value: Any, fields: Fields | None, path: str, key: str
) -> Iterator[tuple[str, str, str]]:
    """Each string, after its Python path and its last key."""
    if isinstance(value, str) and value:
        yield path, key, value
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _texts(member, fields, f"{path}[{index}]", key)
    elif isinstance(value, dict) and fields:
        for name, member in value.items():
            if field := fields.get(name):
                yield from _texts(member, field.block, f"{path}.{field.name}", name)


def _identifies(source: _Source) -> bool:
    if source.is_input:
        noun = type_words(source.target.terraform)[-1]
        return source.key in (*_OWN_INPUTS, f"{noun}Name")
    return bool(_IDENTIFYING.search(source.key)) and source.key not in _OF_SOMETHING_ELSE


def _shared_words(path: PropertyPath, source: _Source) -> frozenset[str]:
    """A name can be equal by chance, so the field must speak of that type or attribute."""
    key = () if source.key in ("id", "name") else (source.key,)
    return _words_of(path) & _words_of((*type_words(source.target.terraform), *key))


@cache
def _words_of(path: PropertyPath) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in words(*path))


def _starts(text: str) -> Iterator[str]:
    """The text, and then each shorter start of it, as in a bucket's ARN before `/*`."""
    yield text
    yield from (text[: cut.start()] for cut in reversed(list(re.finditer("[/:]", text))))
