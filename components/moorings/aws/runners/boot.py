"""The boot data of a runner manager and of its workers: the scripts in `host/`, and settings."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from moorings import cloud_config
from moorings.aws.gitlab.versions import Version
from moorings.aws.rolling.group import DRAIN_HOOK, READY_HOOK
from moorings.aws.runners import config_toml
from moorings.aws.runners.options import DockerOptions, IdlePolicy
from moorings.cloud_config import File
from moorings.errors import Refusal, refuse_any

DEFAULT_PLUGIN_VERSION = "1.1.0"
OLDEST_RUNNER = Version(17, 1, 0)
"""The release that made docker-autoscaler generally available."""
LONGEST_DRAIN_MINUTES = 47 * 60
"""AWS ends a lifecycle action after 48 hours, whatever its heartbeats."""

_SCRIPT_DIR = "/opt/moorings"
_UNIT_DIR = "/etc/systemd/system"
_CA_FILE = "/etc/pki/ca-trust/source/anchors/moorings.crt"
_HELPER_CA_FILE = "/etc/gitlab-runner/certs/ca.crt"
_LOG_FILE = "/var/log/moorings.log"
_MANAGER_SCRIPTS = (
    *("common", "run-manager", "install", "run-snippets", "write-config", "await-turn", "drain"),
)
_WORKER_SCRIPTS = ("prepare-worker", "run-snippets")
_UNITS = ("gitlab-runner.service", "moorings-drain.service")

# The runner may log in before cloud-init has written any script, so this needs none.
_WORKER_IS_READY = (
    f"timeout 900 sh -c 'until test -s {_SCRIPT_DIR}/status; do sleep 1; done'"
    f" && grep -qx 0 {_SCRIPT_DIR}/status"
)

_RUNNER_TOKEN = re.compile(r"glrt-[A-Za-z0-9_.-]{20}")
_CERTIFICATE = re.compile(
    r"-----BEGIN CERTIFICATE-----\s+[A-Za-z0-9+/][A-Za-z0-9+/=\s]*-----END CERTIFICATE-----"
)
# No "$", which the runner would expand, and no "@", which would mean a password.
_URL = re.compile(r"https?://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?(/[A-Za-z0-9._~%/-]*)?")


@dataclass(frozen=True, kw_only=True)
class ManagerBoot:
    """Refuses bad input when made."""

    name: str
    version: str
    plugin_version: str = DEFAULT_PLUGIN_VERSION
    region: str
    gitlab_url: str
    token_parameter: str
    token_version: int
    """Only here so that a rotation changes the boot data. The host reads the latest value."""
    worker_group: str
    max_workers: int
    jobs_per_worker: int = 1
    max_uses_per_worker: int = 1
    """Jobs in a worker's life. 0 sets no limit."""
    idle_policies: Sequence[IdlePolicy] = ()
    docker: DockerOptions = field(default_factory=DockerOptions)
    cache_bucket: str
    log_group: str
    ca_certificate: str | None = None
    snippets: Sequence[str] = ()
    max_drain_minutes: int = 180

    def __post_init__(self) -> None:
        refuse_any("The runner manager's boot settings", _problems(self))
        render_manager(self)


def render_manager(boot: ManagerBoot) -> str:
    return _render(
        [
            File(f"{_SCRIPT_DIR}/settings.env", _settings_env(boot)),
            File(f"{_SCRIPT_DIR}/config.toml", config_toml.render(_runner_config(boot))),
            File(f"{_SCRIPT_DIR}/logs.json", _log_agent_config(boot)),
            *(_packaged(f"{name}.sh", _SCRIPT_DIR) for name in _MANAGER_SCRIPTS),
            *(_packaged(name, _UNIT_DIR) for name in _UNITS),
            _packaged("moorings-log", "/etc/logrotate.d"),
            *_users_files(boot.ca_certificate, boot.snippets),
        ],
        ["systemctl", "enable", "--now", "--no-block", *_UNITS],
    )


def render_worker(*, ca_certificate: str | None = None, snippets: Sequence[str] = ()) -> str:
    refuse_any("The workers' boot settings", _users_files_problems(ca_certificate, snippets))
    return _render(
        [
            *(_packaged(f"{name}.sh", _SCRIPT_DIR) for name in _WORKER_SCRIPTS),
            *_users_files(ca_certificate, snippets),
        ],
        [f"{_SCRIPT_DIR}/prepare-worker.sh"],
    )


def _render(host_files: Sequence[File], command: Sequence[str]) -> str:
    if any(_RUNNER_TOKEN.search(file.content) for file in host_files):
        raise Refusal(
            "A runner's boot data would hold a glrt- token, for anyone who can describe the host "
            "to read. Give the token only as the fleet's token, and not in a name or snippet."
        )
    return cloud_config.render(files=host_files, commands=[command])


def _packaged(name: str, directory: str) -> File:
    return cloud_config.packaged(files(__package__) / "host" / name, directory)


def _users_files(ca_certificate: str | None, snippets: Sequence[str]) -> Iterator[File]:
    if ca_certificate is not None:
        blocks = "\n".join(_CERTIFICATE.findall(ca_certificate))
        lines = (line.strip() for line in blocks.splitlines())
        yield File(_CA_FILE, "".join(f"{line}\n" for line in lines if line))
    yield from cloud_config.snippet_files(snippets, _SCRIPT_DIR)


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


def _runner_config(boot: ManagerBoot) -> dict[str, object]:
    runner = {
        # First, because write-config.sh replaces the first placeholder and user text may hold one.
        "token": "@TOKEN@",
        "name": boot.name,
        "url": boot.gitlab_url,
        "executor": "docker-autoscaler",
        **({} if boot.ca_certificate is None else {"tls-ca-file": _CA_FILE}),
        "cache": {
            "Type": "s3",
            # An unshared cache is filed under the token, and a rotation would lose it.
            "Shared": True,
            "s3": {
                "AuthenticationType": "iam",
                "BucketName": boot.cache_bucket,
                "BucketLocation": boot.region,
            },
        },
        "docker": _docker_table(boot),
        "autoscaler": {
            "plugin": f"aws:{boot.plugin_version}",
            "capacity_per_instance": boot.jobs_per_worker,
            "max_use_count": boot.max_uses_per_worker,
            "max_instances": boot.max_workers,
            # A successor would delete them anyway, and there may be none.
            "delete_instances_on_shutdown": True,
            "instance_ready_command": _WORKER_IS_READY,
            "plugin_config": {"name": boot.worker_group},
            "connector_config": {"username": "ec2-user"},
            "policy": [_policy_table(policy) for policy in (IdlePolicy(), *boot.idle_policies)],
        },
    }
    return {"concurrent": boot.max_workers * boot.jobs_per_worker, "runners": [runner]}


def _docker_table(boot: ManagerBoot) -> object:
    docker = boot.docker
    volumes = list(docker.volumes)
    mounts_own_ca = any(_HELPER_CA_FILE in volume.split(":") for volume in volumes)
    if boot.ca_certificate is not None and not mounts_own_ca:
        volumes.append(f"{_CA_FILE}:{_HELPER_CA_FILE}:ro")
    return config_toml.in_key_order(
        {
            "image": docker.image,
            "privileged": docker.privileged,
            "volumes": volumes,
            "pull_policy": docker.pull_policy,
            **({} if docker.shm_size_mib is None else {"shm_size": docker.shm_size_mib << 20}),
            **docker.extra,
        }
    )


def _policy_table(policy: IdlePolicy) -> dict[str, object]:
    table: dict[str, object] = {
        "periods": list(policy.periods),
        "timezone": policy.timezone,
        "idle_count": policy.idle_count,
        "idle_time": f"{policy.idle_time_minutes}m",
    }
    if policy.scale_factor:
        table["scale_factor"] = float(policy.scale_factor)
        table["scale_factor_limit"] = policy.scale_factor_limit
    return table


def _problems(boot: ManagerBoot) -> Iterator[str]:
    yield from _version_problems(boot)
    yield from _name_problems(boot)
    yield from _number_problems(boot)
    for policy in boot.idle_policies:
        yield from policy.problems()
    yield from boot.docker.problems()
    yield from _users_files_problems(boot.ca_certificate, boot.snippets)


def _version_problems(boot: ManagerBoot) -> Iterator[str]:
    for what, text, oldest, example in (
        ("gitlab-runner", boot.version, OLDEST_RUNNER, "18.11.2"),
        ("fleeting plugin", boot.plugin_version, Version(1, 0, 0), DEFAULT_PLUGIN_VERSION),
    ):
        try:
            if Version.parse(text) < oldest:
                yield f"{what} {text} is too old for docker-autoscaler. Use {oldest} or later."
        except Refusal:
            yield (
                f"{text!r} is not an exact {what} version. Give all three numbers and nothing "
                f"else, such as {example}."
            )


def _name_problems(boot: ManagerBoot) -> Iterator[str]:
    # These two are not quoted back: they might hold a secret.
    if not _URL.fullmatch(boot.gitlab_url):
        yield "GitLab's URL must be a plain one, such as https://gitlab.example.com."
    if not re.fullmatch(r"(?!-)[A-Za-z0-9_./-]+", boot.token_parameter):
        yield "the token's parameter must be a name, such as /ci/token, and not a value or ARN."
    for text, pattern, what in (
        (boot.region, r"[a-z]+(-[a-z]+)+-[0-9]+", "an AWS region, such as eu-west-1"),
        (boot.name, r"(?s).+", "a name for the runner"),
        (boot.worker_group, r"[ -9;-~]{1,255}", "the name of an Auto Scaling group"),
        (boot.cache_bucket, r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", "the name of an S3 bucket"),
        (boot.log_group, r"[A-Za-z0-9_./#-]{1,512}", "the name of a log group"),
    ):
        if not re.fullmatch(pattern, text):
            yield f"{text!r} is not {what}."


def _number_problems(boot: ManagerBoot) -> Iterator[str]:
    # The runner reads max_instances = 0 as no limit.
    for name, least in (("max_workers", 1), ("jobs_per_worker", 1), ("max_uses_per_worker", 0)):
        if getattr(boot, name) < least:
            yield f"{name} is {getattr(boot, name)}. Give {least} or more."
    if 0 < boot.max_uses_per_worker < boot.jobs_per_worker:
        yield (
            f"a worker that retires after {boot.max_uses_per_worker} jobs can never run "
            f"{boot.jobs_per_worker} at once. Raise max_uses_per_worker, or set it to 0."
        )
    if not 1 <= boot.max_drain_minutes <= LONGEST_DRAIN_MINUTES:
        yield f"max_drain_minutes is {boot.max_drain_minutes}. Give 1 to {LONGEST_DRAIN_MINUTES}."
    capacity = boot.max_workers * boot.jobs_per_worker
    for policy in boot.idle_policies:
        if policy.idle_count > capacity > 0:
            yield (
                f"an idle_count of {policy.idle_count} is more than the {capacity} jobs that the "
                "fleet can run. Lower it, or raise max_workers."
            )


def _users_files_problems(ca_certificate: str | None, snippets: Sequence[str]) -> Iterator[str]:
    if ca_certificate is not None:
        whole = len(_CERTIFICATE.findall(ca_certificate))
        if "PRIVATE KEY" in ca_certificate:
            yield "the CA certificate holds a private key. Give only the CERTIFICATE blocks."
        elif not 0 < whole == ca_certificate.count("-----BEGIN"):
            yield "the CA certificate is not PEM. Give the text of its whole CERTIFICATE blocks."
    if isinstance(snippets, str):
        yield "snippets must be a list of scripts, and not one string."
    elif any("\0" in snippet for snippet in snippets):
        yield "a snippet holds a NUL character, which no shell can read. Remove it."
