"""A GitLab host's rendered scripts, run without root against stand-ins and an image file."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from moorings.aws import GitLabSettings
from moorings.aws.gitlab import boot
from moorings.aws.gitlab.boot import configuration
from moorings.aws.gitlab.children import BLANK
from moorings.aws.gitlab.records import FOR_HOST_TAG, SOURCE_TAG
from moorings.boot.cloud_config import env_file
from moorings.errors import refuse_any
from support.boot_checks import unpack

STAND_INS = Path(__file__).with_name("stand_ins")
VOLUME_ID = "vol-0123456789abcdef0"
INSTANCE_ID = "i-0123456789abcdef0"
SERIAL = VOLUME_ID.replace("-", "")
REFUSED = 78
SECRETS = {"config/gitlab-secrets.json": '{"gitlab_rails": {\n"db_key_base": "old"}}'}
BUCKETS = {kind: f"our-{kind}" for kind in ("artifacts", "lfs", "uploads", "packages", "registry")}
WITH_BUCKETS = {
    "object_storage": {"enabled": True},
    "registry_domain": "registry.example.com",
    "extras": boot.Extras(own_buckets=BUCKETS),
}

_PRIVILEGED = (
    "amazon-cloudwatch-agent-ctl blockdev findmnt journalctl mount mountpoint nft resize2fs sleep "
    "systemctl umount xfs_growfs"
)
_PATH = os.pathsep.join([str(Path(sys.executable).parent), "/usr/sbin:/usr/bin:/sbin:/bin"])


def boot_settings(release="18.11.7-ce", **changes):
    version, _, edition = release.partition("-")
    usual = {
        "ami": "ami-1",
        "availability_zone": "eu-west-1a",
        "hosted_zone_id": "Z1",
        "domain": "gitlab.example.com",
        "trusted_proxies": ["10.0.0.0/24", "10.0.1.0/24"],
    }
    settings = GitLabSettings(version=version, edition=edition, **usual | changes)
    refuse_any("gitlab", [*settings.problems(), *configuration.gitlab_rb_problems(settings)])
    return settings


def user_data(release="18.11.7-ce", region="eu-west-1", may_format=True, extras=None, **changes):
    settings = boot_settings(release, **changes)
    fresh = boot.boot_data(settings, region, may_format, None, extras or boot.Extras())
    return boot.with_volume(fresh.text, VOLUME_ID)


def aws_account(
    parameters: dict[str, str] | None = None,
    objects: int = 0,
    urls: Sequence[str] = (),
    snapshots: Sequence[dict[str, Any]] = (),
    **volume: Any,
) -> str:
    """What the stand-in for `aws` knows. The volume is new and encrypted unless told otherwise."""
    new = {"VolumeId": VOLUME_ID, "Encrypted": True, "SnapshotId": ""}
    new["Tags"] = tag_list({SOURCE_TAG: BLANK})
    rest = {"objects": objects, "urls": urls, "snapshots": snapshots}
    return json.dumps({"volume": new | volume, "parameters": parameters or {}, **rest})


def tag_list(tags: dict[str, str]) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def snapshot_for(host: str, state: str = "pending", volume: str = VOLUME_ID) -> dict[str, Any]:
    tags = tag_list({FOR_HOST_TAG: host})
    return {"SnapshotId": "snap-1", "VolumeId": volume, "State": state, "Tags": tags}


def disk_tool(*command: str | Path) -> str:
    return subprocess.run(
        command, env={"PATH": _PATH}, check=True, capture_output=True, text=True
    ).stdout.strip()


class Host:
    def __init__(self, root: Path, release: str = "18.11.7-ce", **changes: Any) -> None:
        self.scripts = root / "opt/moorings"
        self.data = root / "gitlab"
        self.run_dir = root / "run"
        self.state = root / "stand-ins"
        self.disk = root / f"disks/nvme-Amazon_Elastic_Block_Store_{SERIAL}"
        self._bin = root / "bin"
        for directory in (self.run_dir, self.state, self.disk.parent, self._bin):
            directory.mkdir()

        unpack(user_data(release, **changes), root)
        places = {"DATA": self.data, "DISKS": self.disk.parent, "RUN": self.run_dir}
        places["CLOUD_INIT"] = root / "cloud"
        (root / "cloud/data").mkdir(parents=True)
        (root / "cloud/data/instance-id").write_text(f"{INSTANCE_ID}\n")
        with (self.scripts / "settings.env").open("a") as settings:
            settings.write(env_file({name: str(path) for name, path in places.items()}))

        for name in ("aws", "dnf", "docker"):
            (self._bin / name).symlink_to(STAND_INS / name)
        for name in _PRIVILEGED.split():
            (self._bin / name).symlink_to(STAND_INS / "privileged")
        for name, content in {"aws.json": aws_account(), "calls": "", "exits-at-once": ""}.items():
            self.pretend(name, content)

    def pretend(self, name: str, content: str = "") -> None:
        """Set one of the files that the stand-ins act on."""
        (self.state / name).write_text(content)

    def replace_command(self, name: str, script: str) -> Path:
        command = self._bin / name
        command.unlink(missing_ok=True)  # Or the write would follow a link to the stand-in.
        command.write_text(f"#!/bin/bash\nPATH={_PATH}\n{script}\n")
        command.chmod(0o755)
        return command

    def pretend_mounted(self, files: dict[str, str] | None = None, kind: str = "ext4") -> None:
        self.pretend("mounted-gitlab", f"{self.disk} {kind}\n")
        self.disk.touch()
        self.data.mkdir()
        for name, content in (files or {}).items():
            (self.data / name).parent.mkdir(parents=True, exist_ok=True)
            (self.data / name).write_text(content)

    def start(self, script: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.scripts / f"{script}.sh"],
            env={
                "PATH": f"{self._bin}{os.pathsep}{_PATH}",
                "STAND_INS": str(self.state),
                "UNITS": str(self.state),
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, script: str) -> subprocess.CompletedProcess[str]:
        with self.start(script) as process:
            try:
                output, _ = process.communicate(timeout=60)
            finally:
                process.kill()
        return subprocess.CompletedProcess(script, process.returncode, output)

    def calls(self, prefix: str) -> list[str]:
        lines = (self.state / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(prefix)]

    def reboot(self) -> None:
        shutil.rmtree(self.run_dir)

    @property
    def progress(self) -> list[str]:
        """Each value that the instance's tag has had, after the instance's id."""
        written = self.state / "progress"
        values = written.read_text().splitlines() if written.exists() else []
        assert all(value.startswith(f"{INSTANCE_ID} ") for value in values)
        return [value.partition(" ")[2] for value, _ in groupby(values)]

    @property
    def is_mounted(self) -> bool:
        return (self.state / "mounted-gitlab").exists()

    @property
    def report(self) -> str | None:
        tags = json.loads((self.state / "aws.json").read_text())["volume"].get("Tags", [])
        return {tag["Key"]: tag["Value"] for tag in tags}.get("moorings-report")
