"""Builds and checks `gitlab.rb` from the user's settings and those that Moorings sets."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, cast

from moorings.aws.gitlab.boot import gitlab_rb
from moorings.aws.gitlab.boot.bucket_configuration import LEFT_ON_DISK, bucket_settings, conflicts
from moorings.aws.gitlab.boot.gitlab_rb import FileContent, KeyPath
from moorings.aws.gitlab.children import HTTP_PORT, HTTPS_PORT, IDLE_SECONDS, SSH_PORT
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.lifecycle.properties import is_unknown
from moorings.problems import Problem

UNKNOWN_KEY = "puma.unknown"
"""Stands in for settings that a preview cannot know yet."""

_CONTAINER_CONFIG_DIR = "/etc/moorings"
_PARAMETER_NAME = re.compile(r"(?!-)[A-Za-z0-9_./-]+")

# GitLab 19.2 moved each site's nginx settings from the first index to the second.
_MAIN_SITE = ("nginx", "gitlab_rails.nginx")
_REGISTRY_SITE = ("registry_nginx", "registry.nginx")
_SITES_MOVED_IN = (19, 2)

_DEFAULTS: dict[KeyPath, object] = {
    # Or the load balancer could send a request down a connection that nginx is closing.
    ("nginx", "keepalive_timeout"): IDLE_SECONDS + 20,
    # With nginx's 64, a long host name keeps it from starting.
    ("nginx", "server_names_hash_bucket_size"): 512,
}
# The sites that a URL turns on, with their nginx settings before 19.2 and since.
_OTHER_SITES = {
    "gitlab_kas_external_url": ("gitlab_kas_nginx", "gitlab_kas.nginx"),
    "mattermost_external_url": ("mattermost_nginx", "mattermost_nginx"),
}

_FIXED = "Remove it: the load balancer terminates TLS and owns the public ports."
_TRUST = "Remove it: it follows from the load balancer's subnets."
_FOR_TLS_ON_THE_HOST = ("letsencrypt.enable", "redirect_http_to_https")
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


def secret_parameters(settings: GitLabSettings) -> dict[KeyPath, str]:
    return cast(dict[KeyPath, str], _flat(settings.gitlab_rb_secrets))


def has_external_database(settings: GitLabSettings) -> bool:
    return _flat(settings.gitlab_rb).get(("postgresql", "enable")) is False


def is_set_by_moorings(path: KeyPath, literal: str) -> bool:
    return ".".join(path) in _RESERVED or (path in _DEFAULTS and literal == str(_DEFAULTS[path]))


def declared_gitlab_rb(settings: GitLabSettings, region: str, buckets: Mapping[str, str]) -> str:
    given = _flat(settings.gitlab_rb)
    defaults = {path: value for path, value in _DEFAULTS.items() if not _sets(settings, path)}
    if settings.object_storage.enabled:
        given = bucket_settings(settings, region, buckets, given)
        for kind in LEFT_ON_DISK:
            if not any(_sets(settings, (*kind, key)) for key in ("bucket", "enabled")):
                defaults[(*kind, "enabled")] = False
    values = defaults | given | gitlab_rb.flatten(_own_settings(settings))
    secrets = {
        path: FileContent(f"{_CONTAINER_CONFIG_DIR}/secret-{number}")
        for number, path in enumerate(secret_parameters(settings))
    }
    return gitlab_rb.render(values, secrets)


def _own_settings(settings: GitLabSettings) -> dict[str, object]:
    front, index, listener = settings.front_end, _site_index(settings), _listener(settings)
    own: dict[str, object] = {
        "external_url": settings.url,
        "gitlab_rails.gitlab_ssh_host": settings.git_domain,
        "gitlab_rails.gitlab_shell_ssh_port": (
            (front.clone_ssh_port or front.ssh_port) if front else SSH_PORT
        ),
        **({} if _ends_tls(settings) else {"letsencrypt.enable": False}),
        _MAIN_SITE[index]: listener,
    }
    if settings.registry_domain is not None:
        own["registry_external_url"] = f"{settings.scheme}://{settings.registry_domain.lower()}"
        own[_REGISTRY_SITE[index]] = listener
    return own


def _listener(settings: GitLabSettings) -> dict[str, object]:
    """A site's nginx settings."""
    listener: dict[str, object] = (
        {"listen_port": HTTPS_PORT, "listen_https": True}
        if _ends_tls(settings)
        else {"listen_port": HTTP_PORT, "listen_https": False, "redirect_http_to_https": False}
    )
    if settings.trusted_proxies or not settings.front_end:
        listener["real_ip_header"] = "X-Forwarded-For"
        listener["real_ip_trusted_addresses"] = sorted(set(settings.trusted_proxies))
    return listener


def _ends_tls(settings: GitLabSettings) -> bool:
    return settings.front_end is not None and settings.front_end.tls == "host"


def gitlab_rb_problems(settings: GitLabSettings) -> Iterator[Problem]:
    secrets = _flat(settings.gitlab_rb_secrets)
    for path, name in secrets.items():
        if not (isinstance(name, str) and _PARAMETER_NAME.fullmatch(name)):
            yield Problem(
                "invalid-setting",
                f"the secret {'.'.join(path)} must be the name of an SSM parameter, such as "
                "/gitlab/smtp-password, and not its value or ARN.",
            )
    paths = (*_flat(settings.gitlab_rb), *secrets)
    yield from gitlab_rb.release_problems(paths, settings.release.version.series)
    if settings.object_storage.enabled:
        yield from conflicts(paths)
    for path in paths:
        for key, fix in _RESERVED.items():
            is_the_users = _ends_tls(settings) and key.endswith(_FOR_TLS_ON_THE_HOST)
            if gitlab_rb.overlap(path, tuple(key.split("."))) and not is_the_users:
                yield Problem(
                    "reserved-gitlab-rb-key", f"Moorings sets {key} in gitlab.rb itself. {fix}"
                )


def gitlab_rb_warnings(settings: GitLabSettings) -> Iterator[str]:
    paths = (*_flat(settings.gitlab_rb), *_flat(settings.gitlab_rb_secrets))
    if unknown := gitlab_rb.unknown_sections(paths):
        yield (
            f"GitLab {settings.version} is newer than Moorings, which does not know "
            f"{', '.join(unknown)} in gitlab.rb. Check the spelling, since GitLab does not start "
            "with a section that it lacks."
        )


def nginx_problems(settings: GitLabSettings) -> Iterator[Problem]:
    """The other sites that a new host could not serve."""
    if _wants_pages(settings):
        yield Problem(
            "pages-not-served",
            "GitLab Pages would get no DNS name, certificate or listener from Moorings. Remove "
            "pages_external_url. If a proxy of your own serves Pages, move its settings to "
            "/mnt/gitlab/config/gitlab.rb on the host.",
        )
    # A site with a secure URL of its own makes nginx load a certificate that the host lacks.
    for call, sites in _OTHER_SITES.items():
        url = re.match(r"(?:https|wss)://([^/:]+)", str(_flat(settings.gitlab_rb).get((call,))))
        is_configured = any(
            _sets(settings, (*site.split("."), key))
            for site in sites
            for key in ("listen_https", "ssl_certificate", "enable")
        )
        is_a_path_of_ours = "kas" in call and url and url[1].lower() == settings.domain.lower()
        if url and not (is_configured or is_a_path_of_ours or _ends_tls(settings)):
            site = sites[_site_index(settings)]
            yield Problem(
                "site-needs-certificate",
                f"with this {call}, nginx would not start, since the host has no certificate. The "
                f"load balancer terminates TLS: add `{site}.listen_https: false` and "
                f"`{site}.listen_port: 80` to gitlabRb.",
            )


def _wants_pages(settings: GitLabSettings) -> bool:
    given = _flat(settings.gitlab_rb) | _flat(settings.gitlab_rb_secrets)
    is_off = given.get(("gitlab_pages", "enable")) is False
    return bool(given.get(("pages_external_url",))) and not is_off


def _site_index(settings: GitLabSettings) -> int:
    return 1 if settings.release.version.series >= _SITES_MOVED_IN else 0


def _sets(settings: GitLabSettings, path: KeyPath) -> bool:
    given = (*_flat(settings.gitlab_rb), *_flat(settings.gitlab_rb_secrets))
    return any(gitlab_rb.overlap(path, given_path) for given_path in given)


def _flat(settings: Mapping[str, Any]) -> dict[KeyPath, object]:
    """In a preview, a mapping that is unknown as a whole must still give other boot data."""
    return gitlab_rb.flatten({UNKNOWN_KEY: settings} if is_unknown(settings) else settings)
