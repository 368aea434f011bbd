"""Turns a value into Python: a reference, a secret from the config, a file, or a literal."""

import base64
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import PropertyPath, parse_path, texts_in
from moorings_cli.migrate.plain.naming import Namespace, words
from moorings_cli.migrate.plain.python import Attribute, Call, Name, nodes_in
from moorings_cli.migrate.plain.references import References, Target
from moorings_cli.migrate.plain.sdk import Fields
from moorings_cli.migrate.plain.secrets import Secrets

SECRET = Name("config.require_secret", "config")
SECRET_OBJECT = Name("config.require_secret_object", "config")
_FORMAT = Name("pulumi.Output.format", "pulumi")
# Providers compare these as JSON, so their layout is free.
_JSON_INPUT = re.compile(
    r"(?i)(policy|policies|policyDocument|containerDefinitions|eventPattern|definition"
    r"|dashboardBody)$"
)
_MOST_LINES_INLINE = 2


@dataclass
class Assets:
    """What the code reads from outside itself."""

    config: dict[str, Any] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    _keys: Namespace = field(default_factory=lambda: Namespace(["package"]))
    _key_of_secret: dict[str, str] = field(default_factory=dict)

    def keep(self, name: str, value: Any) -> str:
        key = self._keys.take(name)
        self.config[key] = value
        return key

    def keep_secret(self, name: str, text: str, shared: bool = True) -> str:
        """Unless it is `shared`, an equal secret gets a key of its own."""
        if not shared or text not in self._key_of_secret:
            self._key_of_secret[text] = key = self._keys.take(name)
            self.secrets[key] = text
        return self._key_of_secret[text]

    def keep_file(self, name: str, text: str) -> str:
        kinds = {"#!": ".sh", "#cloud-config": ".yaml", "{": ".json"}
        suffix = next((kinds[start] for start in kinds if text.startswith(start)), ".txt")
        file = self._keys.take(name) + suffix
        self.files[file] = text.encode()
        return file


@dataclass(frozen=True)
class Expressions:
    """For one resource's inputs, or one output of the stack."""

    name: str
    user: Target | None
    """None for an output."""
    marked: Mapping[str, Collection[str]]
    """By input, the texts that Terraform or the provider calls sensitive."""
    references: References
    secrets: Secrets
    assets: Assets

    def of(
        self, value: Any, path: PropertyPath, block: Fields | None = None, label: str = ""
    ) -> Any:
        """`label` names the value where its key does not, as in {"name": ..., "value": ...}."""
        if isinstance(value, list):
            return [self.of(member, (*path, at), block) for at, member in enumerate(value)]
        if isinstance(value, dict):
            return dict(self._member(value, key, path, block) for key in value)
        return self._text(value, path, label) if isinstance(value, str) and value else value

    def _member(
        self, holder: Mapping[str, Any], key: str, path: PropertyPath, block: Fields | None
    ) -> tuple[str, Any]:
        known = block.get(key) if block else None
        name = known.name if known else key
        if key == "version" and (latest := self._latest_version(holder)):
            return name, Call(_FORMAT, ["{0}", latest])
        label = str(holder.get("name", "")) if key == "value" else ""
        return name, self.of(holder[key], (*path, key), known.block if known else None, label)

    def _latest_version(self, holder: Mapping[str, Any]) -> Attribute | None:
        """With a literal version, an edit to a launch template would never reach its users."""
        for text in texts_in([holder.get(key) for key in ("id", "launchTemplateId", "name")]):
            found = self.user and self.references.whole(self.user, ("launchTemplate",), text)
            if found and str(found.resource.outputs.get("latestVersion")) == holder["version"]:
                return Attribute(found.resource, ".latest_version")
        return None

    def _text(self, text: str, path: PropertyPath, label: str) -> Any:
        keys = [step for step in path if isinstance(step, str)]
        if found := (
            self.references.whole(self.user, path, text)
            if self.user
            else self.references.of_output(self.name, path, text)
        ):
            return found
        if text in self.marked.get(str(path[0]), ()):
            return self._secret(text, keys)
        if self.user and path in map(parse_path, lifecycle.of(self.user.kind.token).user_data):
            is_secret = self.secrets.in_boot_data(text)
            return self._secret(text, keys) if is_secret else self._file(text, keys)
        if self.user and (document := as_document(keys[-1], text)):
            members = self.of(document, (*path, "json"))
            waits = any(isinstance(node, Attribute | Call) for node in nodes_in(members))
            dumps = (
                Name("pulumi.Output.json_dumps", "pulumi") if waits else Name("json.dumps", "json")
            )
            return Call(dumps, [members])
        if self.secrets.is_secret(label or keys[-1], text):
            return self._secret(text, keys)
        pieces = self.references.pieces(self.user, text)
        if found_within := [piece for piece in pieces if isinstance(piece, Attribute)]:
            return Call(_FORMAT, [_template(pieces), *found_within])
        return self._file(text, keys) if text.count("\n") > _MOST_LINES_INLINE else text

    def _secret(self, text: str, keys: list[str]) -> Any:
        is_distinctive = self.secrets.holds_one(text)
        if is_distinctive and (generator := self.references.of_secret(self.user, text)):
            return generator
        return Call(SECRET, [self.assets.keep_secret(self._asset(keys), text, is_distinctive)])

    def _file(self, text: str, keys: list[str]) -> Any:
        with suppress(ValueError):
            plain = base64.b64decode(text, validate=True).decode()
            if base64.b64encode(plain.encode()).decode() == text:
                name = self.assets.keep_file(self._asset(keys), plain)
                return Call(Name("files.base64_of", "files"), [name])
        return Call(
            Name("files.text_of", "files"), [self.assets.keep_file(self._asset(keys), text)]
        )

    def _asset(self, keys: list[str]) -> str:
        return "_".join(dict.fromkeys(words(self.name, keys[-1])))


def as_document(key: str, text: str) -> Any:
    """The content of an input that holds JSON. None for any other."""
    if _JSON_INPUT.search(key) and text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json.loads(text)
    return None


def _template(pieces: list[str | Attribute]) -> str:
    numbers = iter(range(len(pieces)))
    return "".join(
        re.sub("[{}]", r"\g<0>\g<0>", piece) if isinstance(piece, str) else f"{{{next(numbers)}}}"
        for piece in pieces
    )
