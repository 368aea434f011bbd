"""Does GitLab answer its load balancer, and does its host run the declared release?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from moorings import lifecycle
from moorings.aws.gitlab.children import EXTERNAL_DATABASE_OUTPUT
from moorings.aws.gitlab.guards.stalled import STALLED, blocking_migrations, stall_advice
from moorings.aws.gitlab.progress import PROGRESS_TAG
from moorings.aws.gitlab.versions import Release
from moorings_cli.shared.aws_clients import tags_of
from moorings_cli.shared.observations import Observation, State

_HEALTH: dict[str, State] = {"healthy": "ok", "initial": "waiting", "unhealthy": "waiting"}
_REPORTS: dict[str, tuple[State, str]] = {
    "ready": ("ok", "is ready, with no background migration pending."),
    "migrating": ("waiting", "is running its background migrations."),
    "old-database": (
        "failed",
        "could not upgrade PostgreSQL, which the next major version needs. On the host, run "
        "`sudo docker exec gitlab gitlab-ctl pg-upgrade`.",
    ),
    "starting": ("waiting", "is starting."),
    "refused": ("failed", "refused the data. `sudo journalctl -u gitlab` on the host says why."),
}


@dataclass(frozen=True)
class GitLabProbe:
    name: str
    declared: Mapping[str, Any]
    """The component's outputs."""
    load_balancing: Any
    ec2: Any

    def __call__(self) -> Iterator[Observation]:
        if self.declared["targetGroupArn"]:
            yield self._health()
        yield self.report(if_stalled="failed")

    def _health(self) -> Observation:
        host = self.declared["instanceId"]
        found = self.load_balancing.describe_target_health(
            TargetGroupArn=self.declared["targetGroupArn"]
        )
        targets = {
            target["Target"]["Id"]: target["TargetHealth"]
            for target in found["TargetHealthDescriptions"]
        }
        health = targets.get(host, {"State": "not registered"})
        message = f"The target {host} is {health['State']}. {health.get('Description', '')}"
        return Observation(self.name, _HEALTH.get(health["State"], "failed"), message.strip())

    def report(self, if_stalled: State = "note") -> Observation:
        """Before an upgrade step a stall is only noted: the guard knows which are allowed."""
        volume = self.declared["volumeId"]
        found = self.ec2.describe_volumes(Filters=[{"Name": "volume-id", "Values": [volume]}])
        if not found["Volumes"]:
            message = f"The data volume {volume} is gone. `pulumi preview` names its last snapshot."
            return Observation(self.name, "failed", message)
        tags = tags_of(found["Volumes"][0])
        release, _, report = tags.get(lifecycle.REPORT_TAG, "").partition(" ")
        is_stalled = report.startswith(STALLED)
        if report not in _REPORTS and not is_stalled:
            # A host reports before it starts GitLab, so until then its target is what waits.
            return Observation(self.name, "note", "The host has not reported its version.")
        if release != self.declared["release"]:
            message = (
                f"The last report is from {release}, and {self.declared['release']} is declared."
            )
            return Observation(self.name, "waiting", message)
        state, message = _stall(release, report, if_stalled) if is_stalled else _REPORTS[report]
        if report == "starting" and self._cannot_see_migrations():
            state, message = "note", "has an external database, which only its next host can ask."
        return Observation(self.name, state, f"GitLab {release} {message}")

    def _cannot_see_migrations(self) -> bool:
        """A host from Moorings 0.1, which reports no progress, asks only the bundled database."""
        if not self.declared.get(EXTERNAL_DATABASE_OUTPUT):
            return False
        filters = {"instance-id": self.declared["instanceId"], "tag-key": PROGRESS_TAG}
        found = self.ec2.describe_instances(
            Filters=[{"Name": name, "Values": [value]} for name, value in filters.items()]
        )
        return not found["Reservations"]


def _stall(release: str, report: str, state: State) -> tuple[State, str]:
    if jobs := blocking_migrations(Release.parse(release).version, report):
        return state, stall_advice(jobs)
    return "note", f"is ready. Its next upgrade stop reschedules {report.partition(' ')[2]}."
