"""Names the settings that make one host's boot data differ from another's, and never a value."""

import re
import shlex
from collections.abc import Iterator, Mapping

import yaml

from moorings.aws.gitlab.boot import configuration
from moorings.aws.gitlab.boot.archive import SCRIPT_DIR
from moorings.aws.gitlab.boot.bucket_configuration import is_set_for_buckets
from moorings.aws.gitlab.boot.gitlab_rb import KeyPath, statements_in
from moorings.boot.keeping import revision_of

_BY_VARIABLE = {
    "ISOLATED_FROM": "promote",
    "LOG_GROUP": "cloudwatchLogs",
    "VOLUME_ID": "the data volume",
}
_FRONT_END = ("FRONT_END", "GIT_SSH_PORT", "HTTP_PORT", "MORE_PORTS")
_BY_KEY = {
    "external_url": "domain",
    "registry_external_url": "registryDomain",
    "gitlab_rails.gitlab_ssh_host": "sshDomain",
    "gitlab_rails.gitlab_shell_ssh_port": "frontEnd",
    "nginx.real_ip_trusted_addresses": "trustedProxies",
    "gitlab_rails.nginx.real_ip_trusted_addresses": "trustedProxies",
}
_SECRET = re.compile(r"File\.read\('[^']*/secret-(\d+)'")


def changed_settings(running_user_data: str, new_user_data: str) -> list[str]:
    """Empty if either is not boot data that Moorings wrote."""
    try:
        old, new = (_settings_in(text) for text in (running_user_data, new_user_data))
    except (yaml.YAMLError, LookupError, TypeError, ValueError):
        return []
    changed = {name for name in old | new if old.get(name) != new.get(name)}
    if f"gitlabRb {configuration.UNKNOWN_KEY}" in new:
        changed = {name for name in changed if not name.startswith("gitlabRb")}
        changed.add("perhaps gitlabRb or gitlabRbSecrets")
    if "domain" in changed and all(
        side["sshDomain"] == [side["domain"][0].replace("https://", "ssh.")] for side in (old, new)
    ):
        changed.discard("sshDomain")  # It only followed the domain.
    return sorted(changed, key=lambda name: (name.startswith("gitlabRb"), name))


def _settings_in(user_data: str) -> dict[str, list[str]]:
    """What each setting put into the boot data, by its name."""
    document = yaml.safe_load(user_data)
    files = {file["path"]: file["content"] for file in document["write_files"]}
    assignments = shlex.split(files[f"{SCRIPT_DIR}/settings.env"])
    variables = dict(assignment.split("=", 1) for assignment in assignments)
    version, _, edition = variables["RELEASE"].partition("-")
    found = {
        "version": [version],
        "edition": [edition],
        "imageRegistry": [variables["IMAGE"].rpartition("gitlab/gitlab-")[0]],
        "bootRevision": [str(revision_of(user_data))],
        "adminSshKeys": document.get("ssh_authorized_keys", []),
        "frontEnd": [variables.get(variable, "") for variable in _FRONT_END],
        **{name: [variables.get(variable, "")] for variable, name in _BY_VARIABLE.items()},
    }
    statements = statements_in(files[f"{SCRIPT_DIR}/gitlab.rb"])
    for name, value in _gitlab_rb_settings(statements, variables["SECRET_PARAMETERS"].split()):
        found.setdefault(name, []).append(value)
    return found


def _gitlab_rb_settings(
    statements: Mapping[KeyPath, str], parameters: list[str]
) -> Iterator[tuple[str, str]]:
    has_buckets = "use_iam_profile" in statements.get(
        ("gitlab_rails", "object_store", "connection"), ""
    )
    for path, literal in statements.items():
        key = ".".join(path)
        if secret := _SECRET.match(literal):
            yield f"gitlabRbSecrets {key}", parameters[int(secret[1])]
        elif key in _BY_KEY:
            yield _BY_KEY[key], literal
        elif has_buckets and is_set_for_buckets(path, literal):
            # The registry's driver follows the version.
            yield "objectStorage", literal.replace("{'s3_v2' =>", "{'s3' =>")
        elif not configuration.is_set_by_moorings(path, literal):
            yield f"gitlabRb {key}", literal
