"""The manual's script turns a package install's volume into one that a new host starts on."""

import re
import subprocess

from support import docs
from support.gitlab_host import REFUSED, SECRETS, Host

NEEDS_ROOT = ("findmnt", "gitlab-ctl", "systemctl", "umount", "mount")
PACKAGE = {"gitlab-rails/VERSION": "18.11.7", ".ssh/authorized_keys": "key", "lost+found/1": ""}
ROOT_DISK = {
    "etc/gitlab/gitlab-secrets.json": SECRETS["config/gitlab-secrets.json"],
    "etc/ssh/ssh_host_rsa_key": "private",
    "etc/ssh/ssh_host_rsa_key.pub": "public",
    "etc/fstab": "UUID=1 / xfs defaults 0 0\nUUID=2\t/var/opt/gitlab ext4 defaults 0 2\n",
}


def lay_out(old, volume):
    [script] = docs.under("docs/migrating-gitlab.md", "Laying the data out", "bash")
    script = re.sub(r"(?<=[ >])/etc/(?!gitlab none)", f"{old}/etc/", script)
    script = re.sub(r"(?m)(?<= )/mnt/gitlab$", str(volume), script)
    assert f"\ncd {volume}\n" in script, "it would run on this machine's own folders"
    stand_ins = "".join(f"{command}() {{ :; }}\n" for command in NEEDS_ROOT)
    subprocess.run(["bash", "-c", stand_ins + script], check=True)


def test_a_host_starts_on_what_the_script_leaves_and_needs_its_secrets(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for name, text in ROOT_DISK.items():
        (old / name).parent.mkdir(parents=True, exist_ok=True)
        (old / name).write_text(text)
    new.mkdir()
    host = Host(new)
    host.pretend_mounted(PACKAGE)

    lay_out(old, host.data)
    assert {path.name for path in host.data.iterdir()} == {"config", "data", "logs", "lost+found"}
    assert (host.data / "data/.ssh/authorized_keys").read_text() == "key"
    assert (host.data / "config/ssh_host_rsa_key").stat().st_mode & 0o777 == 0o600
    assert [line.split()[:2] for line in (old / "etc/fstab").read_text().splitlines()[1:]] == [
        ["UUID=2", "/mnt/gitlab"],
        ["/mnt/gitlab/data", "/var/opt/gitlab"],
        ["/mnt/gitlab/config", "/etc/gitlab"],
    ]
    assert host.run("run-gitlab").returncode == 0
    assert host.calls("docker run --rm --entrypoint bash")

    (host.data / "config/gitlab-secrets.json").unlink()
    assert host.run("run-gitlab").returncode == REFUSED
