"""Tells which of a state's values are secret: the marked ones, their copies, and likely ones."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from moorings.lifecycle import payloads
from moorings.lifecycle.properties import WILDCARD, PropertyPath, texts_in, values_at
from moorings_cli.migrate.helpers import SECRET_ATTRIBUTES
from moorings_cli.migrate.terraform_state import State, TerraformResource

# A shorter secret, such as "true", would turn up all over.
_SHORTEST_TRACED = 8
_WORDS = (
    r"pass(?:word|wd|phrase)?|pwd|secret|token|credentials?"
    r"|(?:api|access|private|licen[cs]e|secret)[_-]?key"
)
_SECRET_NAME = re.compile(rf"(?i)(?:{_WORDS})(?:[_-]?(?:base64|string|value|key))?$|dsn$")
_SECRET_TEXT = re.compile(
    rf"""(?ix)
    (?:{_WORDS}) [\w-]{{0,30}} [\\"'\]\ ]{{0,4}}
      (?:=>?|:(?=[\\"'\ ])) [\\"'\ ]{{0,4}} [^\s\\"'$\[{{]
    | --[\w-]{{0,30}} (?:{_WORDS}) \ +[^\s$-]
    | ://[^/\s:@]{{0,100}}:[^/\s@]{{1,200}}@
    | PRIVATE\ KEY----- | \bBearer\ \w | hooks\.slack\.com/
    | (?-i: \b(?:gl(?:pat|rt|dt|oas)-|gh[opsu]_|xox[abps]-|AKIA) [\w-]{{16}} )
    """
)
_ARN = re.compile(r"arn:[\w-]+:[^\s\"']*")
_NOT_A_CREDENTIAL = re.compile(r"(?i)(?:client|creation|idempotency|lock)_?token")
_LIKELY_IN_BOOT_DATA = re.compile(rf"(?i)(?:{_WORDS})".encode())


class Secrets:
    def __init__(self, state: State) -> None:
        self._public = {
            resource[key]
            for resource in state.managed
            if resource.type not in SECRET_ATTRIBUTES and not resource.type.startswith("random_")
            for key in ("id", "arn", "name")
            if isinstance(resource[key], str)
        }
        self._by_start: dict[str, set[str]] = {}
        for resource in state.managed:
            # A parameter's value is always marked, though only a SecureString's is a secret.
            if resource.type != "aws_ssm_parameter" or resource["type"] == "SecureString":
                self.trace(marked_in(resource))
            self.trace(_named_as_secrets(resource.attributes))
        for output in state.outputs.values():
            if output.sensitive and isinstance(output.value, str):
                self.trace([output.value])

    def trace(self, secrets: Iterable[str]) -> None:
        """Any text that holds one of these is secret too."""
        for secret in secrets:
            if len(secret) >= _SHORTEST_TRACED and secret not in self._public:
                self._by_start.setdefault(secret[:_SHORTEST_TRACED], set()).add(secret)

    def holds_one(self, text: str) -> bool:
        return bool(self._by_start) and any(
            text.startswith(secret, at)
            for at in range(len(text) - _SHORTEST_TRACED + 1)
            for secret in self._by_start.get(text[at : at + _SHORTEST_TRACED], ())
        )

    def is_secret(self, name: str, text: str) -> bool:
        """`name` is the field or map key that holds the text."""
        if not text or text in self._public:
            return False
        looks_like_one = _is_credential(name, text) or _SECRET_TEXT.search(_ARN.sub("$", text))
        return bool(looks_like_one) or self.holds_one(text)

    def in_boot_data(self, text: str) -> bool:
        """A script can hold a secret in any form, so one mention of the word is enough."""
        return any(
            _LIKELY_IN_BOOT_DATA.search(layer) or self.is_secret("", layer.decode("latin-1"))
            for layer in payloads.layers(payloads.decoded(text))
        )


def _is_credential(name: str, text: str) -> bool:
    is_named_so = _SECRET_NAME.search(name) and not _NOT_A_CREDENTIAL.fullmatch(name)
    return bool(is_named_so) and not _ARN.fullmatch(text)


def _named_as_secrets(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, member in value.items():
            yield from _named_as_secrets(member, key)
    elif isinstance(value, list):
        for member in value:
            yield from _named_as_secrets(member, name)
    elif isinstance(value, str) and _is_credential(name, value):
        yield value


def marked_in(resource: TerraformResource) -> Iterator[str]:
    own = [(name,) for name in SECRET_ATTRIBUTES.get(resource.type, ())]
    return texts_at(resource.attributes, [*resource.sensitive, *own])


def texts_at(values: Mapping[str, Any], paths: Sequence[PropertyPath]) -> Iterator[str]:
    """An index stands for all, since sets are reordered."""
    for path in paths:
        pattern = tuple(WILDCARD if isinstance(step, int) else step for step in path)
        yield from texts_in(values_at(values, pattern))
