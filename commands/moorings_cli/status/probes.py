"""Chooses the probes for a stack, and loads only the SDKs that they need."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from moorings import lifecycle
from moorings.aws.gitlab.children import ADDRESSES_OUTPUT, ISOLATED_OUTPUT
from moorings.lifecycle.urns import name_of
from moorings_cli.shared.engine import Engine
from moorings_cli.shared.observations import Observation, Probe
from moorings_cli.status.groups import GroupProbe
from moorings_cli.status.oke import OkeProbe

Stored = Sequence[Mapping[str, Any]]

_NOTES = {
    lifecycle.UNVERIFIED: "It was adopted, so its boot is unverified until the cutover.",
    lifecycle.BEHIND: "Its hosts run older boot scripts. The next new host gets today's: to ask "
    "for one, increase bootRevision.",
    ISOLATED_OUTPUT: "It has another server's data, so it is isolated until it is promoted.",
}


def probes_for(engine: Engine, stored: Stored) -> list[Probe]:
    probes: list[Probe] = [lambda: _from_state(stored), OkeProbe(engine, stored)]
    if any(resource["type"].startswith("aws:") for resource in stored):
        probes += _aws_probes(stored)
    return probes


def _from_state(stored: Stored) -> Iterator[Observation]:
    for resource in stored:
        if resource.get("pendingReplacement"):
            message = "An update deleted this and failed before replacing it. Run `pulumi up`."
            yield Observation(name_of(resource["urn"]), "failed", message)
        outputs = resource.get("outputs", {}) if resource["type"].startswith("moorings:") else {}
        for output, message in _NOTES.items():
            if outputs.get(output):
                yield Observation(name_of(resource["urn"]), "note", message)


def _aws_probes(stored: Stored) -> Iterator[Probe]:
    from moorings_cli.shared.aws_clients import AwsClients
    from moorings_cli.shared.gitlab_probe import GitLabProbe
    from moorings_cli.shared.host_probe import HostProbe
    from moorings_cli.shared.stored_gitlab import gitlab_servers
    from moorings_cli.status.backups import BackupProbe
    from moorings_cli.status.newer import NewerProbe
    from moorings_cli.status.possessions import PossessionProbe

    clients = AwsClients(stored)
    by_id = {resource.get("id"): resource for resource in stored}
    for resource in stored:
        if resource["type"] == lifecycle.SCALING_GROUP:
            yield GroupProbe(
                resource, clients.of(resource, "autoscaling"), clients.of(resource, "ec2")
            )
    for server in gitlab_servers(stored):
        target_group = by_id.get(server.outputs.get("targetGroupArn", ""))
        has_own_front_end = server.outputs.get(ADDRESSES_OUTPUT) == []
        if place := server.at_home if has_own_front_end else target_group:
            balancing, ec2 = (clients.of(place, service) for service in ("elbv2", "ec2"))
            yield GitLabProbe(server.name, server.outputs, balancing, ec2)
            yield HostProbe(server, ec2)
            yield BackupProbe(server, clients)
            yield PossessionProbe(server, clients)
            yield NewerProbe(server, ec2)
        else:
            message = "Its last update did not finish. Run `pulumi up`."
            yield partial(iter, [Observation(server.name, "failed", message)])
