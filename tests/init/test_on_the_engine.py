"""A team's first commands, as typed, far from this checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import docs
from support.installing import OFFLINE, borrowing, commit_all, git, git_url, source_copy, wheel
from support.own_project import OwnProject

pytestmark = pytest.mark.engine

POINTER = "# yaml-language-server: $schema=moorings.schema.json"
ACTIVATE = ". .venv/bin/activate\n"
NEXT_RELEASE = ": A fix in the next release.\n"
SCRIPTS = (
    "aws/gitlab/host/common.sh",
    "aws/runners/host/common.sh",
    "oci/hosts/host/keep-tools.sh",
)


def typed(commands, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return docs.typed(commands, folder, PATH=path, **OFFLINE, **variables).stdout


def started_and_cloned(url, tmp_path):
    """Follows the manual's first step. The clone has only what a colleague or CI would get."""
    first, clone = tmp_path / "infra", tmp_path / "clone"
    borrowing(first / ".venv")
    typed(docs.under("docs/deploying.md", "The first day", "sh")[0], first, MOORINGS=url)
    commit_all(first)
    git(tmp_path, "clone", "--quiet", first, clone)
    shutil.rmtree(first)
    return clone


def pin_the_next_release(release, source, folder):
    """It has the same version number, and other boot scripts, which a running host must not get."""
    for script in SCRIPTS:
        with (source / "components/moorings" / script).open("a") as file:
            file.write(NEXT_RELEASE)
    archive = source / "components/moorings/aws/gitlab/boot/archive.py"
    subprocess.run([sys.executable, archive], check=True)
    release(source)
    if release is wheel:
        shutil.copy(*source.glob("*.whl"), folder)
    else:
        requirements = folder / "requirements.txt"
        before, after = git(source, "rev-parse", "HEAD~", "HEAD").split()
        requirements.write_text(requirements.read_text().replace(before, after))


@pytest.mark.pinned
@pytest.mark.parametrize("release", [wheel, git_url])
def test_the_readme_deploys_and_an_upgrade_of_moorings_touches_nothing(release, tmp_path, cleanup):
    source = source_copy(tmp_path / "source")
    folder = started_and_cloned(release(source), tmp_path)
    for built in source.glob("*.whl"):
        assert built.read_bytes() == (folder / built.name).read_bytes()
        built.unlink()
    packages, project = borrowing(folder / ".venv"), cleanup(OwnProject(folder))
    deploy, look, upgrade = (block for _, block in docs.blocks(folder / "README.md", "sh"))

    said = typed(deploy, folder)
    assert "moorings@v" in said, "the pack did not run"
    assert not re.search(r"\[(mandatory|advisory)\]", said)
    assert set(project.outputs()) == {"network", "gitlab", "runners", "oke"}
    assert git(folder, "status", "--porcelain") == ""

    pin_the_next_release(release, source, folder)
    typed(ACTIVATE + upgrade, folder)
    assert (packages / "moorings" / SCRIPTS[0]).read_text().endswith(NEXT_RELEASE)
    with project.mutations() as calls:
        typed(ACTIVATE + "moorings sandbox run -- pulumi up --yes --skip-preview", folder)
    assert calls == []
    said = typed(ACTIVATE + "moorings sandbox run -- moorings status", folder)
    assert "older boot scripts" in said, "the next release would have booted the same hosts"

    said = typed(ACTIVATE + look, folder)
    assert re.search(r"replace +gitlab-host", said)
    assert said.endswith("Passed.\n")


@pytest.mark.both_clis
def test_pulumi_keeps_the_pointer_and_a_team_adds_its_own_resources(own_project):
    project = own_project("network", name="team.infra-2")
    for stack in ("dev", "prod"):
        file = project.directory / f"Pulumi.{stack}.yaml"
        project.pulumi("stack", "init", stack)
        project.pulumi("config", "set", "--path", "gitlab.version", "19.6.3")
        project.pulumi("config", "set", "--path", "--secret", "runners.token", "glrt-1")
        assert POINTER in file.read_text().splitlines()
        assert "\n    version: 19.6.3\n" in file.read_text()
    project.run("check-jsonschema", "--schemafile", "moorings.schema.json", file)

    project.pulumi("stack", "select", "sandbox")
    project.pulumi("config", "set", "cacheDescription", "Ours")
    main = project.directory / "__main__.py"
    [own] = docs.under("docs/project.md", "Resources of your own", "python")
    program = main.read_text()
    main.write_text(program + own.replace("systems.network.vpc_id", "None"))
    with project.edited({"network": None}):
        assert set(project.planned()) == {"Stack team.infra-2-sandbox", "SecurityGroup build-cache"}
    main.write_text(program + own)
    project.up()
    ours = [{"Name": "description", "Values": ["Ours"]}]
    [group] = project.aws("ec2").describe_security_groups(Filters=ours)["SecurityGroups"]
    assert group["VpcId"] == project.outputs()["network"]["vpcId"]
