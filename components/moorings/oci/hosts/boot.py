"""The boot data of the bastion and the operator, as instance metadata."""

import re
from base64 import b64encode
from collections.abc import Iterator

from moorings import cloud_config
from moorings.cloud_config import File
from moorings.host_files import HostFiles
from moorings.oci.hosts.args import HostSettings, OperatorSettings
from moorings.oci.tenancy import metadata_problems

_SCRIPT_DIR = "/opt/moorings"
_UNITS = ("moorings-tools.service", "moorings-tools.timer")


def user_data(settings: HostSettings) -> str:
    snippets = cloud_config.snippet_files(settings.snippets, _SCRIPT_DIR)
    commands = [["bash", "-e", snippet.path] for snippet in snippets]
    host = HostFiles(__package__, settings.boot_revision)
    grow = host.file("grow-root.sh", "/var/lib/cloud/scripts/per-boot")
    if not isinstance(settings, OperatorSettings):
        return cloud_config.render(files=[grow, *snippets], commands=commands)
    variables = {"HELM_VERSION": settings.helm_version, "METADATA_URL": "http://169.254.169.254"}
    return cloud_config.render(
        files=[
            File(f"{_SCRIPT_DIR}/settings.env", cloud_config.env_file(variables)),
            File("/etc/profile.d/moorings.sh", "export OCI_CLI_AUTH=instance_principal\n"),
            host.file("keep-tools.sh", _SCRIPT_DIR),
            *(host.file(unit, "/etc/systemd/system") for unit in _UNITS),
            grow,
            *snippets,
        ],
        commands=[*commands, ["systemctl", "enable", "--now", "--no-block", _UNITS[1]]],
    )


def metadata(settings: HostSettings) -> dict[str, str]:
    """Not gzipped, since compressed bytes vary between versions of Python."""
    return {
        "ssh_authorized_keys": "\n".join(sorted({key.strip() for key in settings.ssh_keys})),
        "user_data": b64encode(user_data(settings).encode()).decode(),
    }


def problems(settings: HostSettings) -> Iterator[str]:
    yield from settings.tag_problems()
    if not settings.ssh_keys:
        yield "nobody could log in. Give at least one SSH key."
    yield from cloud_config.ssh_key_problems(settings.ssh_keys)
    if isinstance(settings, OperatorSettings) and not re.fullmatch(
        r"[0-9]+(\.[0-9]+){2}", settings.helm_version
    ):
        yield f"{settings.helm_version!r} is not an exact Helm version, such as 3.19.0."
    yield from metadata_problems(metadata(settings))
