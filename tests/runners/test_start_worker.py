"""A worker's first boot, and the command that keeps jobs off it."""

import subprocess
from contextlib import closing

import pytest

from support.runner_host import Host, runner_config, worker_user_data
from support.samples import CERTIFICATE


def ask_if_ready(host):
    command = runner_config()["runners"][0]["autoscaler"]["instance_ready_command"]
    command = command.replace("/opt/moorings", str(host.scripts)).replace("sleep 1", "sleep 0.02")
    return subprocess.Popen(["sh", "-c", command.replace("timeout 900", "timeout 30")])


def test_a_worker_is_ready_only_once_docker_is_there(tmp_path):
    user_data = worker_user_data(ca_certificate=CERTIFICATE, snippets=["dnf install extra"])
    with closing(Host(tmp_path, user_data)) as host, ask_if_ready(host) as question:
        host.failing = {"dnf"}
        host.start("prepare-worker")
        host.let_poll(2)
        assert question.poll() is None
        host.failing = set()
        assert question.wait(30) == 0
    assert [call for call in dict.fromkeys(host.calls) if call != "sleep 5"] == [
        "update-ca-trust",
        "dnf install -qy docker",
        "usermod -aG docker ec2-user",
        "systemctl enable --now docker",
        "dnf install extra",
    ]


@pytest.mark.parametrize("step", ["update-ca-trust", "usermod", "systemctl", "extra"])
def test_a_worker_whose_boot_failed_says_so_at_once(tmp_path, step):
    with closing(Host(tmp_path, worker_user_data(snippets=["dnf install extra"]))) as host:
        host.failing = {step}
        assert host.run("prepare-worker") != 0
        assert ask_if_ready(host).wait(30) == 1
