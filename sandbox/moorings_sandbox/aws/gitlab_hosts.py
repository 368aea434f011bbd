"""GitLab hosts that report through their tags, as the scripts in their user data would.

Each EC2 call and each tick moves a host on by one phase. It reads its settings from its user data,
and takes no shortcut: it needs its SSM parameters, its volume and its snapshot.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from moto.ec2.models import ec2_backends
from moto.ssm.models import ssm_backends

from moorings_sandbox.faults import Faults

FAILURES = {
    "HostInstall": "Error: Failed to download metadata for repo 'amazonlinux'",
    "HostPull": "toomanyrequests: You have reached your pull rate limit",
    "HostSecrets": "AccessDeniedException when calling the GetParameter operation",
}
ACTIONS = (*FAILURES, "HostData", "HostMigrations")
"""`fail` makes the next host fail there. `hang` makes it stay there until `recover`."""

_VARIABLE = re.compile(r"^ {4}([A-Z_]+)=(.*)$", re.MULTILINE)
_DOWN_SECONDS = 1
_NO_SECRETS = "GitLab stays off: restore config/gitlab-secrets.json"


@dataclass
class _Boot:
    """Kept on moto's instance, and so saved with the cloud."""

    variables: dict[str, str]
    phase: str = "install"
    faults: dict[str, str] = field(default_factory=dict)
    """By action: `fail`, `hang` or nothing. Each is drawn once."""


def advance(faults: Faults) -> None:
    for instance, boot in _hosts():
        if instance.state == "running" and boot.phase != "done":
            boot.phase = _Host(instance, boot, faults).advance() or boot.phase


def recover() -> None:
    """Every host that hangs or fails on order recovers."""
    for _, boot in _hosts():
        boot.faults = dict.fromkeys(boot.faults, "")


def _hosts() -> Iterator[tuple[Any, _Boot]]:
    for _, _, backend in list(ec2_backends.iter_backends()):
        for instance in backend.all_instances():
            if not hasattr(instance, "gitlab_boot"):
                instance.gitlab_boot = _boot_of(instance)
            if instance.gitlab_boot:
                yield instance, instance.gitlab_boot


def _boot_of(instance: Any) -> _Boot | None:
    try:
        text = instance.user_data.decode() if instance.user_data else ""
        variables = {key: " ".join(shlex.split(value)) for key, value in _VARIABLE.findall(text)}
    except ValueError:  # Compressed, or someone else's.
        return None
    return _Boot(variables) if {"RELEASE", "REPORT_TAG", "VOLUME_ID"} <= variables.keys() else None


@dataclass
class _Host:
    """Each phase's method gives the next phase, or None to stay."""

    instance: Any
    boot: _Boot
    faults: Faults

    def advance(self) -> str | None:
        step: Callable[[], str | None] = getattr(self, f"_{self.boot.phase}")
        return step()

    def _install(self) -> str | None:
        return "pull" if self._passes("HostInstall", "installing") else None

    def _pull(self) -> str | None:
        return "configure" if self._passes("HostPull", "pulling") else None

    def _configure(self) -> str | None:
        backend = self.instance.ec2_backend
        ssm = ssm_backends[backend.account_id][backend.region_name]
        for name in self.boot.variables.get("SECRET_PARAMETERS", "").split():
            if not ssm.get_parameter(name):
                self._progress("failed configuring: ParameterNotFound when calling GetParameter")
                return None
        return "attach" if self._passes("HostSecrets", "configuring") else None

    def _attach(self) -> str | None:
        self._progress("prepared")
        attachment = self._volume and self._volume.attachment
        return "open" if attachment and attachment.instance is self.instance else None

    def _open(self) -> str | None:
        tags = {tag["key"]: tag["value"] for tag in self._volume.get_tags()}
        is_made_for_us = tags.get("moorings-source", "adopted") != "adopted"
        is_new = is_made_for_us and self.boot.variables["REPORT_TAG"] not in tags
        if "PROGRESS_TAG" in self.boot.variables and not (is_new or self._has_snapshot()):
            self._progress("awaiting-snapshot")
            return None
        release = self.boot.variables["RELEASE"]
        data = getattr(self._volume, "data", release)
        if _number(data) > _number(release):
            self._progress(f"failed opening: {release} cannot open data at {data}")
            self._report("refused")
            return "done"
        if fault := self._fault("HostData"):
            self._progress(f"failed opening: {_NO_SECRETS}" if fault == "fail" else "starting")
            if fault == "fail":
                self._report("refused")
            return None
        self._volume.data = release
        self._progress("starting")
        self._report("starting")
        return "start"

    def _start(self) -> str | None:
        self._progress(f"serving down={_DOWN_SECONDS}")
        self._report("migrating")
        return "migrate"

    def _migrate(self) -> str | None:
        fault = self._fault("HostMigrations")
        if fault != "hang":
            self._report("stalled BackfillSandbox" if fault else "ready")
        return None if fault else "done"

    def _passes(self, action: str, phase: str) -> bool:
        fault = self._fault(action)
        self._progress(f"failed {phase}: {FAILURES[action]}" if fault == "fail" else phase)
        return not fault

    def _fault(self, action: str) -> str:
        if action not in self.boot.faults:
            fails, hangs = self.faults.fails(action), self.faults.hangs(action)
            self.boot.faults[action] = "fail" if fails else "hang" if hangs else ""
        return self.boot.faults[action]

    @property
    def _volume(self) -> Any:
        return self.instance.ec2_backend.volumes.get(self.boot.variables["VOLUME_ID"])

    def _has_snapshot(self) -> bool:
        wanted = {
            "volume-id": [self._volume.id],
            f"tag:{self.boot.variables['SNAPSHOT_TAG']}": [self.instance.id],
        }
        return bool(self.instance.ec2_backend.describe_snapshots(filters=wanted))

    def _progress(self, words: str) -> None:
        """The scripts of a host from before this tag say nothing of their progress."""
        if key := self.boot.variables.get("PROGRESS_TAG"):
            self.instance.add_tag(key, f"{self.instance.id} {words}")

    def _report(self, state: str) -> None:
        variables = self.boot.variables
        self._volume.add_tag(variables["REPORT_TAG"], f"{variables['RELEASE']} {state}")


def _number(release: str) -> list[int]:
    return [int(part) for part in release.partition("-")[0].split(".")]
