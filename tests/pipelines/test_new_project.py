"""The pipelines of a project from `moorings init`, with its state in S3 under a KMS key."""

import json
import re
import shlex
from contextlib import contextmanager
from functools import partial

import pytest
import yaml

from support import deployer, ec2, reader
from support.ci.runner import ID_TOKEN, identity
from support.forges import TOKEN

pytestmark = [pytest.mark.engine, pytest.mark.current, pytest.mark.pinned]

BACKEND = "s3://state"
TABLE = """
import pulumi_aws as aws
import pulumi

if key := pulumi.Config().get("ordersKey"):
    protect = pulumi.Config().get_bool("protectOrders")
    aws.dynamodb.Table("orders", name="orders", billing_mode="PAY_PER_REQUEST",
        hash_key=key, attributes=[{"name": key, "type": "S"}],
        opts=pulumi.ResourceOptions(protect=protect, delete_before_replace=True))
"""


def deploy_by_hand(project, *setting):
    """The first day: the stack moves to the team's bucket and key, and is deployed."""
    project.aws("s3").create_bucket(Bucket="state")
    key = project.aws("kms").create_key()["KeyMetadata"]["KeyId"]
    settings = yaml.safe_load(project.settings_file.read_text())
    project.settings_file.write_text(yaml.safe_dump({"config": settings["config"]}))
    project.run = partial(project.run, "env", f"PULUMI_BACKEND_URL={BACKEND}")
    project.pulumi("stack", "init", project.stack, "--secrets-provider", f"awskms://{key}")
    if setting:
        project.pulumi("config", "set", *setting)
    project.up()


@contextmanager
def calls_in(project):
    calls, before = [], len(project.sandbox.calls())
    yield calls
    calls += project.sandbox.calls()[before:]


def passing(job, kind, stack):
    assert job.passed, job.log
    assert job.identities == {identity(kind, stack)}
    assert TOKEN not in job.log
    assert ID_TOKEN not in job.log
    return job


def test_each_event_starts_its_own_jobs(own_project, runner_type, runner_for):
    runner = runner_for(own_project(ci=runner_type.ci))
    assert runner.planned("merge request") == ["dev-check", "prod-check"]
    assert runner.planned("schedule") == ["dev-check", "prod-check"]
    assert runner.planned("merge") == ["dev"]
    assert runner.planned("release")[-1:] == ["prod"]
    assert runner.planned("push to a branch") == []

    fork = runner.run("fork", "dev")
    assert (fork.passed, fork.identities) == (False, set())
    assert "A fork gets no credentials" in fork.log


def test_a_gitlab_upgrade_goes_from_merge_request_to_status(own_project, runner_type, runner_for):
    # Once is enough to hold the reader's policy against every kind of resource.
    is_whole = runner_type.ci == "gitlab"
    systems = ("network", "gitlab", *["runners"] * is_whole)
    project = own_project(*systems, ci=runner_type.ci, stack="dev")
    if is_whole:
        project.set({"gitlab.objectStorage.enabled": True, "gitlab.cloudwatchLogs": True})
        project.set({"gitlab.backups.copyToRegion": "us-west-2", "runners.token": None})
    token = ("--path", "--secret", "runners.token", "glrt-0123456789abcdefghij")
    deploy_by_hand(project, *token * is_whole)
    runner, before = runner_for(project, BACKEND), project.outputs()["gitlab"]

    project.set({"gitlab.version": "18.11.15"})
    with calls_in(project) as calls:
        passing(runner.run("merge request", "dev"), "reader", "dev")
    assert reader.not_allowed(project, calls) == []
    assert "Decrypt" in {call.action for call in calls}
    [comment] = runner.forge.ours
    assert "## Moorings check: dev\n\n**Passed.**" in comment
    assert "GitLab 18.11.7 to 18.11.15, down until its migrations end" in comment

    with calls_in(project) as calls:
        deployed = passing(runner.run("merge", "dev"), "deployer", "dev")
    assert (
        deployer.not_allowed(project, [call for call in calls if call.service != "unsigned"]) == []
    )
    assert "GitLab 18.11.15-ce is ready" in deployed.log
    assert "Everything matches the stack's state." in deployed.log
    host = project.outputs()["gitlab"]["instanceId"]
    assert ec2.attached_to(project, before["volumeId"]) == [host] != [before["instanceId"]]
    assert "18.11.15" in ec2.user_data(project, host)

    project.aws("ec2").stop_instances(InstanceIds=[host])
    with calls_in(project) as calls:
        drift = runner.run("schedule", "dev")
    assert (drift.passed, drift.identities) == (False, {identity("reader", "dev")})
    assert "Target is in the stopped state" in drift.log
    assert reader.not_allowed(project, calls) == []


def test_a_destructive_change_is_stopped_approved_and_applied(own_project, runner_type, runner_for):
    project = own_project("network", ci=runner_type.ci, stack="prod")
    program = project.directory / "__main__.py"
    program.write_text(program.read_text() + TABLE)
    project.set({"ordersKey": "id", "protectOrders": True})
    project.up()
    runner = runner_for(project)

    def key():
        table = project.aws("dynamodb").describe_table(TableName="orders")["Table"]
        return table["KeySchema"][0]["AttributeName"]

    project.set({"ordersKey": "customer", "protectOrders": False})
    stopped = runner.run("merge request", "prod")
    assert not stopped.passed
    [comment] = runner.forge.ours
    assert "data-is-not-destroyed" in comment
    # Merged all the same, it is stopped again.
    assert not runner.run("release", "prod").passed
    assert key() == "id"

    [command] = set(re.findall(r"approve it: `(.*?)`", comment))
    report = stopped.artifacts / "moorings-report.json"
    project.run(*shlex.split(command.replace("WHY", "'Copied, @all.'")), "--report", report)
    assert json.loads((project.directory / "moorings-waivers.json").read_text())["approved"]
    passing(runner.run("merge request", "prod"), "reader", "prod")
    [comment] = runner.forge.ours
    assert "| approved | data-is-not-destroyed | orders |" in comment
    assert "Copied, `@all`." in comment

    passing(runner.run("release", "prod"), "deployer", "prod")
    assert key() == "customer"
