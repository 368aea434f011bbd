"""What a host does for the optional features, before GitLab starts and beside it."""

import json
import lzma
import os
import subprocess
from base64 import b85decode
from importlib.resources import files

import pytest

from moorings.aws.gitlab.boot import Extras, archive
from support.boot_checks import unpack
from support.gitlab_host import BUCKETS, WITH_BUCKETS, Host, aws_account, user_data
from support.linters import shellcheck

REGISTRY = "data/gitlab-rails/shared/registry"
IMAGES = {f"{REGISTRY}/docker/registry/v2/blob": "layer"}
EVERYTHING = WITH_BUCKETS | {
    "cloudwatch_logs": True,
    "extras": Extras(own_buckets=BUCKETS, log_group="/a/b", isolated_from="snap-1"),
}


def test_their_scripts_pass_shellcheck(tmp_path):
    written = unpack(user_data(**EVERYTHING), tmp_path)
    verdict = shellcheck([path for path in written if os.access(path, os.X_OK)])
    assert (verdict.returncode, verdict.stdout) == (0, "")


@pytest.mark.parametrize(
    ("changes", "most_bytes"), [({}, 10_771), (WITH_BUCKETS, 12_770), (EVERYTHING, 14_698)]
)
def test_a_server_that_fitted_in_user_data_still_does(changes, most_bytes):
    """The limits are the released sizes. Any growth would refuse some server its next host."""
    assert len(user_data(**changes)) <= most_bytes


def test_every_feature_leaves_about_6_kb_for_the_users_settings():
    extras = Extras(
        own_buckets={kind: f"platform-prod-gitlab-{kind}-0123456789ab" for kind in BUCKETS},
        log_group="/platform/prod/gitlab",
        isolated_from="snap-0123456789abcdef0",
    )
    assert len(user_data(**EVERYTHING | {"extras": extras})) <= 16_384 - 5_800


def test_the_archive_holds_todays_scripts():
    held = lzma.decompress(b85decode(archive.packed().content.strip()))
    assert held == archive.contents(), f"Run `python {archive.__file__}`."


def test_compacting_changes_no_script(tmp_path):
    def as_bash_reads(script):
        program = f"script() {{\n{script}}}\ndeclare -f script"
        return subprocess.check_output(["bash", "-c", program], text=True)

    scripts = [path for path in unpack(user_data(**EVERYTHING), tmp_path) if path.suffix == ".sh"]
    sources = files("moorings.aws.gitlab") / "host"
    assert {path.name for path in scripts} == {path.name for path in sources.glob("*.sh")}
    for path in scripts:
        assert as_bash_reads(path.read_text()) == as_bash_reads((sources / path.name).read_text())


def test_gitlab_stays_off_until_its_firewall_is_set(tmp_path):
    host = Host(tmp_path, extras=Extras(isolated_from="snap-1"))
    host.pretend_mounted()
    host.replace_command("nft", "exit 1")
    assert host.run("run-gitlab").returncode == 1
    assert host.calls("docker run -d") == []


def test_a_copy_of_the_registry_that_was_cut_short_is_finished_before_gitlab_starts(tmp_path):
    host = Host(tmp_path, **WITH_BUCKETS)
    host.pretend_mounted(IMAGES)
    host.pretend("sync-fails")
    assert host.run("run-gitlab").returncode == 1
    assert host.calls("docker run -d") == []

    (host.state / "sync-fails").unlink()
    host.pretend("aws.json", aws_account(objects=1))
    for _ in range(2):
        assert host.run("run-gitlab").returncode == 0
    synced = [call.split()[-2:] for call in host.calls("aws s3 sync")]
    assert synced == [["docker", "s3://our-registry/docker"]] * 2


@pytest.mark.parametrize(
    ("files", "objects", "extras"),
    [
        pytest.param({}, 0, Extras(own_buckets=BUCKETS), id="no images"),
        pytest.param(IMAGES, 1, Extras(given_buckets=BUCKETS), id="the bucket has its own"),
        pytest.param(IMAGES, 0, Extras(given_buckets=BUCKETS, isolated_from="snap-1"), id="drill"),
    ],
)
def test_nothing_is_copied(tmp_path, files, objects, extras):
    host = Host(tmp_path, **WITH_BUCKETS | {"extras": extras})
    host.pretend_mounted(files)
    host.pretend("aws.json", aws_account(objects=objects))
    assert host.run("run-gitlab").returncode == 0
    assert host.calls("aws s3 sync") == []


def test_the_agent_follows_gitlabs_logs_and_the_hosts(tmp_path):
    host = Host(tmp_path, **EVERYTHING)
    host.pretend("journal", "Waiting\n")
    config = host.run_dir / "logs.json"
    result = host.run("ship-logs")
    assert (result.returncode, result.stdout) == (0, "")
    assert host.calls("amazon-cloudwatch-agent-ctl")[0].endswith(f"-c file:{config}")
    followed = json.loads(config.read_text())["logs"]["logs_collected"]["files"]["collect_list"]
    paths = {log["log_stream_name"]: log["file_path"] for log in followed}
    assert {log["log_group_name"] for log in followed} == {"/a/b"}
    assert paths["sidekiq"] == f"{host.data}/logs/sidekiq/current"
    assert (host.run_dir / "host.log").read_text() == "Waiting\n"
    assert paths["host"] == str(host.run_dir / "host.log")
