"""The README's first command, in a copy of the tree that has never been deployed."""

import shutil
import subprocess
import sys

import pytest

from support import scaling
from support.project import ROOT, Project

pytestmark = pytest.mark.engine


def test_make_up_deploys_with_no_finding_and_leaves_nothing_to_do(tmp_path, cleanup):
    for name in ("Makefile", "Pulumi.yaml", "Pulumi.sandbox.yaml", "__main__.py"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "policies", tmp_path / "policies")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    project = cleanup(Project(tmp_path))

    made = subprocess.run(
        ["make", "--assume-old=install", "up", f"MOORINGS_SANDBOX_DIR={project.sandbox.directory}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert made.returncode == 0, made.stdout[-4000:] + made.stderr
    assert "moorings@v" in made.stdout, "the pack did not run"
    assert "[mandatory]" not in made.stdout
    assert "[advisory]" not in made.stdout
    assert project.settings_file.read_text() == (ROOT / "Pulumi.sandbox.yaml").read_text()
    assert project.planned() == {}
    assert scaling.status(project)[0] == 0

    outputs = project.outputs()
    assert outputs["gitlab"]["release"] == "18.11.7-ce"
    project.aws("ec2").stop_instances(InstanceIds=[outputs["gitlab"]["instanceId"]])
    code, said = scaling.status(project)
    assert code == 1
    assert "Target is in the stopped state" in said
