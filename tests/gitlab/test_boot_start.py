"""When GitLab starts, and with what."""

import os
import re
import subprocess

import pytest

from support.gitlab_host import REFUSED, SECRETS, Host, aws_account, user_data

VERSION = "data/gitlab-rails/VERSION"
RECORD = "moorings-report"


def started(host):
    return [call.split()[-1] for call in host.calls("docker run -d")]


@pytest.mark.parametrize(
    ("data", "record", "release"),
    [
        (None, None, "18.11.7-ce"),
        ("", None, "18.11.7-ce"),
        ("18.11.7", "18.11.7-ce migrating", "18.11.7-ce"),
        ("18.11.7", "18.11.7-ce migrating", "18.11.11-ce"),
        ("18.11.11\n", "18.11.11-ce ready", "19.2.4-ce"),
        ("18.2.8", "18.2.8-ce stalled SomeJob", "18.5.7-ce"),
        ("18.9.1", "18.9.1-ce migrating", "18.11.7-ce"),
        ("18.8.11", None, "18.11.7-ce"),
        ("19.2.4", "18.11.11-ce migrating", "19.2.4-ce"),
        ("18.11.7", None, "18.11.7-ee"),
        ("18.11.7-ee", None, "18.11.11-ee"),
    ],
)
def test_a_release_that_can_open_the_data_starts(tmp_path, data, record, release):
    host = Host(tmp_path, release)
    files = {VERSION: data, RECORD: record, **SECRETS}
    host.pretend_mounted({name: text for name, text in files.items() if text is not None})
    result = host.run("run-gitlab")
    assert result.returncode == 0, result.stdout
    assert started(host) == [f"gitlab/gitlab-{release[-2:]}:{release}.0"]


@pytest.mark.parametrize(
    ("data", "state", "release", "advice"),
    [
        ("18.11.11", "ready", "18.11.7-ce", "deploy that version"),
        ("18.10.0", "ready", "18.9.5-ce", "deploy that version"),
        ("18.5.7", "ready", "18.11.7-ce", "each upgrade stop up to 18.8"),
        ("18.10.3", "ready", "19.0.0-ce", "each upgrade stop up to 18.11"),
        ("18.11.7-ee", "ready", "18.11.7-ce", "keep the edition ee"),
        ("18.11.11", "migrating", "19.2.4-ce", "background migrations"),
        ("18.11.11", "old-database", "19.2.4-ce", "PostgreSQL upgrade"),
        ("", "ready", "18.11.7-ce", "mend"),
        ("nightly", "ready", "18.11.7-ce", "mend"),
    ],
)
def test_any_other_is_refused_and_says_so(tmp_path, data, state, release, advice):
    host = Host(tmp_path, release)
    host.pretend_mounted({VERSION: data, RECORD: f"{data}-ce {state}\n", **SECRETS})
    result = host.run("run-gitlab")
    assert result.returncode == REFUSED
    assert advice in result.stdout
    assert started(host) == []
    assert (host.data / VERSION).read_text() == data
    host.run("report-state")
    assert host.report == f"{release} refused"


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"config/gitlab-secrets.json": ""},
        {"config/gitlab-secrets.json": "{}"},
        {"config/gitlab.rb": "# gitlab_rails['db_key_base'] = nil\n"},
    ],
)
def test_existing_data_is_never_opened_without_its_secrets(tmp_path, config):
    host = Host(tmp_path)
    host.pretend_mounted({VERSION: "18.11.7", "config/update-permissions": "", **config})
    assert host.run("run-gitlab").returncode == REFUSED
    assert started(host) == host.calls("docker run --rm --entrypoint bash") == []
    assert re.match("failed opening: .*gitlab-secrets.json", host.progress[-1])
    host.run("report-state")
    assert host.report == "18.11.7-ce refused"


@pytest.mark.parametrize(
    ("config", "settings"),
    [
        ({"config/gitlab.rb": "gitlab_rails['db_key_base'] = 'old'\n"}, {}),
        ({}, {"gitlab_rb_secrets": {"gitlab_rails.db_key_base": "/key"}}),
    ],
)
def test_the_secrets_may_come_from_either_gitlab_rb(tmp_path, config, settings):
    host = Host(tmp_path, **settings)
    host.pretend("aws.json", aws_account({"/key": "old"}))
    host.pretend_mounted({VERSION: "18.11.7", **config})
    assert host.run("run-gitlab").returncode == 0
    assert started(host)


def test_a_packages_files_get_the_images_owners_once_before_the_start(tmp_path):
    host = Host(tmp_path)
    host.pretend_mounted({VERSION: "18.11.7", "config/update-permissions": "", **SECRETS})
    for _ in range(2):
        assert host.run("run-gitlab").returncode == 0
    runs = [call for call in host.calls("docker run") if "--entrypoint cat" not in call]
    assert [call.endswith("-c update-permissions") for call in runs] == [True, False, False]


@pytest.mark.parametrize(
    ("front_end", "published"),
    [
        (None, ["80:80", "2222:22"]),
        ({"webPort": 8080, "sshPort": 2224}, ["8080:80", "2224:22"]),
        ({"tls": "host", "otherPorts": [5050]}, ["80:80", "22:22", "443:443", "5050:5050"]),
    ],
)
def test_the_container_has_the_ports_of_the_front_end(tmp_path, front_end, published):
    own = {"front_end": front_end, "hosted_zone_id": None} if front_end else {}
    host = Host(tmp_path, **own)
    host.pretend_mounted()
    assert host.run("run-gitlab").returncode == 0
    [call] = host.calls("docker run -d")
    assert re.findall(r" -p (\S+)", call) == published
    assert "--add-host gitlab.example.com:" not in call
    sshd = tmp_path / "etc/ssh/sshd_config.d/10-moorings.conf"
    assert (sshd.exists() and sshd.read_text()) == ("22:22" in published and "Port 2222\n")


def test_gitlab_does_not_start_without_its_volume(tmp_path):
    host = Host(tmp_path)
    host.disk.write_bytes(b"someone's data " * 300_000)
    assert host.run("run-gitlab").returncode == REFUSED
    assert started(host) == []
    assert not host.data.exists()


def test_downloads_are_retried_and_then_never_needed_again(tmp_path):
    host = Host(tmp_path)
    host.pretend_mounted()
    host.pretend("offline")
    assert host.run("run-gitlab").returncode not in (0, REFUSED)
    assert host.calls("docker") == [], "it went on without Docker"
    (host.state / "offline").unlink()
    assert host.run("run-gitlab").returncode == 0
    host.pretend("offline")
    assert host.run("run-gitlab").returncode == 0
    assert len(started(host)) == 2
    assert host.calls("docker run -d")[0].count("--restart") == 0


def test_declared_settings_load_after_the_volumes_own(tmp_path):
    host = Host(tmp_path)
    host.pretend_mounted({"config/gitlab.rb": "external_url 'http://old'\n"})
    host.run("run-gitlab")
    config = host.run_dir / "config"
    assert (config / "loader.rb").read_text().splitlines() == [
        'from_file "/etc/gitlab/gitlab.rb"',
        'from_file "/etc/moorings/gitlab.rb"',
    ]
    assert "external_url('https://gitlab.example.com')" in (config / "gitlab.rb").read_text()
    assert f"src={config}/loader.rb,dst=/assets/gitlab.rb" in host.calls("docker run -d")[0]
    assert f"src={config},dst=/etc/moorings" in host.calls("docker run -d")[0]
    assert (host.data / "config/gitlab.rb").read_text() == "external_url 'http://old'\n"


def test_each_start_reads_the_secrets_into_private_files(tmp_path):
    host = Host(tmp_path, gitlab_rb_secrets={"redis.password": "/a", "gitlab_rails.token": "/z"})
    host.pretend_mounted()
    config = host.run_dir / "config"
    for password in ("swordfish", "sword'fish\n$2"):
        host.pretend("aws.json", aws_account({"/a": password, "/z": "token"}))
        result = host.run("run-gitlab")
        assert (config / "secret-1").read_text() == f"{password}\n"
        assert "sword" not in result.stdout + "".join(host.calls(""))
    declared = (config / "gitlab.rb").read_text()
    assert "redis['password'] = File.read('/etc/moorings/secret-1'" in declared
    assert {path.stat().st_mode & 0o077 for path in (config, *config.iterdir())} == {0}


def test_a_missing_secret_delays_the_start(tmp_path):
    host = Host(tmp_path, gitlab_rb_secrets={"redis.password": "/missing"})
    host.pretend_mounted()
    assert host.run("run-gitlab").returncode not in (0, REFUSED)
    assert started(host) == []
    host.run("report-state")
    assert host.report is None, "the update could not be taken back"


def test_the_data_is_not_opened_before_the_volume_names_the_release(tmp_path):
    host = Host(tmp_path)
    host.pretend_mounted()
    assert host.run("run-gitlab").returncode == 0
    calls = host.calls("")
    [report] = host.calls("aws ec2 create-tags --resources vol-")
    assert calls.index(report) < calls.index(host.calls("docker run -d")[0])


def test_the_image_can_come_from_ecr(tmp_path):
    registry = "123456789012.dkr.ecr.us-west-2.amazonaws.com"
    host = Host(tmp_path, image_registry=f"{registry}/hub")
    host.pretend_mounted()
    assert host.run("run-gitlab").returncode == 0
    assert host.calls("aws ecr") == ["aws ecr get-login-password --region us-west-2"]
    assert host.calls("docker login")[0].endswith(registry)
    assert started(host) == [f"{registry}/hub/gitlab/gitlab-ce:18.11.7-ce.0"]


def test_the_container_reaches_its_own_ssh_name_without_the_load_balancer(tmp_path):
    host = Host(tmp_path, ssh_domain="git.example.com")
    host.pretend_mounted()
    host.run("run-gitlab")
    assert "--add-host git.example.com:127.0.0.1" in host.calls("docker run -d")[0]


@pytest.mark.parametrize(("files", "closes"), [({}, 1), ({VERSION: "18.11.7", **SECRETS}, 0)])
def test_a_new_gitlab_closes_sign_up_once(tmp_path, files, closes):
    host = Host(tmp_path)
    host.pretend_mounted(files)
    rails = host.replace_command("gitlab-rails", f'echo "rails $*" >>{host.state}/calls')
    for _ in range(2):
        host.run("run-gitlab")
        script = re.search(
            "RECONFIGURE_SCRIPT=(.*) --stop-timeout", host.calls("docker run -d")[-1]
        )
        in_container = script[1].replace("/etc/gitlab", str(host.data / "config"))
        in_container = in_container.replace("/started", str(tmp_path / "started"))
        path = f"{rails.parent}:{os.defpath}"
        subprocess.run(["bash", "-ec", in_container], env={"PATH": path}, check=True)
    assert ["signup_enabled: false" in call for call in host.calls("rails")] == [True] * closes


def test_nginx_outlasts_the_load_balancer_and_takes_long_names(tmp_path):
    declared = (Host(tmp_path).scripts / "gitlab.rb").read_text()
    assert "nginx['keepalive_timeout'] = 620\n" in declared
    assert "nginx['server_names_hash_bucket_size'] = 512\n" in declared
    own = user_data(gitlab_rb={"nginx.keepalive_timeout": 900})
    assert re.findall(r"keepalive_timeout'] = (\d+)", own) == ["900"]
