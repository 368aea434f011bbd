"""What a state says of the software on a host. User data may hold secrets, and is never quoted."""

import re

from moorings.lifecycle import payloads
from moorings_cli.migrate.gitlab.routes import balancer_routes, names_of, routes_to
from moorings_cli.migrate.terraform_state import State, TerraformResource

_NAMING_TAGS = ("name", "role", "service", "app", "application", "component")
_SAYS_NOTHING = ("this", "main", "default", "server", "host", "instance", "ec2", "vm")
_GITLAB = re.compile(r"git[-_ ]?lab", re.IGNORECASE)
# Hosts beside a GitLab are often named after it, and some run its package.
_OTHER_ROLES = re.compile(
    r"runner|gitaly|praefect|sidekiq|consul|pgbouncer|postgres|redis|elastic|opensearch|monitor"
    r"|prometheus|bastion|proxy|backup|(?<![a-z])(ci|db|nfs|pages|registry)(?![a-z])",
    re.IGNORECASE,
)
_INSTALLS_GITLAB = re.compile(r"gitlab-(ce|ee)\b|gitlab-ctl|/var/opt/gitlab|/etc/gitlab/gitlab\.rb")
_URL = re.compile(
    r"""(?<!\w)external_url[ =("'\\]+(https?)://([a-z0-9.-]+\.[a-z]+)(?![\w.$-])""", re.IGNORECASE
)
_PUBLISHED_SSH = re.compile(r"(?<![\w:.-])(?:[\d.]+:)?(\d{2,5}):22(?![\w:])")


def runs_gitlab(state: State, host: TerraformResource) -> bool:
    routes = routes_to(state, host)
    if balancer_routes(routes):
        return True
    labels = _labels(host)
    if any(map(_OTHER_ROLES.search, labels)):
        return False
    labels += (name.partition(".")[0] for name in names_of(state, host, routes))
    is_named = any(_GITLAB.search(label) and not _OTHER_ROLES.search(label) for label in labels)
    return is_named or bool(_INSTALLS_GITLAB.search(_user_data(host)))


def external_url(host: TerraformResource) -> tuple[str, str] | None:
    """The scheme and host name that the user data gives GitLab."""
    found = _URL.search(_user_data(host))
    return (found[1].lower(), found[2].lower()) if found else None


def published_ssh_port(host: TerraformResource) -> int | None:
    """The host's port that the user data maps to a container's port 22."""
    lines = (line for line in _user_data(host).splitlines() if re.search(r"-p|^\s*- ", line))
    return next((int(port) for line in lines for port in _PUBLISHED_SSH.findall(line)), None)


def has_binary_user_data(host: TerraformResource) -> bool:
    try:
        _payload(host).decode()
    except UnicodeDecodeError:
        return True
    return False


def _labels(host: TerraformResource) -> list[str]:
    """A module's name, or a provider's default tag, describes many hosts."""
    tags = host["tags"] or {}
    labels = [host.name, *([host.key] if isinstance(host.key, str) else [])]
    if host.name in _SAYS_NOTHING:
        labels += host.module[-1:]
    return labels + [str(value) for key, value in tags.items() if key.lower() in _NAMING_TAGS]


def _user_data(host: TerraformResource) -> str:
    return b"\n".join(payloads.layers(_payload(host))).decode(errors="replace")


def _payload(host: TerraformResource) -> bytes:
    """Before its version 6, the provider kept only a SHA-1 digest in `user_data`."""
    text = host["user_data_base64"] or host["user_data"] or ""
    return b"" if re.fullmatch(r"[0-9a-f]{40}", text) else payloads.decoded(text)
