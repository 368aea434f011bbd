"""The GitLab servers in a stack's state."""

from collections.abc import Sequence
from dataclasses import dataclass

from moorings.aws.gitlab import children
from moorings.component.stored import Deployed, StoredResource
from moorings.lifecycle.children import Child
from moorings_cli.engine import name_of, stack_of


@dataclass(frozen=True, kw_only=True)
class StoredGitLab(Deployed):
    stack: str
    """As `PROJECT/STACK`."""

    @property
    def owner(self) -> str:
        """As its volumes and snapshots are tagged."""
        return f"{self.stack}/{self.name}"

    @property
    def at_home(self) -> StoredResource:
        """Any child in the server's own region, to reach that by."""
        elsewhere = (children.COPY_VAULT.type, children.COPY_KEY.type)
        regional = (each for each in self.resources if each.get("outputs", {}).get("region"))
        return next((each for each in regional if each["type"] not in elsewhere), {})

    def like(self, child: Child) -> list[StoredResource]:
        """Every child of its type."""
        return [each for each in self.resources if each["type"] == child.type]


def gitlab_servers(stored: Sequence[StoredResource]) -> list[StoredGitLab]:
    return [
        StoredGitLab(
            name_of(component["urn"]),
            component.get("outputs") or {},
            [each for each in stored if each.get("parent") == component["urn"]],
            stack=stack_of(component["urn"]),
        )
        for component in stored
        if component["type"] == children.COMPONENT
    ]
