"""The boot data of a GitLab host: the scripts in `host/`, and the settings that they read."""

import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from hashlib import sha256

from moorings.aws.gitlab.boot import archive
from moorings.aws.gitlab.boot.archive import SCRIPT_DIR
from moorings.aws.gitlab.boot.configuration import declared_gitlab_rb, secret_parameters
from moorings.aws.gitlab.children import HOST_PORTS, MOVED_SSHD_PORT, SSH_PORT
from moorings.aws.gitlab.progress import PROGRESS_TAG
from moorings.aws.gitlab.records import FOR_HOST_TAG
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.aws.gitlab.settings.front_end import FrontEndSettings
from moorings.aws.gitlab.versions import Release, oldest_series_for, postgres_to_leave
from moorings.boot import cloud_config, keeping
from moorings.boot.cloud_config import File
from moorings.lifecycle import REPORT_TAG

METRIC_NAMESPACE = "Moorings/GitLab"

# Stands in for an id that may not exist yet, and has the same length.
_SOME_VOLUME = "vol-" + "0" * 17
# What every host's boot data has gained since Moorings 0.1, whatever its settings.
_ADDED_LINES = (f"PROGRESS_TAG={PROGRESS_TAG}", f"SNAPSHOT_TAG={FOR_HOST_TAG}")


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What buckets, logs and isolation add to a host. An unused one takes no room in user data."""

    own_buckets: Mapping[str, str] = field(default_factory=dict)
    """The buckets that this stack creates, by kind."""
    given_buckets: Mapping[str, str] = field(default_factory=dict)
    log_group: str | None = None
    isolated_from: str | None = None
    """The id of the other server's snapshot that the data came from, until it is promoted."""

    @property
    def is_isolated(self) -> bool:
        return self.isolated_from is not None

    @property
    def buckets(self) -> dict[str, str]:
        return {**self.own_buckets, **self.given_buckets}

    @property
    def writable_buckets(self) -> Mapping[str, str]:
        """An isolated server must not write to a given bucket, which may be the original's."""
        return self.own_buckets if self.is_isolated else self.buckets


_NO_EXTRAS = Extras()


def boot_data(
    settings: GitLabSettings,
    region: str,
    may_format: bool,
    running: str | None,
    extras: Extras = _NO_EXTRAS,
) -> keeping.BootData:
    """`may_format` is true only for a volume that Moorings created blank."""
    inputs = [region, may_format, *filter(None, astuple(extras))]
    return keeping.boot_data(
        settings,
        lambda used: render(used, region, may_format, extras),
        running,
        inputs,
        _ADDED_LINES,
    )


def with_volume(text: str, volume_id: str) -> str:
    return text.replace(f"VOLUME_ID={_SOME_VOLUME}\n", f"VOLUME_ID={volume_id}\n", 1)


def without_volume(text: str, volume_id: str) -> str | None:
    """Puts the placeholder back. None if the boot data is not for this volume."""
    before, line, after = text.partition(f"VOLUME_ID={volume_id}\n")
    return f"{before}VOLUME_ID={_SOME_VOLUME}\n{after}" if line else None


def release_in(text: str) -> Release | None:
    found = re.search(r"^ +RELEASE=(\S+)$", text, re.MULTILINE)
    return Release.parse(found[1]) if found else None


def isolation_in(text: str) -> str | None:
    found = re.search(r"^ +ISOLATED_FROM=(\S+)$", text, re.MULTILINE)
    return found[1] if found else None


def digest(ami: object, text: str) -> str:
    """Stored in volumes' `moorings-deployed` tags, so the formula must not change."""
    return sha256(f"{ami} {text}".encode()).hexdigest()[:12]


def render(
    settings: GitLabSettings, region: str, may_format: bool, extras: Extras = _NO_EXTRAS
) -> str:
    steps = _steps_before_start(settings, extras)
    variables = _variables(settings, region, may_format)
    for needed in steps.values():
        variables |= needed
    if steps:
        variables["BEFORE_START"] = " ".join(steps)
    enabled = ["gitlab.service", "gitlab-upkeep.timer"]
    if settings.cloudwatch_logs and extras.log_group:
        variables["LOG_GROUP"] = extras.log_group
        enabled.append("gitlab-logs.service")
    files = [
        File(f"{SCRIPT_DIR}/settings.env", cloud_config.env_file(variables)),
        File(f"{SCRIPT_DIR}/gitlab.rb", declared_gitlab_rb(settings, region, extras.buckets)),
        archive.packed(),
    ]
    commands = [archive.UNPACK, ["systemctl", "enable", "--now", "--no-block", *enabled]]
    if settings.front_end and settings.front_end.ssh_port == SSH_PORT:
        files.append(File("/etc/ssh/sshd_config.d/10-moorings.conf", f"Port {MOVED_SSHD_PORT}\n"))
        commands.insert(0, ["systemctl", "try-restart", "sshd"])
    return cloud_config.render(
        ssh_keys=[key.strip() for key in settings.admin_ssh_keys],
        files=files,
        commands=commands,
    )


def _steps_before_start(settings: GitLabSettings, extras: Extras) -> dict[str, dict[str, str]]:
    """Each script, with the variables that it reads."""
    steps, uses_s3 = {}, settings.object_storage.enabled
    if extras.isolated_from:
        reach = "yes" if uses_s3 else "no"
        steps["isolate"] = {"ISOLATED_FROM": extras.isolated_from, "MAY_REACH_S3": reach}
    if uses_s3 and settings.registry_domain and "registry" in extras.writable_buckets:
        steps["copy-registry"] = {"REGISTRY_BUCKET": extras.buckets["registry"]}
    return steps


def _variables(settings: GitLabSettings, region: str, may_format: bool) -> dict[str, str]:
    major, minor = oldest_series_for(settings.release.version)
    return {
        "AWS_DEFAULT_REGION": region,
        "DOMAIN": settings.web_domains["web"],
        "GIT_SSH_PORT": str(HOST_PORTS["git"]),
        "HTTP_PORT": str(HOST_PORTS["https"]),
        "IMAGE": settings.image,
        "MAY_FORMAT": "yes" if may_format else "no",
        "METRIC_NAMESPACE": METRIC_NAMESPACE,
        "OLDEST_SERIES": f"{major}.{minor}",
        "POSTGRES": str(postgres_to_leave(settings.release.version)),
        "RELEASE": str(settings.release),
        "PROGRESS_TAG": PROGRESS_TAG,
        "REPORT_TAG": REPORT_TAG,
        "SECRET_PARAMETERS": " ".join(secret_parameters(settings).values()),
        "SNAPSHOT_TAG": FOR_HOST_TAG,
        "VOLUME_ID": _SOME_VOLUME,
        **(_front_end_variables(settings.front_end) if settings.front_end else {}),
    }


def _front_end_variables(front: FrontEndSettings) -> dict[str, str]:
    return {
        "GIT_SSH_PORT": str(front.ssh_port),
        "HTTP_PORT": str(front.http_port),
        "MORE_PORTS": " ".join(f"-p {outer}:{inner}" for outer, inner in front.more_ports),
        # No script reads this. It makes a change to either setting a change of boot data.
        "FRONT_END": f"tls-{front.tls}-{'public' if front.public_address else 'private'}",
    }
