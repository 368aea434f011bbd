"""Finds a stack's snapshots in each of its regions, prints them, and prunes them."""

import json
import re
import sys
from collections.abc import Sequence

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from moorings.aws.gitlab import children
from moorings.component.stored import StoredResource
from moorings_cli.asking import confirm
from moorings_cli.engine import Engine
from moorings_cli.exits import CouldNotRun
from moorings_cli.snapshots.catalogue import Snapshot, newest_first, prunable, snapshots_in
from moorings_cli.status.aws_clients import AwsClients
from moorings_cli.stored_gitlab import StoredGitLab, gitlab_servers

_SNAPSHOT_ID = re.compile(r"\bsnap-[0-9a-f]+")


def in_region(region: str) -> list[Snapshot]:
    """Of every GitLab. It needs no stack, whose state may be lost with its region."""
    return snapshots_in(boto3.client("ec2", region_name=region), "*")


class StackSnapshots:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        stored = engine.stored_resources()
        self._servers = [each for each in gitlab_servers(stored) if each.at_home]
        if not self._servers:
            raise CouldNotRun(
                "This stack has no GitLab deployed. To list every GitLab's snapshots in a region, "
                "add --region."
            )
        self._clients = AwsClients(stored)
        for server in self._servers:
            self._clients.require_account_of(server.resources)

    def everywhere(self) -> list[Snapshot]:
        """A region that does not answer must not hide the copies in another."""
        found, failures = [], []
        for server in self._servers:
            places = [server.at_home, *server.like(children.COPY_VAULT)]
            for region, place in {each["outputs"]["region"]: each for each in places}.items():
                try:
                    found += self._at(server, place)
                except (BotoCoreError, ClientError) as error:
                    failures.append(f"Could not ask {region}: {error}")
        if failures and not found:
            raise CouldNotRun("\n".join(failures))
        for failure in failures:
            print(f"warning: {failure}", file=sys.stderr)
        return found

    def prune(self, keep: int, asks: bool) -> None:
        named = self._named_in_settings()
        doomed = [
            (server, snapshot)
            for server in self._servers
            for snapshot in prunable(self._own(server), keep, named)
        ]
        if not doomed:
            print("There is no upgrade snapshot to delete.")
            return
        print(table([snapshot for _, snapshot in doomed]), flush=True)
        if asks:
            confirm("Delete these for good? [y/N]", "y", "yes")
        for server, snapshot in doomed:
            self._clients.of(server.at_home, "ec2").delete_snapshot(SnapshotId=snapshot.id)
            print(f"Deleted {snapshot.id}.")

    def _at(self, server: StoredGitLab, place: StoredResource) -> list[Snapshot]:
        volumes = {
            *(each["id"] for each in server.like(children.VOLUME)),
            server.outputs.get("volumeId"),
        }
        ec2 = self._clients.of(place, "ec2")
        return snapshots_in(ec2, server.owner, sorted(filter(None, volumes)))

    def _own(self, server: StoredGitLab) -> list[Snapshot]:
        """A volume that was handed over also has snapshots that another stack took."""
        return snapshots_in(self._clients.of(server.at_home, "ec2"), server.owner)

    def _named_in_settings(self) -> set[str]:
        """By this stack, or by another of the project's, such as a drill."""
        any_stack = self._engine.project().stack_file("*")
        files = any_stack.parent.glob(any_stack.name)
        texts = [each.read_text(encoding="utf-8", errors="replace") for each in files]
        return set(_SNAPSHOT_ID.findall(" ".join([self._engine.run("config", "--json"), *texts])))


def table(snapshots: Sequence[Snapshot]) -> str:
    if not snapshots:
        return "There are no snapshots."
    rows = [
        ["SNAPSHOT", "TAKEN (UTC)", "VERSION", "REGION", "KIND", "OF"],
        *(
            [
                each.id,
                f"{each.taken:%Y-%m-%d %H:%M}",
                each.release,
                each.region,
                each.kind + ("" if each.is_complete else ", incomplete"),
                each.owner or each.volume_id,
            ]
            for each in newest_first(snapshots)
        ),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def as_json(snapshots: Sequence[Snapshot]) -> str:
    entries = [
        {
            "id": each.id,
            "taken": each.taken.isoformat(),
            "release": each.release,
            "region": each.region,
            "kind": each.kind,
            "complete": each.is_complete,
            "owner": each.owner,
        }
        for each in newest_first(snapshots)
    ]
    return json.dumps({"snapshots": entries}, indent=2)
