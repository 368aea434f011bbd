"""The plan of `migrate --all`, and what a migration leaves dangling in Terraform."""

import pytest

from moorings.exits import CouldNotRun
from moorings.lifecycle.properties import as_secret, plain_secret
from moorings_cli.migrate.dangling import dangling
from moorings_cli.migrate.release import write_release
from support.plain import resource
from support.terraform_states import (
    as_shown,
    block,
    document,
    gitlab_server,
    migration_of,
    runner_module,
)

QUEUE = block("aws_sqs_queue", "jobs", {})
ALARM = block("aws_cloudwatch_metric_alarm", "down", {"dimensions": {"InstanceId": "host-id"}})
ROUTE = block("aws_route", "nat", {"instance_id": "host-id"})


def decided(*blocks, everything=True):
    migration = migration_of(document(list(blocks)), everything=everything)
    return {decision.resource.address: decision for decision in migration.decisions}


def test_everything_is_released_also_from_an_upstream_module():
    decisions = decided(*gitlab_server(), *runner_module("module.ci"), QUEUE, ALARM, ROUTE).values()
    assert {decision.verdict for decision in decisions} == {"adopt", "move", "forget"}
    assert all(decision.released for decision in decisions)


def test_a_default_tag_is_pinned_only_where_no_provider_supplies_it():
    server = gitlab_server()
    for found in server:
        found["instances"][0]["attributes"] |= {
            "tags": {"Own": "1"},
            "tags_all": {"Own": "1", "Team": "a"},
        }
    for everything, expected in ((False, {"tags.Own", "tags.Team"}), (True, {"tags.Own"})):
        [system] = migration_of(document(server), everything=everything).systems
        pins = system.config["gitlab"]["adopted"]["pins"].values()
        assert {path for own in pins for path in own if path.startswith("tags.")} == expected


def test_a_near_miss_is_explained_and_can_be_chosen():
    attachment = {"device_name": "/dev/sdf", "volume_id": "vol-1", "instance_id": "code-id"}
    content = document(
        [block("aws_instance", "code", {}), block("aws_volume_attachment", "a", attachment)]
    )
    with pytest.raises(CouldNotRun, match=r"give --module aws_instance\.code"):
        migration_of(content)
    assert len(migration_of(content, everything=True).near_misses) == 1
    assert [system.key for system in migration_of(content, "aws_instance.code").systems] == [
        "gitlab"
    ]


def test_components_can_be_left_out():
    migration = migration_of(document(gitlab_server()), everything=True, components=False)
    assert {decision.verdict for decision in migration.decisions} == {"move"}


def test_a_secret_provider_setting_is_stored_encrypted():
    [provider] = migration_of(document([QUEUE]), everything=True).plain.providers
    stored = provider.stored_inputs({"aws:secretKey": as_secret("key"), "aws:maxRetries": 3})
    assert (stored["secretKey"], stored["maxRetries"]) == (plain_secret("key"), "3")


def test_a_state_with_no_system_needs_all():
    assert decided(QUEUE)["aws_sqs_queue.jobs"].verdict == "move"
    with pytest.raises(CouldNotRun, match="pass --all"):
        decided(QUEUE, everything=False)


def test_an_alarm_on_the_host_does_not_block_and_a_route_does():
    decisions = decided(*gitlab_server(), ALARM, ROUTE, everything=False)
    assert "--all" in decisions["aws_cloudwatch_metric_alarm.down"].reason
    assert [address for address in decisions if decisions[address].verdict == "blocked"] == [
        "aws_route.nat"
    ]


def test_what_cannot_move_stays_with_its_reason_and_keeps_its_module(tmp_path):
    chart = block("helm_release", "app", {}, "module.ci", dependencies=["aws_sqs_queue.jobs"])
    blocks = [*runner_module("module.ci"), QUEUE, chart, block("aws_not_yet_known", "a", {})]
    decisions = decided(*blocks)
    reasons = {address: one.reason for address, one in decisions.items() if not one.released}
    assert list(reasons) == ["aws_not_yet_known.a", "module.ci.helm_release.app"]
    assert "Upgrade it" in reasons["aws_not_yet_known.a"]
    assert "`pulumi import` and Pulumi's helm package" in reasons["module.ci.helm_release.app"]
    write_release(migration_of(document(blocks), everything=True), tmp_path)
    assert "from = module.ci\n" not in (tmp_path / "removed.tf").read_text()
    assert (
        "helm_release.app depends on aws_sqs_queue.jobs" in (tmp_path / "dangling.txt").read_text()
    )


def test_a_tainted_resource_blocks():
    assert (
        decided(block("aws_sqs_queue", "a", {}, status="tainted"))["aws_sqs_queue.a"].verdict
        == "blocked"
    )


@pytest.mark.parametrize("everything", [False, True])
def test_a_deposed_twin_blocks_what_would_move(everything):
    server = gitlab_server()
    [instances] = [found["instances"] for found in server if found["type"] == "aws_ebs_volume"]
    instances.append({"attributes": {"id": "old"}, "deposed": "00000001"})
    assert decided(*server, everything=everything)["aws_ebs_volume.data"].verdict == "blocked"


def test_a_cycle_in_the_dependencies_is_named():
    blocks = [
        resource(f"aws_vpc.{one}", {"id": one}, f"aws_vpc.{other}") for one, other in ("ab", "ba")
    ]
    with pytest.raises(CouldNotRun, match=r"cycle: aws_vpc\."):
        decided(*blocks)


@pytest.mark.parametrize("form", ["stored", "shown"])
def test_each_output_and_reference_that_will_dangle_is_named_without_its_value(form):
    values = {
        "host": "host-id",
        "url": "https://console.test/interface-id/x",
        "vpc": "vpc-id",
        "text": "CANARY2",
    }
    outputs = {name: {"value": value} for name, value in values.items()}
    lookup = block("aws_iam_policy_document", "a", {}, dependencies=["aws_ebs_volume.data"]) | {
        "mode": "data"
    }
    content = document([*gitlab_server(), lookup]) | {"outputs": outputs}
    if form == "shown":
        content = as_shown(content)
        content["values"]["outputs"] = outputs
    assert [line.partition(". ")[0] for line in dangling(migration_of(content))] == [
        "data.aws_iam_policy_document.a depends on aws_ebs_volume.data",
        "output.host comes from aws_instance.host",
        "output.url comes from aws_network_interface.interface",
    ]
