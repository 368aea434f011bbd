"""The boot data of a GitLab host: the scripts in `host/`, and the settings that they read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_network

from moorings import cloud_config
from moorings.aws.gitlab import gitlab_rb
from moorings.aws.gitlab.gitlab_rb import FileContent, KeyPath
from moorings.aws.gitlab.versions import Release, oldest_series_for
from moorings.cloud_config import File
from moorings.errors import Refusal, refuse_any
from moorings.host_files import HostFiles
from moorings.lifecycle import REPORT_TAG

HTTP_PORT = 80
GIT_SSH_PORT = 2222
METRIC_NAMESPACE = "Moorings/GitLab"

_SCRIPT_DIR = "/opt/moorings"
_UNIT_DIR = "/etc/systemd/system"
_CONTAINER_CONFIG_DIR = "/etc/moorings"
_SCRIPTS = (
    *("common", "run-gitlab", "mount-volume", "check-version", "write-config"),
    *("grow-filesystem", "report-state", "report-metrics"),
)
_UNITS = ("gitlab.service", "gitlab-upkeep.service", "gitlab-upkeep.timer")

_DOMAIN = re.compile(r"(?=.{1,253}$)((?!-)[A-Za-z0-9-]{1,63}(?<!-)(\.(?!$)|$))+")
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


@dataclass(frozen=True, kw_only=True)
class BootSettings:
    """Refuses bad input when made, so a preview fails before the volume's id is known."""

    release: Release
    region: str
    domain: str
    ssh_domain: str
    registry_domain: str | None = None
    admin_ssh_keys: Sequence[str] = ()
    trusted_proxies: Sequence[str] = ()
    """The load balancer's CIDRs. Requests from there name the real client."""
    gitlab_rb: Mapping[str, object] = field(default_factory=dict)
    gitlab_rb_secrets: Mapping[str, str] = field(default_factory=dict)
    """Keys as in `gitlab_rb`. Each value names an SSM parameter, which is read at every start."""
    may_format: bool = False
    """True only for a volume that Moorings created blank."""
    revision: int = 1

    def __post_init__(self) -> None:
        refuse_any("GitLab's boot settings", _problems(self))
        render_user_data(self, "vol-00000000")


def render_user_data(settings: BootSettings, volume_id: str) -> str:
    if not re.fullmatch(r"vol-[0-9a-f]{8,17}", volume_id):
        raise Refusal(f"{volume_id!r} is not an EBS volume id, such as vol-0123456789abcdef0.")
    host = HostFiles(__package__, settings.revision)
    return cloud_config.render(
        ssh_keys=[key.strip() for key in settings.admin_ssh_keys],
        files=[
            File(f"{_SCRIPT_DIR}/settings.env", _settings_env(settings, volume_id)),
            File(f"{_SCRIPT_DIR}/gitlab.rb", _gitlab_rb(settings)),
            *(host.file(f"{name}.sh", _SCRIPT_DIR) for name in _SCRIPTS),
            *(host.file(name, _UNIT_DIR) for name in _UNITS),
        ],
        commands=[
            ["systemctl", "enable", "--now", "--no-block", "gitlab.service", "gitlab-upkeep.timer"]
        ],
    )


def _settings_env(settings: BootSettings, volume_id: str) -> str:
    major, minor = oldest_series_for(settings.release.version)
    return cloud_config.env_file(
        {
            "AWS_DEFAULT_REGION": settings.region,
            "DOMAIN": settings.domain,
            "GIT_SSH_PORT": str(GIT_SSH_PORT),
            "HTTP_PORT": str(HTTP_PORT),
            "IMAGE": settings.release.image,
            "MAY_FORMAT": "yes" if settings.may_format else "no",
            "METRIC_NAMESPACE": METRIC_NAMESPACE,
            "OLDEST_SERIES": f"{major}.{minor}",
            "RELEASE": str(settings.release),
            "REPORT_TAG": REPORT_TAG,
            "SECRET_PARAMETERS": " ".join(_secret_parameters(settings).values()),
            "VOLUME_ID": volume_id,
        }
    )


def _secret_parameters(settings: BootSettings) -> dict[KeyPath, str]:
    return {path: str(name) for path, name in gitlab_rb.flatten(settings.gitlab_rb_secrets).items()}


def _gitlab_rb(settings: BootSettings) -> str:
    values = gitlab_rb.flatten(settings.gitlab_rb) | gitlab_rb.flatten(_own_settings(settings))
    secrets = {
        path: FileContent(f"{_CONTAINER_CONFIG_DIR}/secret-{number}")
        for number, path in enumerate(_secret_parameters(settings))
    }
    return gitlab_rb.render(values, secrets)


def _own_settings(settings: BootSettings) -> dict[str, object]:
    behind_load_balancer = {
        "listen_port": 80,
        "listen_https": False,
        "redirect_http_to_https": False,
        "real_ip_header": "X-Forwarded-For",
        "real_ip_trusted_addresses": sorted(set(settings.trusted_proxies)),
    }
    place = 1 if settings.release.version.series >= _SITES_MOVED_IN else 0
    own: dict[str, object] = {
        "external_url": f"https://{settings.domain}",
        "gitlab_rails.gitlab_ssh_host": settings.ssh_domain,
        "gitlab_rails.gitlab_shell_ssh_port": 22,
        "letsencrypt.enable": False,
        _MAIN_SITE[place]: behind_load_balancer,
    }
    if settings.registry_domain is not None:
        own["registry_external_url"] = f"https://{settings.registry_domain}"
        own[_REGISTRY_SITE[place]] = behind_load_balancer
    return own


def _problems(settings: BootSettings) -> Iterator[str]:
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-[0-9]+", settings.region):
        yield f"{settings.region!r} is not an AWS region, such as eu-west-1."
    for domain in (settings.domain, settings.ssh_domain, settings.registry_domain):
        if domain is not None and not _DOMAIN.fullmatch(domain):
            yield f"{domain!r} is not a host name. Give a bare one, such as gitlab.example.com."
    if (settings.registry_domain or "").lower() == settings.domain.lower():
        yield "the registry shares GitLab's port, so give it a host name of its own."
    yield from cloud_config.ssh_key_problems(settings.admin_ssh_keys)
    for cidr in settings.trusted_proxies:
        if not _is_cidr(cidr):
            yield f"the trusted proxy range {cidr!r} is not a CIDR, such as 10.0.0.0/24."
    yield from _gitlab_rb_problems(settings)


def _gitlab_rb_problems(settings: BootSettings) -> Iterator[str]:
    secrets = gitlab_rb.flatten(settings.gitlab_rb_secrets)
    for path, name in secrets.items():
        if not (isinstance(name, str) and _PARAMETER_NAME.fullmatch(name)):
            yield (
                f"the secret {'.'.join(path)} must be the name of an SSM parameter, such as "
                "/gitlab/smtp-password, and not its value or ARN."
            )
    paths = (*gitlab_rb.flatten(settings.gitlab_rb), *secrets)
    yield from gitlab_rb.release_problems(paths, settings.release.version.series)
    for path in paths:
        for key, fix in _RESERVED.items():
            if gitlab_rb.overlap(path, tuple(key.split("."))):
                yield f"Moorings sets {key} in gitlab.rb itself. {fix}"


def _is_cidr(text: str) -> bool:
    try:
        ip_network(text)
    except ValueError:
        return False
    return re.fullmatch(r"[0-9A-Fa-f.:]+/[0-9]+", text) is not None
