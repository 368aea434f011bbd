"""The GitLab host under real cloud-init, systemd, udev and filesystems."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import jmespath
import pytest

from moorings.aws.gitlab.boot import Extras
from support.gitlab_host import (
    BUCKETS,
    REFUSED,
    SERIAL,
    STAND_INS,
    WITH_BUCKETS,
    aws_account,
    snapshot_for,
    tag_list,
    user_data,
)
from support.vm import Machine, booted, build_image

pytestmark = pytest.mark.boot

MIB = 1 << 20
STATE = "/var/lib/stand-ins"
ADMIN_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f ada"


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    state = tmp_path_factory.mktemp("stand-ins")
    (state / "aws.json").write_text(aws_account({"/gitlab/smtp": "swordfish"}))
    (state / "migrations").touch()
    additions = {
        f"/usr/local/bin/{name}": STAND_INS / name
        for name in ("aws", "dnf", "docker", "neighbours", "usage.py")
    }
    additions["/usr/lib/python3/dist-packages/jmespath"] = Path(jmespath.__file__).parent
    additions[STATE] = state
    return build_image(tmp_path_factory.mktemp("image"), additions)


def empty_disk(path: Path, mib: int) -> Path:
    path.touch()
    os.truncate(path, mib * MIB)
    return path


def digest(disk: Path) -> str:
    with disk.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def running_image(host: Machine) -> str:
    host.wait_until(f"test -s {STATE}/running")
    return host.run(f"cat {STATE}/running")


def report(host: Machine) -> list[str]:
    volume = json.loads(host.run(f"cat {STATE}/aws.json"))["volume"]
    return [tag["Value"] for tag in volume["Tags"] if tag["Key"] == "moorings-report"]


def wait_for_report(host: Machine, value: str) -> None:
    host.wait_until(f"grep -qF '{value}' {STATE}/aws.json")


def test_a_blank_volume_is_formatted_and_a_newer_host_takes_its_data_over(image, tmp_path):
    volume = empty_disk(tmp_path / "volume.img", 512)
    other = empty_disk(tmp_path / "other.img", 64)
    untouched = digest(other)

    with booted(image, user_data("18.11.7-ce", admin_ssh_keys=[ADMIN_KEY]), tmp_path / "1") as host:
        host.attach(other, "vol0aaaaaaaaaaaaaaaa")
        assert "status: done" in host.run("cloud-init status --wait --long")
        assert host.run("cat ~ec2-user/.ssh/authorized_keys") == ADMIN_KEY
        host.wait_until("journalctl -u gitlab | grep -q 'Waiting for vol-'")
        host.run("systemctl start gitlab-upkeep")
        assert "docker run -d" not in host.run(f"cat {STATE}/calls")
        assert report(host) == []

        host.attach(volume, SERIAL)
        assert running_image(host) == "gitlab/gitlab-ce:18.11.7-ce.0"
        assert host.run("findmnt -no FSTYPE,LABEL /mnt/gitlab").split() == [
            "ext4",
            "moorings-gitlab",
        ]
        host.write("/mnt/gitlab/data/project", "our work")
        wait_for_report(host, "18.11.7-ce ready")
        host.power_off()

    empty_disk(volume, 1024)
    secrets = {"gitlab_rails.smtp_password": "/gitlab/smtp"}
    with booted(image, user_data("18.11.11-ce", gitlab_rb_secrets=secrets), tmp_path / "2") as host:
        host.attach(volume, SERIAL)
        assert running_image(host) == "gitlab/gitlab-ce:18.11.11-ce.0"
        assert host.run("cat /mnt/gitlab/data/project") == "our work"
        assert "stopped-cleanly" in host.run("ls /mnt/gitlab/data/gitlab-rails")
        assert "swordfish" not in host.run("journalctl -u gitlab")
        wait_for_report(host, "18.11.11-ce ready")
        host.run("systemctl start gitlab-upkeep")
        assert int(host.run("df -m --output=size /mnt/gitlab | tail -1")) > 900

        host.reboot()
        assert running_image(host) == "gitlab/gitlab-ce:18.11.11-ce.0"
        assert host.run("cat /mnt/gitlab/data/project /run/moorings/config/secret-0") == (
            "our work\nswordfish"
        )
        assert host.run("systemctl is-active gitlab-upkeep.timer") == "active"
    assert digest(other) == untouched


def test_a_host_leaves_used_data_alone_until_it_sees_its_snapshot(image, tmp_path):
    volume, tree = empty_disk(tmp_path / "volume.img", 64), tmp_path / "tree"
    (tree / "logs/gitlab-rails").mkdir(parents=True)
    (tree / "logs/gitlab-rails/production_json.log").touch()
    subprocess.run(["mkfs.ext4", "-q", "-L", "moorings-gitlab", "-d", tree, volume], check=True)
    untouched = digest(volume)
    used = tag_list({"moorings-source": "blank", "moorings-report": "18.11.6-ce ready"})

    with booted(image, user_data(), tmp_path / "console") as host:

        def take_snapshot(for_host):
            account = aws_account(Tags=used, snapshots=[snapshot_for(for_host)])
            host.write(f"{STATE}/account", account)
            host.run(f"mv {STATE}/account {STATE}/aws.json")

        take_snapshot("i-earlier")
        host.wait_until(f"grep -qs prepared {STATE}/progress")
        instance_id = host.run("cloud-init query instance_id")
        host.attach(volume, SERIAL)
        host.wait_until(f"[ $(grep -c describe-snapshots {STATE}/calls) -ge 3 ]")
        host.run("systemctl start gitlab-upkeep && sync && ! findmnt /mnt/gitlab")
        assert host.run(f"tail -1 {STATE}/progress") == f"{instance_id} awaiting-snapshot"
        assert digest(volume) == untouched

        take_snapshot(instance_id)
        assert running_image(host) == "gitlab/gitlab-ce:18.11.7-ce.0"
        host.wait_until(f"grep -qE '^{instance_id} serving down=[0-9]+$' {STATE}/progress")


def test_a_foreign_volume_is_left_alone_until_it_holds_gitlab_data(image, tmp_path):
    volume = empty_disk(tmp_path / "volume.img", 320)
    subprocess.run(["mkfs.xfs", "-q", volume], check=True)
    untouched = digest(volume)

    offline_at_first = user_data(may_format=True) + f"bootcmd: [touch {STATE}/offline]\n"
    with booted(image, offline_at_first, tmp_path / "console") as host:
        host.attach(volume, SERIAL)
        host.wait_until("journalctl -u gitlab | grep -q status=1/FAILURE")
        host.run(f"rm {STATE}/offline")

        host.wait_until("systemctl is-failed -q gitlab")
        host.run("systemctl start gitlab-upkeep && sync")
        assert host.run("systemctl show gitlab -P ExecMainStatus") == str(REFUSED)
        assert int(host.run("systemctl show gitlab -P NRestarts")) >= 1
        assert "holds no GitLab data" in host.run("journalctl -u gitlab")
        assert "docker run -d" not in host.run(f"cat {STATE}/calls")
        assert report(host) == []
        assert digest(volume) == untouched

        host.run(f"mount /dev/disk/by-id/nvme-*_{SERIAL} /srv && mkdir /srv/config")
        host.write("/srv/data/gitlab-rails/VERSION", "18.8.11")
        host.write("/srv/config/gitlab-secrets.json", '{"gitlab_rails": {"db_key_base": "old"}}')
        host.run("umount /srv && systemctl restart gitlab")
        assert running_image(host) == "gitlab/gitlab-ce:18.11.7-ce.0"
        assert host.run("findmnt -no FSTYPE /mnt/gitlab") == "xfs"


def test_a_drill_is_isolated_by_the_time_its_container_starts(image, tmp_path):
    drill = WITH_BUCKETS | {"extras": Extras(own_buckets=BUCKETS, isolated_from="snap-1")}
    with booted(image, user_data(**drill), tmp_path / "console") as host:
        host.run("neighbours")
        host.wait_until("[ \"$(connections)\" = 'webhook mail s3 visitor ' ]")
        host.write(f"{STATE}/first-second", "connections >at-start")
        host.run(f"chmod +x {STATE}/first-second")

        host.attach(empty_disk(tmp_path / "volume.img", 320), SERIAL)
        running_image(host)
        assert host.run(f"cat {STATE}/at-start") == "s3 visitor"

        host.run("sed -i s/MAY_REACH_S3=yes/MAY_REACH_S3=no/ /opt/moorings/settings.env")
        host.run("systemctl restart gitlab")
        running_image(host)
        assert host.run(f"cat {STATE}/at-start") == "visitor"
