"""A GitLab with a front end of its own is adopted, fails a cutover, goes back, and cuts over."""

import json

import pytest

from moorings.problems import codes_in
from support import ec2, scaling
from support.project import PACK, ROOT, SANDBOX_SETTINGS, STACK, actions
from support.samples import IMAGE
from support.terraform import DISTURBING, Terraform

pytestmark = pytest.mark.engine

CUTOVER = {"gitlab.cutover": True, "gitlab.ami": IMAGE}


def reached(project):
    """The hosts that each way in leads to."""
    balancing = project.aws("elbv2")
    [group] = balancing.describe_target_groups()["TargetGroups"]
    targets = balancing.describe_target_health(TargetGroupArn=group["TargetGroupArn"])
    records = project.aws("route53").list_resource_record_sets(HostedZoneId="Z0SANDBOX")
    [inside] = (
        record["ResourceRecords"][0]["Value"]
        for record in records["ResourceRecordSets"]
        if record["Name"].startswith("host.")
    )
    [classic] = project.aws("elb").describe_load_balancers()["LoadBalancerDescriptions"]
    return [
        *(host["InstanceId"] for host in classic["Instances"]),
        *(target["Target"]["Id"] for target in targets["TargetHealthDescriptions"]),
        *(
            address["InstanceId"]
            for address in project.aws("ec2").describe_addresses()["Addresses"]
        ),
        *(
            host
            for host in ec2.running(project)
            if ec2.instance(project, host)["PrivateIpAddress"] == inside
        ),
    ]


def test_it_stays_reachable_and_keeps_its_old_host_until_the_new_one_serves(program):
    no_settings = {"encryptionsalt": SANDBOX_SETTINGS["encryptionsalt"]}
    project = program((ROOT / "__main__.py").read_text(), no_settings)
    terraform = Terraform(project, "gitlab-direct")
    [old], ways = ec2.running(project), 4
    before = ec2.instance(project, old)
    disks = {disk["DeviceName"]: disk["Ebs"]["VolumeId"] for disk in before["BlockDeviceMappings"]}
    root, data = disks[before["RootDeviceName"]], disks["/dev/sdg"]

    terraform.migrate(
        {
            "gitlab.version": "18.11.7",
            "gitlab.edition": "ce",
            "gitlab.domain": "gitlab.sandbox.test",
        }
    )
    with project.mutations() as calls:
        terraform.release_and_update()
    touching = ("AssociateAddress", "ChangeResourceRecordSets", "ModifyInstanceAttribute")
    assert actions(calls, *touching, "AssociateIamInstanceProfile", "DeleteTags") == []
    assert project.planned() == {}
    assert reached(project) == [old] * ways
    assert ec2.instance(project, old)["SecurityGroups"] == before["SecurityGroups"]

    project.sandbox.control("fail", {"action": "HostData"})
    with project.edited(CUTOVER):
        for _attempt in range(2):
            said = project.up(check=False).output
            assert "data-not-accepted" in codes_in(said), said
            assert "gitlab-secrets.json" in said
            assert "Traceback" not in said
    assert ec2.instance(project, old)["State"]["Name"] == "stopped"
    assert "cutover-unfinished" in codes_in(project.refusal("preview", "--refresh=false"))

    project.moorings("upgrade", "--abandon", "--yes", "--stack", STACK)
    assert ec2.running(project) == ec2.attached_to(project, data) == [old]
    assert reached(project) == [old] * ways
    with project.mutations() as calls:
        project.up()
    assert actions(calls, *DISTURBING, *touching) == ["TerminateInstances"]
    assert ec2.running(project) == [old]

    project.set(CUTOVER)
    with project.mutations() as calls:
        project.up("--policy-pack", PACK)
    steps = actions(calls, "StopInstances", "CreateSnapshot", "TerminateInstances")
    assert steps == ["StopInstances", *["CreateSnapshot"] * 2, "TerminateInstances"]
    [new] = ec2.running(project)
    assert ec2.instance(project, old)["State"]["Name"] == "terminated"
    assert reached(project) == [new] * ways
    assert "MORE_PORTS='-p 443:443'" in ec2.user_data(project, new)
    for tagged in (ec2.instance(project, new), ec2.volume(project, data)):
        assert ec2.tags_of(tagged)["cost.centre"] == "42"
    listed = json.loads(project.moorings("snapshots", "--json").stdout)["snapshots"]
    of_the_root = {snapshot["SnapshotId"] for snapshot in ec2.snapshots_of(project, root)}
    assert {found["id"] for found in listed if found["kind"] == "root-disk"} == of_the_root != set()
    assert project.planned() == {}
    assert scaling.status(project, "--wait")[0] == 0
