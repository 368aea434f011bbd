"""The boot data of the bastion and the operator, as instance metadata."""

from base64 import b64encode

from moorings.boot import cloud_config, keeping
from moorings.boot.cloud_config import File, packaged
from moorings.oci.hosts.args import HostSettings, OperatorSettings, authorized_keys

_SCRIPT_DIR = "/opt/moorings"
_UNITS = ("moorings-tools.service", "moorings-tools.timer")


def boot_data(settings: HostSettings, running: str | None) -> keeping.BootData:
    return keeping.boot_data(settings, render, running)


def render(settings: HostSettings) -> str:
    snippets = cloud_config.snippet_files(settings.snippets, _SCRIPT_DIR)
    commands = [["bash", "-e", snippet.path] for snippet in snippets]
    grow = packaged(__package__, "grow-root.sh", "/var/lib/cloud/scripts/per-boot")
    if not isinstance(settings, OperatorSettings):
        return cloud_config.render(files=[grow, *snippets], commands=commands)
    variables = {"HELM_VERSION": settings.helm_version, "METADATA_URL": "http://169.254.169.254"}
    return cloud_config.render(
        files=[
            File(f"{_SCRIPT_DIR}/settings.env", cloud_config.env_file(variables)),
            File("/etc/profile.d/moorings.sh", "export OCI_CLI_AUTH=instance_principal\n"),
            packaged(__package__, "keep-tools.sh", _SCRIPT_DIR),
            *(packaged(__package__, unit, "/etc/systemd/system") for unit in _UNITS),
            grow,
            *snippets,
        ],
        commands=[*commands, ["systemctl", "enable", "--now", "--no-block", _UNITS[1]]],
    )


def metadata(settings: HostSettings, user_data: str) -> dict[str, str]:
    """Not gzipped, since compressed bytes vary between versions of Python."""
    return {
        "ssh_authorized_keys": authorized_keys(settings.ssh_keys),
        "user_data": b64encode(user_data.encode()).decode(),
    }
