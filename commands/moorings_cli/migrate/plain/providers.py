"""Works out each Terraform provider's region, account and default tags from its resources."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from moorings.lifecycle.properties import is_secret, plain_secret, revealed
from moorings_cli.migrate.plain.naming import Namespace, identifier, words
from moorings_cli.migrate.plain.package import config_key
from moorings_cli.migrate.terraform_state import TerraformResource

_ARN = re.compile(r"arn:[\w-]+:[\w-]+:(?P<region>[a-z0-9-]*):(?P<account>\d*):")
_ADDRESS = re.compile(r'(?P<module>.*?)\.?provider\["[^"]*"\]\.?(?P<alias>.*)')


@dataclass(eq=False)
class Provider:
    package: str
    name: str | None
    """Its variable and logical name. None for the default provider."""
    settings: dict[str, Any] = field(default_factory=dict)
    """What the state shows, by Pulumi's keys."""
    questions: dict[str, str] = field(default_factory=dict)
    """What it does not show: `region`, or the `roleArn` that leads into another account."""

    @property
    def default_tags(self) -> Mapping[str, str]:
        return self.settings.get("defaultTags", {}).get("tags") or {}

    def config_key(self, setting: str) -> str:
        """Where the stack's config holds a setting."""
        if self.name is None:
            return f"{self.package}:{setting}"
        return config_key("_".join([self.name, *words(setting)]))

    def arguments(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        """An explicit provider's inputs. `answers` has a value for each question."""
        given = dict(answers)
        if role := given.pop("roleArn", None):
            given["assumeRoles"] = [{"roleArn": role}]
        return self.settings | given

    def stored_inputs(self, config: Mapping[str, Any]) -> dict[str, Any]:
        if self.name is None:
            keys = (key.partition(":") for key in config)
            inputs = {
                name: config[self.config_key(name)]
                for space, _, name in keys
                if space == self.package
            }
        else:
            inputs = self.arguments(
                {key: revealed(config[self.config_key(key)]) for key in self.questions}
            )
        return {key: _as_stored(value) for key, value in inputs.items()} | {
            "version": self._version
        }

    @property
    def logical_name(self) -> str:
        return self.name or f"default_{self._version.replace('.', '_')}"

    @property
    def _version(self) -> str:
        return version(f"pulumi_{self.package}")


def providers_of(
    resources: Sequence[TerraformResource], anchors: Sequence[TerraformResource]
) -> dict[TerraformResource, Provider]:
    """Components use the default provider, so that is the provider of their `anchors`."""
    users: dict[tuple[str, str], list[TerraformResource]] = defaultdict(list)
    for resource in resources:
        users[_key(resource)].append(resource)
    # The shortest address has no alias.
    candidates = [*map(_key, anchors), *sorted(users, key=lambda key: len(key[1]))]
    defaults = dict(reversed(candidates))
    main_account = _commonest(map(_account, users.get(("aws", defaults.get("aws", "")), [])))

    names = Namespace()
    providers: dict[TerraformResource, Provider] = {}
    for (package, address), own in users.items():
        name = None
        if defaults[package] != address:
            parts = _ADDRESS.fullmatch(address)
            alias = words(*parts.group("module", "alias")) if parts else []
            name = names.take(identifier([package, *(alias or ["main"])], package))
        provider = Provider(package, name)
        if package == "aws":
            _describe_aws(provider, own, main_account)
        if "region" not in provider.settings:
            provider.questions["region"] = f"The region of Terraform's {name or package} provider"
        providers |= dict.fromkeys(own, provider)
    return providers


def region_of(resource: TerraformResource) -> str | None:
    """AWS provider 6 stores it. Before that, only an ARN shows it."""
    arn = _ARN.match(str(resource["arn"]))
    return resource["region"] or (arn and arn["region"]) or None


def _describe_aws(provider: Provider, own: Sequence[TerraformResource], main_account: Any) -> None:
    if region := _commonest(map(region_of, own)):
        provider.settings["region"] = region
    if account := _commonest(map(_account, own)):
        provider.settings["allowedAccountIds"] = [account]
        if main_account not in (None, account):
            provider.questions["roleArn"] = f"The role to assume in account {account}"
    if tags := _default_tags(own):
        provider.settings["defaultTags"] = {"tags": tags}


def _default_tags(resources: Sequence[TerraformResource]) -> dict[str, str]:
    """The tags that every taggable resource has, and that some resource did not set itself."""
    tagged = [resource for resource in resources if isinstance(resource["tags_all"], dict)]
    inherited = {
        key: value
        for resource in tagged
        for key, value in resource["tags_all"].items()
        if key not in (resource["tags"] or {})
    }
    return {
        key: inherited[key]
        for key in sorted(inherited)
        if all(key in resource["tags_all"] for resource in tagged)
    }


def _as_stored(setting: Any) -> Any:
    """The engine stores each of a provider's settings as text."""
    value = revealed(setting)
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    return plain_secret(text) if is_secret(setting) else text


def _key(resource: TerraformResource) -> tuple[str, str]:
    return resource.type.partition("_")[0], resource.provider


def _account(resource: TerraformResource) -> str | None:
    arn = _ARN.match(str(resource["arn"]))
    return arn["account"] if arn else None


def _commonest(values: Iterable[str | None]) -> str | None:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
