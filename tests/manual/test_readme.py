"""The README's commands, as typed, in a copy of the tree that has never been deployed."""

import os
import re
import shutil
import sys

import pytest
import yaml

from support import docs, picture, scaling
from support.project import ROOT, SANDBOX_SETTINGS, Project

pytestmark = [pytest.mark.engine, pytest.mark.pinned]

INCIDENT = "The upgrade that never happened"


@pytest.fixture
def project(tmp_path, cleanup):
    for name in ("Pulumi.yaml", "__main__.py"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "Pulumi.sandbox.yaml").write_text(yaml.safe_dump(SANDBOX_SETTINGS))
    for name in ("examples", "policies"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.demo.yaml"))
    # The copy shares this virtual environment, so `make up` must not install into it.
    (tmp_path / ".venv").symlink_to(sys.prefix)
    makefile, edits = re.subn(r"(?m)^up: .*", "up:", (ROOT / "Makefile").read_text())
    assert edits == 1
    (tmp_path / "Makefile").write_text(makefile)
    return cleanup(Project(tmp_path))


def documented_outputs(system):
    [row] = re.findall(rf"(?m)^\| `{system}` \| (.*)", (ROOT / "docs/deploying.md").read_text())
    return set(re.findall(r"`(\w+)`", row))


@pytest.mark.both_clis
def test_make_up_deploys_with_no_finding_and_then_upgrades_gitlab(project):
    start, _ = docs.under("README.md", "Moorings", "sh")
    said = docs.typed(start.splitlines()[0], project.directory).stdout
    assert "moorings@v" in said, "the pack did not run"
    assert "GitLab 18.11.7-ce, for https://gitlab.sandbox.test\n  1 runner fleet\n" in said
    assert "[mandatory]" not in said
    assert "[advisory]" not in said
    assert project.settings_file.read_text() == yaml.safe_dump(SANDBOX_SETTINGS)
    assert project.planned() == {}
    assert scaling.status(project)[0] == 0
    outputs = project.outputs()
    assert outputs["gitlab"]["release"] == "18.11.7-ce"
    for system, values in outputs.items():
        assert set(values) <= documented_outputs(system)

    catch, upgrade = docs.under("README.md", INCIDENT, "sh")
    docs.typed(f"{catch.splitlines()[0]}\n{upgrade}", project.directory)
    gitlab = project.outputs()["gitlab"]
    assert gitlab["release"] == "18.11.15-ce"

    project.aws("ec2").stop_instances(InstanceIds=[gitlab["instanceId"]])
    code, said = scaling.status(project)
    assert code == 1
    assert "Target is in the stopped state" in said


@pytest.mark.current
def test_the_gate_catches_incident_1_in_the_words_shown(project):
    [catch, _], [shown] = (docs.under("README.md", INCIDENT, kind) for kind in ("sh", "text"))
    result = docs.typed(catch, project.directory, check=False)
    assert result.returncode == 1
    step_id = re.compile(r"approve [0-9a-f]{16}")  # It depends on the id of the host.
    assert step_id.sub("", result.stdout).endswith(step_id.sub("", shown))


@pytest.mark.current
def test_the_picture_shows_a_real_report(copy_of):
    project = copy_of("network", "gitlab")
    project.set({"gitlab.version": "18.11.15", "gitlab.volumeSize": 200})
    drawn = picture.drawn(project.moorings("check", "--format", "markdown").stdout)
    if "REDRAW" in os.environ:
        picture.FILE.write_text(drawn, encoding="utf-8")
    assert drawn == picture.FILE.read_text(encoding="utf-8"), "Run this test with REDRAW=1."
