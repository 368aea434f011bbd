"""The boot data of a runner manager and of its workers: the scripts in `host/`, and settings."""

import json
import re
from collections.abc import Sequence

from moorings import cloud_config
from moorings.aws.rolling.group import DRAIN_HOOK, READY_HOOK
from moorings.aws.runners import config_toml
from moorings.aws.runners.manager_boot import ManagerBoot
from moorings.aws.runners.runner_config import runner_config
from moorings.aws.runners.users_files import SCRIPT_DIR, users_files, users_files_problems
from moorings.cloud_config import File
from moorings.errors import Refusal, refuse_any
from moorings.host_files import HostFiles

_UNIT_DIR = "/etc/systemd/system"
_LOG_FILE = "/var/log/moorings.log"
_MANAGER_SCRIPTS = (
    *("common", "run-manager", "install", "run-snippets", "write-config", "await-turn", "drain"),
)
_WORKER_SCRIPTS = ("prepare-worker", "run-snippets")
_UNITS = ("gitlab-runner.service", "moorings-drain.service")

_RUNNER_TOKEN = re.compile(r"glrt-[A-Za-z0-9_.-]{20}")


def render_manager(boot: ManagerBoot) -> str:
    host = HostFiles(__package__, boot.revision)
    return _render(
        [
            File(f"{SCRIPT_DIR}/settings.env", _settings_env(boot)),
            File(f"{SCRIPT_DIR}/config.toml", config_toml.render(runner_config(boot))),
            File(f"{SCRIPT_DIR}/logs.json", _log_agent_config(boot)),
            *(host.file(f"{name}.sh", SCRIPT_DIR) for name in _MANAGER_SCRIPTS),
            *(host.file(name, _UNIT_DIR) for name in _UNITS),
            host.file("moorings-log", "/etc/logrotate.d"),
            *users_files(boot.ca_certificate, boot.snippets),
        ],
        ["systemctl", "enable", "--now", "--no-block", *_UNITS],
    )


def render_worker(
    *, ca_certificate: str | None = None, snippets: Sequence[str] = (), revision: int = 1
) -> str:
    refuse_any("The workers' boot settings", users_files_problems(ca_certificate, snippets))
    host = HostFiles(__package__, revision)
    return _render(
        [
            *(host.file(f"{name}.sh", SCRIPT_DIR) for name in _WORKER_SCRIPTS),
            *users_files(ca_certificate, snippets),
        ],
        [f"{SCRIPT_DIR}/prepare-worker.sh"],
    )


def _render(host_files: Sequence[File], command: Sequence[str]) -> str:
    if any(_RUNNER_TOKEN.search(file.content) for file in host_files):
        raise Refusal(
            "A runner's boot data would hold a glrt- token, for anyone who can describe the host "
            "to read. Give the token only as the fleet's token, and not in a snippet or an option."
        )
    return cloud_config.render(files=host_files, commands=[command])


def _settings_env(boot: ManagerBoot) -> str:
    return cloud_config.env_file(
        {
            "AWS_DEFAULT_REGION": boot.region,
            "DRAIN_HOOK": DRAIN_HOOK,
            "DRAIN_MINUTES": str(boot.max_drain_minutes),
            "METADATA_URL": "http://169.254.169.254",
            "READY_HOOK": READY_HOOK,
            "RELEASE_URL": "https://s3.dualstack.us-east-1.amazonaws.com"
            f"/gitlab-runner-downloads/v{boot.version}",
            "TOKEN_PARAMETER": boot.token_parameter,
            "TOKEN_VERSION": str(boot.token_version),
        }
    )


def _log_agent_config(boot: ManagerBoot) -> str:
    source = {
        "file_path": _LOG_FILE,
        "log_group_name": boot.log_group,
        "log_stream_name": "{instance_id}",
    }
    return json.dumps({"logs": {"logs_collected": {"files": {"collect_list": [source]}}}}) + "\n"
