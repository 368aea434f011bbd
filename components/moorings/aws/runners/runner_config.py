"""The content of the manager's config.toml."""

from moorings.aws.runners import config_toml
from moorings.aws.runners.manager_boot import ManagerBoot
from moorings.aws.runners.options import IdlePolicy
from moorings.aws.runners.users_files import CA_FILE, SCRIPT_DIR

_HELPER_CA_FILE = "/etc/gitlab-runner/certs/ca.crt"
# The runner may log in before cloud-init has written any script, so this needs none.
_WORKER_IS_READY = (
    f"timeout 900 sh -c 'until test -s {SCRIPT_DIR}/status; do sleep 1; done'"
    f" && grep -qx 0 {SCRIPT_DIR}/status"
)


def runner_config(boot: ManagerBoot) -> dict[str, object]:
    runner = {
        # First, because write-config.sh replaces the first placeholder and user text may hold one.
        "token": "@TOKEN@",
        # Not the component's name, so that renaming that rolls nothing.
        "name": boot.worker_group,
        "url": boot.gitlab_url,
        "executor": "docker-autoscaler",
        **({} if boot.ca_certificate is None else {"tls-ca-file": CA_FILE}),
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
        volumes.append(f"{CA_FILE}:{_HELPER_CA_FILE}:ro")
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
