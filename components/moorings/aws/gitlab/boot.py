"""The boot data of a GitLab host: the scripts in `host/`, and the settings that they read."""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from moorings.aws.gitlab import gitlab_rb
from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.children import HOST_PORTS
from moorings.aws.gitlab.gitlab_rb import FileContent, KeyPath
from moorings.aws.gitlab.versions import Release, oldest_series_for
from moorings.boot import cloud_config, keeping
from moorings.boot.cloud_config import File, packaged
from moorings.lifecycle import REPORT_TAG
from moorings.lifecycle.properties import is_unknown

METRIC_NAMESPACE = "Moorings/GitLab"

# Stands in for an id that may not exist yet, and has the same length.
_SOME_VOLUME = "vol-" + "0" * 17
_SCRIPT_DIR = "/opt/moorings"
_UNIT_DIR = "/etc/systemd/system"
_CONTAINER_CONFIG_DIR = "/etc/moorings"
_SCRIPTS = (
    *("common", "run-gitlab", "mount-volume", "check-version", "write-config"),
    *("grow-filesystem", "report-state", "report-metrics"),
)
_UNITS = ("gitlab.service", "gitlab-upkeep.service", "gitlab-upkeep.timer")

_PARAMETER_NAME = re.compile(r"(?!-)[A-Za-z0-9_./-]+")

# GitLab 19.2 moved each site's nginx settings from the first place to the second.
_MAIN_SITE = ("nginx", "gitlab_rails.nginx")
_REGISTRY_SITE = ("registry_nginx", "registry.nginx")
_SITES_MOVED_IN = (19, 2)

_FIXED = "Remove it: the load balancer ends TLS and owns the public ports."
_TRUST = "Remove it: it follows from the load balancer's subnets."
_RESERVED = {
    "external_url": "Set the server's domain instead.",
    "registry_external_url": "Set the server's registry domain instead.",
    "gitlab_rails.gitlab_ssh_host": "Set the server's SSH domain instead.",
    "gitlab_rails.gitlab_shell_ssh_port": _FIXED,
    "letsencrypt.enable": _FIXED,
    **{
        f"{site}.{name}": fix
        for site in (*_MAIN_SITE, *_REGISTRY_SITE)
        for fix, names in {
            _FIXED: ("listen_port", "listen_https", "redirect_http_to_https"),
            _TRUST: ("real_ip_trusted_addresses", "real_ip_header"),
        }.items()
        for name in names
    },
}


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
            File(f"{_SCRIPT_DIR}/gitlab.rb", _gitlab_rb(settings)),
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
            "IMAGE": settings.release.image,
            "MAY_FORMAT": "yes" if may_format else "no",
            "METRIC_NAMESPACE": METRIC_NAMESPACE,
            "OLDEST_SERIES": f"{major}.{minor}",
            "RELEASE": str(settings.release),
            "REPORT_TAG": REPORT_TAG,
            "SECRET_PARAMETERS": " ".join(_secret_parameters(settings).values()),
            "VOLUME_ID": _SOME_VOLUME,
        }
    )


def _secret_parameters(settings: GitLabSettings) -> dict[KeyPath, str]:
    return {path: str(name) for path, name in _flat(settings.gitlab_rb_secrets).items()}


def _gitlab_rb(settings: GitLabSettings) -> str:
    values = _flat(settings.gitlab_rb) | gitlab_rb.flatten(_own_settings(settings))
    secrets = {
        path: FileContent(f"{_CONTAINER_CONFIG_DIR}/secret-{number}")
        for number, path in enumerate(_secret_parameters(settings))
    }
    return gitlab_rb.render(values, secrets)


def _own_settings(settings: GitLabSettings) -> dict[str, object]:
    behind_load_balancer = {
        "listen_port": 80,
        "listen_https": False,
        "redirect_http_to_https": False,
        "real_ip_header": "X-Forwarded-For",
        "real_ip_trusted_addresses": sorted(set(settings.trusted_proxies)),
    }
    place = 1 if settings.release.version.series >= _SITES_MOVED_IN else 0
    own: dict[str, object] = {
        "external_url": settings.url,
        "gitlab_rails.gitlab_ssh_host": settings.git_domain,
        "gitlab_rails.gitlab_shell_ssh_port": 22,
        "letsencrypt.enable": False,
        _MAIN_SITE[place]: behind_load_balancer,
    }
    if settings.registry_domain is not None:
        own["registry_external_url"] = f"https://{settings.registry_domain.lower()}"
        own[_REGISTRY_SITE[place]] = behind_load_balancer
    return own


def gitlab_rb_problems(settings: GitLabSettings) -> Iterator[str]:
    secrets = _flat(settings.gitlab_rb_secrets)
    for path, name in secrets.items():
        if not (isinstance(name, str) and _PARAMETER_NAME.fullmatch(name)):
            yield (
                f"the secret {'.'.join(path)} must be the name of an SSM parameter, such as "
                "/gitlab/smtp-password, and not its value or ARN."
            )
    paths = (*_flat(settings.gitlab_rb), *secrets)
    yield from gitlab_rb.release_problems(paths, settings.release.version.series)
    for path in paths:
        for key, fix in _RESERVED.items():
            if gitlab_rb.overlap(path, tuple(key.split("."))):
                yield f"Moorings sets {key} in gitlab.rb itself. {fix}"


def _flat(settings: Mapping[str, Any]) -> dict[KeyPath, object]:
    """In a preview, a mapping that is unknown as a whole must still give other boot data."""
    return gitlab_rb.flatten({"puma.unknown": settings} if is_unknown(settings) else settings)
