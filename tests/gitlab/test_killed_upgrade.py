"""`pulumi up` dies at each step of an upgrade, and the manual's recovery finishes it."""

import re
import shlex

import pytest

from support import docs, ec2

pytestmark = pytest.mark.engine

STEPS = (
    *("StopInstances", "DetachVolume", "DeregisterTargets", "TerminateInstances"),
    *("RunInstances", "CreateSnapshot", "AttachVolume"),
)


def follow(gitlab, command):
    """Run a command, and do what each of its refusals says."""
    for _ in range(2):
        result = gitlab.run(*command, check=False)
        if result.returncode == 0:
            return
        if stray := re.search(r"aws ec2 terminate-instances --instance-ids (\S+)", result.output):
            gitlab.aws("ec2").terminate_instances(InstanceIds=[stray[1]])
        else:
            gitlab.recover(result.output)
    gitlab.run(*command)


@pytest.mark.parametrize(
    ("step", "took_effect"), [*((step, True) for step in STEPS), ("AttachVolume", False)]
)
def test_the_data_survives_and_the_upgrade_is_finished(gitlab, step, took_effect):
    volume = gitlab.outputs()["gitlab"]["volumeId"]
    daily = gitlab.aws("ec2").create_snapshot(VolumeId=volume)["SnapshotId"]
    gitlab.set({"gitlab.version": "18.11.11"})
    if not took_effect:
        gitlab.moorings("sandbox", "fail", step)
    gitlab.kill_at(step, "pulumi", "up", "--yes", "--skip-preview")

    [recovery] = docs.under("docs/upgrading.md", "After a killed update", "sh")
    for line in recovery.splitlines():
        follow(gitlab, [*shlex.split(line), *([] if "cancel" in line else ["--skip-preview"])])

    host = gitlab.outputs()["gitlab"]["instanceId"]
    assert ec2.attached_to(gitlab, volume) == [host]
    assert "gitlab-ce:18.11.11-ce.0" in ec2.user_data(gitlab, host)
    assert ec2.running(gitlab) == [host]
    labels = {
        each["SnapshotId"]: ec2.tags_of(each).get("moorings-deployed", "").partition(" ")[0]
        for each in ec2.snapshots_of(gitlab, volume)
    }
    assert labels.pop(daily) == ""
    assert set(labels.values()) == {"18.11.7-ce"}
    assert "pending_operations" not in gitlab.pulumi("stack", "export").stdout
    assert gitlab.planned() == {}
