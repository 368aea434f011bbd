"""The sandbox runs the CLI that the user names, from any folder."""

import os

import pytest

from moorings_sandbox.errors import SandboxError
from support.project import Project

pytestmark = pytest.mark.engine


def test_a_named_cli_brings_its_language_hosts_and_nothing_else(tmp_path, monkeypatch, cleanup):
    (theirs := tmp_path / "theirs").mkdir()
    for name in ("pulumi-next", "pulumi-language-yaml", "tofu"):
        (theirs / name).touch(0o755)
    monkeypatch.setenv("MOORINGS_PULUMI", str(theirs / "pulumi-next"))
    project = cleanup(Project(tmp_path))

    def found(name):
        return os.path.realpath(project.run("sh", "-c", f"command -v {name}").stdout.strip())

    assert found("pulumi") == str(theirs / "pulumi-next")
    assert found("pulumi-language-yaml") == str(theirs / "pulumi-language-yaml")
    assert found("pulumi-resource-aws") == str(tmp_path / ".sandbox/bin/pulumi-resource-aws")
    for pinned in ("pulumi-language-python", "tofu"):
        assert found(pinned) == os.path.realpath(project.sandbox.toolchain.bin / pinned)


def test_a_cli_that_is_not_there_is_an_error(tmp_path, monkeypatch, cleanup):
    monkeypatch.setenv("MOORINGS_PULUMI", str(tmp_path))
    with pytest.raises(SandboxError, match="There is no Pulumi CLI at"):
        cleanup(Project(tmp_path)).sandbox.start()


@pytest.mark.both_clis
def test_a_folder_may_have_any_name(tmp_path, cleanup):
    program = 'import pulumi\npulumi.export("a", 1)'
    project = cleanup(Project.create(tmp_path / "My Zoë (100%) #1?", program, {}))
    project.up()
    assert project.outputs() == {"a": 1}
    assert list(project.sandbox.directory.glob("backend/.pulumi/stacks/*/sandbox.json"))
