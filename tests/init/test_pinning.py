"""A project requires the Moorings that wrote it, wherever that came from."""

import hashlib
import io
import json
import tomllib
import zipfile
from importlib.metadata import Distribution

import pytest
from packaging.requirements import Requirement

from moorings_cli.init import wheels
from moorings_cli.init.pinning import pin_of, sandbox_requirements
from support.project import ROOT

COMMIT = "0123456789abcdef0123456789abcdef01234567"
WHEEL = "moorings-9.1-py3-none-any.whl"


@pytest.fixture
def installed(tmp_path):
    """Given the content of its direct_url.json, the installed distribution."""

    def distribution(origin):
        (tmp_path / "METADATA").write_text("Metadata-Version: 2.4\nName: moorings\nVersion: 9.1\n")
        if origin:
            (tmp_path / "direct_url.json").write_text(json.dumps(origin))
        return Distribution.at(tmp_path)

    return distribution


def from_git(url, asked=None):
    revision = {"requested_revision": asked} if asked else {}
    return {"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT, **revision}}


@pytest.mark.parametrize(
    ("url", "pinned"),
    [
        ("https://git.test/a/m.git", "https://git.test/a/m.git"),
        ("https://me:hunter2@git.test:8443/m?token=hunter2", "https://git.test:8443/m"),
        ("https://hunter2@git.test/m", "https://git.test/m"),
        ("https://${USER}:${TOKEN}@git.test/m", "https://${USER}:${TOKEN}@git.test/m"),
        ("https://${TOKEN}:hunter2@git.test/m", "https://git.test/m"),
        ("ssh://git:hunter2@git.test/m.git", "ssh://git@git.test/m.git"),
        ("file:///srv/my%20moorings", "file://localhost/srv/my%20moorings"),
    ],
)
def test_a_git_url_is_pinned_to_its_commit_without_credentials(installed, url, pinned):
    pin = pin_of(installed(from_git(url)))
    requirement = Requirement(pin.requirements().splitlines()[1])
    assert (requirement.url, requirement.extras) == (
        f"git+{pinned}@{COMMIT}",
        {"aws", "oci", "cli"},
    )
    assert pin.files == {}


@pytest.mark.parametrize(("asked", "end"), [("v9.1", "  # v9.1"), (COMMIT[:7], "")])
def test_a_tag_is_kept_as_a_comment(installed, asked, end):
    origin = from_git("https://git.test/m", asked) | {"subdirectory": "lib"}
    assert pin_of(installed(origin)).line.endswith(f"@{COMMIT}#subdirectory=lib{end}")


def test_a_wheel_is_copied_unless_it_has_changed_since(installed, tmp_path):
    file = tmp_path / "my wheels" / WHEEL
    file.parent.mkdir()
    file.write_bytes(b"installed")
    hashes = {"sha256": hashlib.sha256(b"installed").hexdigest()}
    distribution = installed({"url": file.as_uri(), "archive_info": {"hashes": hashes}})
    assert pin_of(distribution).files == {WHEEL: b"installed"}
    file.write_bytes(b"rebuilt")
    assert zipfile.is_zipfile(io.BytesIO(pin_of(distribution).files[WHEEL]))


@pytest.mark.parametrize(
    "origin",
    [
        None,
        {"url": "file:///home/me/moorings", "dir_info": {"editable": True}},
        {"url": f"https://files.test/{WHEEL}?signature=hunter2", "archive_info": {}},
    ],
)
def test_any_other_source_becomes_a_wheel_in_the_project(installed, origin):
    pin = pin_of(installed(origin))
    assert pin.gate_requirements().splitlines()[1] == f"./{WHEEL}[cli]"
    names = zipfile.ZipFile(io.BytesIO(pin.files[WHEEL])).namelist()
    assert "moorings/aws/runners/host/drain.sh" in names
    assert not any("__pycache__" in name for name in names)


def test_that_wheel_has_every_package():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    folders = build["targets"]["wheel"]["packages"]
    assert sorted(wheels.PACKAGES) == sorted(folder.partition("/")[2] for folder in folders)


def test_libraries_are_pinned_as_our_own_are(installed):
    def pins(text):
        return {line for line in text.splitlines() if "==" in line}

    pin = pin_of(installed(from_git("https://git.test/m")))
    ours = pins((ROOT / "requirements.txt").read_text())
    assert pins(pin.requirements()) == ours
    assert pins(sandbox_requirements()) == pins((ROOT / "requirements-sandbox.txt").read_text())
    left_out = {line.partition("==")[0] for line in ours - pins(pin.gate_requirements())}
    assert left_out == {"pulumi-aws", "pulumi-oci"}
