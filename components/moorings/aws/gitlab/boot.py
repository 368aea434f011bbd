"""The boot data of a GitLab host: the scripts in `host/`, and the settings that they read."""

import re
from hashlib import sha256

from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.children import HOST_PORTS
from moorings.aws.gitlab.configuration import declared_gitlab_rb, secret_parameters
from moorings.aws.gitlab.versions import Release, oldest_series_for, postgres_to_leave
from moorings.boot import cloud_config, keeping
from moorings.boot.cloud_config import File, packaged
from moorings.lifecycle import REPORT_TAG

METRIC_NAMESPACE = "Moorings/GitLab"

# Stands in for an id that may not exist yet, and has the same length.
_SOME_VOLUME = "vol-" + "0" * 17
_SCRIPT_DIR = "/opt/moorings"
_UNIT_DIR = "/etc/systemd/system"
_SCRIPTS = (
    *("common", "run-gitlab", "mount-volume", "check-version", "write-config"),
    *("grow-filesystem", "report-state", "report-metrics"),
)
_UNITS = ("gitlab.service", "gitlab-upkeep.service", "gitlab-upkeep.timer")


def boot_data(
    settings: GitLabSettings, region: str, may_format: bool, running: str | None
) -> keeping.BootData:
    """`may_format` is true only for a volume that Moorings created blank."""
    return keeping.boot_data(
        settings, lambda each: render(each, region, may_format), running, [region, may_format]
    )


def with_volume(text: str, volume_id: str) -> str:
    return text.replace(f"VOLUME_ID={_SOME_VOLUME}\n", f"VOLUME_ID={volume_id}\n", 1)


def without_volume(text: str, volume_id: str) -> str | None:
    """None for boot data that is not for this volume."""
    before, line, after = text.partition(f"VOLUME_ID={volume_id}\n")
    return f"{before}VOLUME_ID={_SOME_VOLUME}\n{after}" if line else None


def release_in(text: str) -> Release | None:
    found = re.search(r"^ +RELEASE=(\S+)$", text, re.MULTILINE)
    return Release.parse(found[1]) if found else None


def digest(ami: object, text: str) -> str:
    """Volumes' records store this."""
    return sha256(f"{ami} {text}".encode()).hexdigest()[:12]


def render(settings: GitLabSettings, region: str, may_format: bool) -> str:
    return cloud_config.render(
        ssh_keys=[key.strip() for key in settings.admin_ssh_keys],
        files=[
            File(f"{_SCRIPT_DIR}/settings.env", _settings_env(settings, region, may_format)),
            File(f"{_SCRIPT_DIR}/gitlab.rb", declared_gitlab_rb(settings)),
            *(packaged(__package__, f"{name}.sh", _SCRIPT_DIR) for name in _SCRIPTS),
            *(packaged(__package__, name, _UNIT_DIR) for name in _UNITS),
        ],
        commands=[
            ["systemctl", "enable", "--now", "--no-block", "gitlab.service", "gitlab-upkeep.timer"]
        ],
    )


def _settings_env(settings: GitLabSettings, region: str, may_format: bool) -> str:
    major, minor = oldest_series_for(settings.release.version)
    return cloud_config.env_file(
        {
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
            "REPORT_TAG": REPORT_TAG,
            "SECRET_PARAMETERS": " ".join(secret_parameters(settings).values()),
            "VOLUME_ID": _SOME_VOLUME,
        }
    )
