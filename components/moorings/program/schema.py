"""The JSON Schema of a stack's file, `Pulumi.STACK.yaml`."""

import json
import re
from collections.abc import Iterable, Iterator

from moorings.arguments.base import Tagged
from moorings.arguments.json_schema import SECRET, Describer, Schema, described
from moorings.aws import GitLabSettings, NetworkArgs
from moorings.oci import OkeClusterSettings, OkeNetworkArgs
from moorings.oci.hosts.args import BastionSettings, OperatorSettings
from moorings.program import SECTIONS
from moorings.program.existing_vpc import ExistingVpc
from moorings.program.fleets import FleetSettings, SharedSettings
from moorings.program.oke_settings import OkeSettings
from moorings.settings_keys import NAMESPACE

_OKE_PARTS = {
    "cluster": OkeClusterSettings,
    "network": OkeNetworkArgs,
    "bastion": BastionSettings,
    "operator": OperatorSettings,
}
_MEANINGS = {
    "network": "The VPC for GitLab and its runners: `zones` for a new one, or `vpcId` for yours.",
    "gitlab": "A GitLab server.",
    "runners": "GitLab runner fleets.",
    "oke": "A Kubernetes cluster on Oracle Cloud, with its network and hosts.",
    "tags": "Tags for every system's resources. On a change: Updates the tags.",
    "removed": "The systems to delete, such as `runners` or `oke.bastion`. A missing section may "
    "be a typo, so a removal is refused until it is listed here.",
}
_PULUMIS_KEYS = {
    "encryptionsalt": {"type": "string", "description": "Written by Pulumi, for a passphrase."},
    "secretsprovider": {"type": "string", "description": "What encrypts the stack's secrets."},
    "encryptedkey": {"type": "string", "description": "Written by Pulumi, for that provider."},
    "environment": {"description": "The ESC environments to import."},
}


def schema_text(project: str) -> str:
    return json.dumps(stack_schema(project), indent=2) + "\n"


def stack_schema(project: str) -> Schema:
    sections = _sections()
    references = {name: {"$ref": f"#/definitions/{name}"} for name in sections}
    names = "|".join(sections)
    # The project's namespace may be left out, and also holds the team's own keys.
    own = f"(?:{_literally(project)}:)?"
    patterns: Schema = {
        **{f"^(?:{NAMESPACE}:)?{name}$": references[name] for name in sections},
        rf"^{own}(?:{names})[.\[]": False,
        f"^{own}(?!(?:{names})$)(?:{'|'.join(_typos(sections))})$": {
            "anyOf": [{"type": ["string", "number", "boolean"]}, SECRET],
            "errorMessage": f"This is one typo away from a section: {', '.join(sections)}.",
        },
    }
    if project != NAMESPACE:
        patterns[f"^{NAMESPACE}:(?!(?:{names})$)"] = False
    config = {
        "type": ["object", "null"],
        "properties": {f"{project}:{name}": references[name] for name in sections},
        "patternProperties": patterns,
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by `moorings schema`. Write it again after upgrading Moorings.",
        "title": f"A stack of {project}",
        "type": ["object", "null"],
        "properties": {"config": config, **_PULUMIS_KEYS},
        "patternProperties": {":": False},  # A setting that has slipped out of `config`.
        "definitions": sections,
    }


def _sections() -> dict[str, Schema]:
    describe = Describer().arguments
    runners, oke = describe(SharedSettings), describe(OkeSettings)
    fleet = Describer(null_unsets=True).arguments(FleetSettings)
    runners["properties"]["fleets"]["additionalProperties"] = fleet
    for key, kind in _OKE_PARTS.items():
        part = oke["properties"][key]
        part |= describe(kind) | {"type": part["type"]}
    sections = {
        "network": {"anyOf": [describe(NetworkArgs), describe(ExistingVpc)]},
        "gitlab": describe(GitLabSettings),
        "runners": runners,
        "oke": oke,
        "tags": describe(Tagged)["properties"]["tags"],
        "removed": {"type": ["array", "string"], "items": {"type": "string"}},
    }
    return {name: sections[name] | described(_MEANINGS[name]) for name in SECTIONS}


def _typos(names: Iterable[str]) -> Iterator[str]:
    """Patterns for each name with a letter wrong, dropped, added or swapped with the next."""
    for name in names:
        for index, letter in enumerate(name):
            before, after = name[:index], name[index + 1 :]
            yield f"{before}[^:]?{after}"
            yield f"{before}{letter}[^:]{after}"
            if after:
                yield f"{before}{after[0]}{letter}{after[1:]}"


def _literally(text: str) -> str:
    """`re.escape` also escapes `-`, which JavaScript's Unicode patterns refuse."""
    return re.escape(text).replace(r"\-", "-")
