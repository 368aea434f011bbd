"""Reaches AWS the way that a resource's provider does."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import boto3


class AwsClients:
    def __init__(self, stored: Sequence[Mapping[str, Any]]) -> None:
        self._settings = {
            f"{each['urn']}::{each.get('id')}": each.get("inputs", {}) for each in stored
        }
        self._sessions: dict[str, Any] = {}

    def of(self, resource: Mapping[str, Any], service: str) -> Any:
        provider = resource["provider"]
        if provider not in self._sessions:
            self._sessions[provider] = _session(self._settings.get(provider, {}))
        region = resource["outputs"].get("region") or resource["outputs"]["arn"].split(":")[3]
        return self._sessions[provider].client(service, region_name=region)


def _session(settings: Mapping[str, Any]) -> Any:
    session = boto3.Session(profile_name=settings.get("profile"))
    roles = settings.get("assumeRoles") or []
    for role in json.loads(roles) if isinstance(roles, str) else roles:
        keys = session.client("sts").assume_role(
            RoleArn=role["roleArn"],
            RoleSessionName=role.get("sessionName") or "moorings-status",
            **({"ExternalId": role["externalId"]} if role.get("externalId") else {}),
        )["Credentials"]
        session = boto3.Session(keys["AccessKeyId"], keys["SecretAccessKey"], keys["SessionToken"])
    return session
