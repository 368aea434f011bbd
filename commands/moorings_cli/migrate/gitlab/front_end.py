"""Works out how clients reach the host, as `frontEnd`, so that a new host serves the same way."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from moorings.aws.gitlab.children import HTTP_PORT, HTTPS_PORT, MOVED_SSHD_PORT, SSH_PORT
from moorings_cli.migrate.gitlab import evidence
from moorings_cli.migrate.gitlab.adoption import Adoption
from moorings_cli.migrate.gitlab.routes import Route, elastic_ips, names_by, names_of
from moorings_cli.migrate.recognised import non_empty

_WITH_TLS = ("HTTPS", "TLS", "SSL")
_WITH_HEADERS = ("HTTP", "HTTPS")
_OTHER_SITES = re.compile(r"\*|.*(registry|pages|kas|mattermost|ssh)\b")


def web_route(routes: Sequence[Route]) -> Route | None:
    return _first(
        routes,
        lambda route: route.port == HTTPS_PORT,
        lambda route: route.port == HTTP_PORT,
        lambda route: route.host_port in (HTTP_PORT, HTTPS_PORT),
        lambda route: route.host_protocol in _WITH_HEADERS,
    )


def describe_front_end(adoption: Adoption, routes: Sequence[Route]) -> None:
    web, ssh = web_route(routes), _ssh_route(routes)
    tls = _tls_behind(adoption, web) if web else _tls_without_balancer(adoption)
    ssh_port = (ssh and ssh.host_port) or evidence.published_ssh_port(adoption.host) or SSH_PORT
    web_port = web.host_port if web else None
    taken = {SSH_PORT, ssh_port, web_port or HTTP_PORT}
    if tls == "host":
        taken |= {HTTP_PORT, web_port or HTTPS_PORT}
    if ssh_port == SSH_PORT:
        taken.add(MOVED_SSHD_PORT)
    host = adoption.host
    is_public = host["public_ip"] or elastic_ips(adoption.state, host)
    adoption.settings["frontEnd"] = non_empty(
        {
            "tls": tls,
            "webPort": web_port,
            "sshPort": ssh_port,
            "cloneSshPort": ssh.port if ssh and ssh.port != ssh_port else None,
            "otherPorts": sorted({route.host_port for route in routes if route.host_port} - taken),
            "publicAddress": bool(is_public) or None,
        }
    )
    if not (web and (web.protocol or web.host_protocol or "HTTP") in _WITH_HEADERS):
        # Nothing sets X-Forwarded-For, so a client could claim any address in it.
        adoption.explicitly_empty.append("trustedProxies")
    _name_the_sites(adoption, routes, web, ssh)


def _ssh_route(routes: Sequence[Route]) -> Route | None:
    """One to the host's port 22 may be for its administrators, so it comes last."""
    return _first(
        routes,
        lambda route: route.port == SSH_PORT,
        lambda route: route.host_port == MOVED_SSHD_PORT,
        lambda route: route.host_port == SSH_PORT,
    )


def _first(routes: Sequence[Route], *preferences: Callable[[Route], bool]) -> Route | None:
    return next((route for suits in preferences for route in routes if suits(route)), None)


def _tls_behind(adoption: Adoption, web: Route) -> str:
    passes_through = web.protocol == "TCP" and web.port == HTTPS_PORT
    if passes_through or web.host_protocol in _WITH_TLS or web.host_port == HTTPS_PORT:
        return "host"
    # Something further out, such as a CDN, may end TLS.
    scheme, _ = evidence.external_url(adoption.host) or (None, None)
    is_plain = web.protocol in ("HTTP", "TCP") and scheme != "https"
    return "none" if is_plain else "front"


def _tls_without_balancer(adoption: Adoption) -> str:
    if url := evidence.external_url(adoption.host):
        return "host" if url[0] == "https" else "none"
    is_plain = _admits(adoption, HTTP_PORT) and not _admits(adoption, HTTPS_PORT)
    return "none" if is_plain else "host"


def _admits(adoption: Adoption, port: int) -> bool:
    state, rules = adoption.state, list[Mapping[str, Any]]()
    for group_id in adoption.settings["hostSecurityGroupIds"]:
        group = state.find("aws_security_group", group_id)
        rules += (group["ingress"] or []) if group else []
        for kind in ("aws_security_group_rule", "aws_vpc_security_group_ingress_rule"):
            separate = state.where(kind, "security_group_id", group_id)
            rules += (rule.attributes for rule in separate if rule["type"] != "egress")
    return any(
        "-1" in (rule.get("protocol"), rule.get("ip_protocol"))
        or rule["from_port"] <= port <= rule["to_port"]
        for rule in rules
    )


def _name_the_sites(
    adoption: Adoption, routes: Sequence[Route], web: Route | None, ssh: Route | None
) -> None:
    state, settings = adoption.state, adoption.settings
    to_the_web = [route for route in routes if web and route.host_port == web.host_port]
    names = [name for route in to_the_web for name in names_by(state, route)]
    names = list(dict.fromkeys(names or names_of(state, adoption.host, ())))
    main = [name for name in names if not _OTHER_SITES.match(name.partition(".")[0])]
    _, configured = evidence.external_url(adoption.host) or (None, None)
    if configured and (configured in names or not names):
        settings["domain"] = configured
    elif len(main) == 1:
        settings["domain"] = main[0]
    else:
        adoption.system.questions["gitlab.domain"] = "The host name in GitLab's URL"
    settings["registryDomain"] = next((name for name in names if name.startswith("registry")), None)
    for_ssh = names_by(state, ssh) if ssh else names_of(state, adoption.host, ())
    if for_ssh and set(for_ssh).isdisjoint(names):
        settings["sshDomain"] = next((name for name in for_ssh if "*" not in name), None)
