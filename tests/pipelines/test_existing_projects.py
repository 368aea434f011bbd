"""The gate that `moorings init` adds to a Pulumi or a Terraform project."""

import re
import shutil
import textwrap

import pytest

from moorings_cli.init.command import Ci, init
from support.ci.runner import identity
from support.project import ROOT, Project

pytestmark = [pytest.mark.engine, pytest.mark.current, pytest.mark.pinned]

THEIR_PIPELINE = "their-tests:\n  script: [echo]\n"
IN_YAML = """
name: shop
runtime: yaml
resources:
  network:
    type: oci:Core:Vcn
    properties:
      compartmentId: ocid1.compartment.oc1..sandbox
      cidrBlocks: [10.0.0.0/16]
      displayName: first
"""


def add_the_gate(project, ci):
    """Runs `init`, and does what the first lines of its file say."""
    theirs = project.directory / ".gitlab-ci.yml"
    theirs.write_text(THEIR_PIPELINE)
    init(project.directory, Ci(ci))
    assert theirs.read_text() == THEIR_PIPELINE
    if ci == "gitlab":
        ours = (project.directory / ".gitlab/moorings.yml").read_text()
        [lines] = re.findall(r"(?m)^#   include:\n(?:#   .*\n)+", ours)
        theirs.write_text(textwrap.dedent(re.sub(r"(?m)^#", "", lines)) + THEIR_PIPELINE)


@pytest.fixture
def project(tmp_path, cleanup):
    (tmp_path / "theirs").mkdir()
    return cleanup(Project(tmp_path / "theirs", "dev"))


def test_a_pulumi_project_on_oci_is_checked_as_the_reader(project, runner_type, runner_for):
    program = project.directory / "Pulumi.yaml"
    program.write_text(IN_YAML)
    project.pulumi("stack", "init", "dev")
    project.pulumi("config", "set", "oci:region", "us-phoenix-1")
    project.up()
    add_the_gate(project, runner_type.ci)
    runner = runner_for(project)
    assert runner.planned("merge") == []

    program.write_text(IN_YAML.replace("first", "second"))
    with project.mutations() as calls:
        job = runner.run("merge request", "dev")
    assert job.passed, job.log
    assert (job.identities, calls) == ({identity("reader", "dev")}, [])
    [comment] = runner.forge.ours
    assert "| update | network (Vcn) | its displayName changes" in comment


def test_a_terraform_plan_is_stopped_while_the_state_is_locked(project, runner_type, runner_for):
    program = project.directory / "main.tf"
    shutil.copy(ROOT / "examples/incident-1-terraform/main.tf", program)
    project.aws("s3").create_bucket(Bucket="state")
    (project.directory / "backend.tf").write_text(
        'terraform {\n  backend "s3" {\n    bucket = "state"\n    key = "shop"\n'
        "    use_lockfile = true\n  }\n}\n"
    )
    project.run("tofu", "init")
    project.run("tofu", "apply", "-auto-approve")
    project.aws("s3").put_object(Bucket="state", Key="shop.tflock", Body=b'{"ID": "theirs"}')
    add_the_gate(project, runner_type.ci)
    runner = runner_for(project)

    program.write_text(program.read_text().replace("14.7.4", "14.7.5"))
    with project.mutations() as calls:
        job = runner.run("merge request", "default")
    assert not job.passed
    [comment] = runner.forge.ours
    assert "| mandatory | change-takes-effect | `aws_instance.gitlab` |" in comment, job.log
    assert {call.action for call in calls} == {"AssumeRoleWithWebIdentity"}
