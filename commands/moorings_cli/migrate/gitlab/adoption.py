"""A GitLab server's imports and settings, as its parts add to them."""

from collections.abc import Iterable
from typing import Any

from moorings.aws.gitlab import children
from moorings.lifecycle.children import Child
from moorings_cli.migrate.recognised import Component, RecognisedSystem
from moorings_cli.migrate.terraform_state import State, TerraformResource


class Adoption:
    def __init__(self, state: State, host: TerraformResource) -> None:
        self.state = state
        self.host = host
        self.component = Component(children.COMPONENT, "gitlab")
        self.system = RecognisedSystem("gitlab", "GitLab server", host, hosts=[host])
        self.settings: dict[str, Any] = {}
        self.explicitly_empty: list[str] = []
        """Settings to write as an empty list, in place of their default."""
        self.network: dict[str, Any] = {"privateSubnetIds": [host["subnet_id"]]}

    def adopt(self, resource: TerraformResource, child: Child, **options: Any) -> None:
        self.system.adopt(resource, self.component, child, **options)

    def refer(self, kind: str, value: str, role: str, path: str = "id") -> None:
        self.system.refer(self.state.find(kind, value, path), role)

    def keep_security_groups(self, setting: str, ids: Iterable[str]) -> None:
        """The existing groups stay attached, so that nobody loses access."""
        self.settings[setting] = sorted(set(ids))
        for group_id in self.settings[setting]:
            self.refer("aws_security_group", group_id, f"one of gitlab.{setting}")
