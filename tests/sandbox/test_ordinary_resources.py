"""The emulator under the real provider. OpenTofu drives it, so the adapter has no part."""

import shutil
from pathlib import Path

import pytest

from support.project import Project

pytestmark = pytest.mark.engine


def test_they_are_made_and_resumed_and_edited_and_then_read_back_as_declared(tmp_path, cleanup):
    project = cleanup(
        Project(shutil.copytree(Path(__file__).with_name("ordinary"), tmp_path / "p"))
    )
    options = ("-no-color", "-parallelism=40")
    project.run("tofu", "init")
    project.run("tofu", "apply", "-auto-approve", "-var=step=1", *options)
    project.sandbox.stop()

    edited = project.run("tofu", "apply", "-auto-approve", "-var=step=2", *options)
    assert "0 added, 37 changed, 0 destroyed" in edited.output
    project.run("tofu", "plan", "-detailed-exitcode", "-var=step=2", *options)
