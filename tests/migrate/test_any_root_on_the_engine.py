"""Terraform builds a root that no component knows, and all of it moves to a team's project."""

import json
import re
import shutil

import pytest

from support.moving import STACK, WholeRoot
from support.project import ROOT

pytestmark = pytest.mark.engine

SHARED = ROOT.parent / "shared/terraform-configs"
GITLAB = ("--set=gitlab.version=18.11.7", "--set=gitlab.edition=ee")


@pytest.fixture
def root(tmp_path):
    roots = []

    def applied(*folders):
        roots.append(WholeRoot(tmp_path / "infra", folders))
        roots[-1].apply()
        return roots[-1]

    yield applied
    for made in roots:
        made.project.sandbox.reset()


@pytest.mark.both_clis
def test_a_root_is_rehearsed_interrupted_and_moved_whole(root):
    root = root(ROOT / "tests/migrate/terraform/any-root")
    project = root.project
    root.add_to_state("random_password", "unused", {"id": "none", "result": "CANARY-generated"})

    before = root.files()
    assert "This was a rehearsal" in root.migrate("--rehearse").stderr
    assert root.files() == before

    root.kill_once_it_says("Storing")
    root.migrate()
    assert root.files_holding("CANARY") == []
    root.assert_passes_ruff()
    # Another run takes the stack's state and secrets, keeps the team's edits, and judges them.
    code = project.directory / "migrated" / STACK / "main.py"
    original = code.read_text()
    code.write_text(original.replace('"Note"', '"Remark"'))
    said = root.migrate("--rehearse", check=False).stderr
    assert re.findall(r".*\) would .*", said) == ["assets (Bucket) would lose the tag Note."]
    code.write_text(original)

    assert root.update() == []
    assert root.files_holding("CANARY") == []
    outputs = json.loads(root.pulumi("stack", "output", "--json", "--show-secrets").stdout)
    assert outputs == root.terraform_outputs()
    secret = root.pulumi("config", "get", "migrated:unused_password").stdout
    assert secret == "CANARY-generated\n"
    root.assert_terraform_plans_nothing()

    # The references are live, and boot data replaces its host.
    (code.parent / "files/service_web_user_data.sh").write_text("#!/bin/sh\n")
    assert project.planned("--stack", STACK) == {
        "Instance service-web": "replace",
        "MetricAlarm web": "update",
    }
    root.release()
    assert not (root.folder / "provisioner-fired").exists()


def test_another_root_or_a_missing_resource_leaves_the_stack_as_it_was(root, tmp_path):
    folder = tmp_path / "queue"
    shutil.copytree(ROOT / "tests/migrate/terraform/any-root/network", folder)
    root = root(folder)
    root.migrate()
    before = root.files()

    root.state.write_text(root.state.read_text().replace('"private"', '"other"'))
    assert "Migrate each Terraform root into a stack of its own" in root.migrate(check=False).stderr
    root.add_to_state("aws_vpc", "gone", {"id": "vpc-0123456789"})
    assert "The cloud has no aws_vpc.gone" in root.migrate(check=False).stderr
    assert root.files() == before


@pytest.mark.shared
@pytest.mark.parametrize("folders", [("gitlab", "gitlab-extras"), ("ordinary-gitlab",)])
def test_a_gitlab_root_moves_whole(root, folders):
    root = root(*(SHARED / name for name in folders))
    root.migrate(*GITLAB)
    root.assert_passes_ruff()
    root.release()

    root.assert_update_only_adds()
    outputs = json.loads(root.pulumi("stack", "output", "--json").stdout)
    assert root.terraform_outputs().items() <= outputs.items()
