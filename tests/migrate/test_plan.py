"""The dry run, which needs no cloud and no engine."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moorings.exits import CouldNotRun
from moorings_cli.migrate.release import write_release
from support.terraform_states import (
    as_shown,
    block,
    document,
    gitlab_server,
    migration_of,
    runner_module,
    verdicts,
)

GITLAB = document(gitlab_server())


def run(*arguments, **options):
    command = [Path(sys.executable).with_name("moorings"), "migrate", *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


def with_gitlab(*blocks):
    return document([*gitlab_server(), *blocks])


def test_each_address_gets_one_verdict_and_the_right_import_id():
    decisions = {decision.resource.address: decision for decision in migration_of(GITLAB).decisions}
    assert len(decisions) == len(gitlab_server())
    assert decisions["aws_vpc.vpc"].verdict == "reference"
    assert decisions["aws_volume_attachment.data"].import_id == "/dev/sdf:data-id:host-id"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", [lambda content: content, as_shown])
def test_every_form_of_a_state_reads_the_same(encoding, form):
    text = json.dumps(form(GITLAB), indent=2).replace("\n", "\r\n")
    assert verdicts(text.encode(encoding)) == verdicts(GITLAB)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xef\xbb\xbf \n", "is empty"),
        (json.dumps(GITLAB).encode()[:-40], "cut short"),
        (b"PK\x03\x04", "is a plan"),
        ({"format_version": "1.2", "planned_values": {}}, "is a plan"),
        ({"meta": {}, "encrypted_data": "x"}, "is encrypted"),
        ({"version": 3, "modules": []}, "state format 3.*0.12 or later"),
        ({"version": 5}, r"state format 5, and only 4 is read\. It is newer.*show -json`\.$"),
        ({"version": 3, "backend": {}}, "only points to a backend"),
        ({"format_version": "1.0"}, "no managed resource"),
        ([1], "not shaped like a state"),
        (document([block("aws_vpc", 'a" }', {})]), "not shaped like a state"),
        (document([block(None, "vpc", {})]), "not shaped like a state"),
        (document([block("aws_vpc", "vpc", {}) | {"mode": "Managed"}]), "not shaped like a state"),
        (document([block("aws_vpc", "vpc", {})]), "holds no GitLab server"),
    ],
)
def test_what_is_no_usable_state_is_explained(content, message):
    with pytest.raises(CouldNotRun, match=message):
        migration_of(content)


@given(st.data())
def test_a_damaged_state_never_gives_a_traceback(data):
    content = document(gitlab_server() + runner_module("module.ci"))
    attributes = data.draw(st.sampled_from(content["resources"]))["instances"][0]["attributes"]
    attributes[data.draw(st.sampled_from(sorted(attributes)))] = data.draw(
        st.sampled_from([None, 7, "x", [], {}, [[]]])
    )
    try:
        assert len(verdicts(content)) == len(content["resources"])
    except CouldNotRun as error:
        assert "CANARY" not in str(error)


def test_missing_answers_are_listed_as_options_before_anything_is_written(tmp_path):
    (tmp_path / "Pulumi.yaml").write_text("name: moorings")
    result = run("-", "--stack", "dev", "--yes", input=json.dumps(GITLAB), cwd=tmp_path)
    assert result.returncode == 2
    assert "--set gitlab.version=" in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["Pulumi.yaml"]


def test_input_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(512_000_001)
    assert "over 512 MB" in run(tmp_path / "huge", "--dry-run", timeout=10).stderr


@pytest.mark.parametrize("trouble", [{"status": "tainted"}, {"deposed": "00000001"}])
def test_trouble_blocks_what_is_ours_and_nothing_else(trouble):
    content = with_gitlab(block("aws_sqs_queue", "other", {}, **trouble))
    assert "blocked" not in verdicts(content).values()

    [host] = content["resources"][1]["instances"]
    current = [host] if "deposed" in trouble else []
    content["resources"][1]["instances"] = [host | trouble, *current]
    result = run("-", "--stack", "dev", "--yes", "--json", input=json.dumps(content))
    blocked = [
        resource["address"]
        for resource in json.loads(result.stdout)["resources"]
        if resource["verdict"] == "blocked"
    ]
    assert (result.returncode, blocked) == (1, ["aws_instance.host"])
    assert "CANARY" not in result.stdout + result.stderr


def test_what_holds_the_hosts_id_is_blocked_and_what_depends_on_it_is_named():
    hook = {"triggers": {"host": "host-id"}}
    content = with_gitlab(
        block("aws_ssm_parameter", "address", {"value": "host-id"}),
        block("aws_backup_selection", "nightly", {}, dependencies=["aws_ebs_volume.data"]),
        block("null_resource", "hook", hook, dependencies=["aws_instance.host"]),
    )
    decisions = {decision.resource.name: decision for decision in migration_of(content).decisions}
    found = [decisions[name].verdict for name in ("address", "nightly", "hook")]
    assert found == ["blocked", "leave", "forget"]
    assert "depends on aws_ebs_volume.data" in decisions["nightly"].reason


def test_of_several_fleets_one_is_chosen_and_only_state_rm_can_release_it(tmp_path):
    odd = 'module.ci["it\'s.$(a)"]'
    content = document(runner_module(odd, "a_") + runner_module("module.ci[0]", "b_"))
    with pytest.raises(CouldNotRun, match=r"(?s)Give --module one of:.*module\.ci\[0\]"):
        migration_of(content, "module.other")

    migration = migration_of(content, odd)
    assert {decision.resource.module for decision in migration.decisions if decision.released} == {
        (odd,)
    }
    assert write_release(migration, tmp_path) == [odd]
    assert "removed {" not in (tmp_path / "removed.tf").read_text()
    echoed = subprocess.run(
        ["sh", tmp_path / "state-rm.sh"], env={"TERRAFORM": "echo"}, capture_output=True, text=True
    )
    assert echoed.stdout == f"state rm {odd}\n"


def test_a_module_is_released_whole_and_what_is_left_is_named(tmp_path):
    write_release(migration_of(document(runner_module("module.ci"))), tmp_path)
    assert (tmp_path / "removed.tf").read_text().count(
        "from = module.ci\n\n  lifecycle {\n    destroy = false"
    ) == 1
    assert "aws ssm delete-parameter --name token" in (tmp_path / "unmanaged.txt").read_text()


def test_an_instance_with_flat_attributes_spoils_nothing():
    old = block("null_resource", "old", {})
    old["instances"] = [{"attributes_flat": {"id": "1", "triggers.%": "0"}}]
    result = run("-", "--dry-run", input=json.dumps(document([*gitlab_server(), old])))
    assert "null_resource.old" in result.stdout
