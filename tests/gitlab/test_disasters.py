"""A deployed server gains buckets and off-site backups, and then meets a drill, the loss of its
region, or a teardown. Each follows the manual."""

import json

import pytest
import yaml

from moorings.problems import codes_in
from support import deployer, docs, ec2, gate, iam, scaling
from support.backups import run_plans
from support.inventory import inventory
from support.project import Project, actions
from support.prompts import asking

pytestmark = [pytest.mark.engine, pytest.mark.xdist_group("disasters")]

SHOWN_SNAPSHOT = "snap-0123456789abcdef0"
KINDS = ["artifacts", "lfs", "packages", "registry", "uploads"]
EVERY_BUCKET = "arn:aws:iam::aws:policy/AmazonS3FullAccess"


def shown(page):
    [(_, block)] = docs.blocks(page, "yaml")
    return yaml.safe_load(block)


@pytest.fixture(scope="module")
def prepared(shared_copy_of):
    """Stopped, with what the server's outputs were before."""
    project = shared_copy_of("network", "gitlab")
    before = project.outputs()["gitlab"]
    for page in ("docs/backups.md", "docs/object-storage.md"):
        project.set({f"gitlab.{k}": v for k, v in shown(page)["moorings:gitlab"].items()})
    project.set({"gitlab.cloudwatchLogs": True})
    code, report = gate.check(project)
    assert (code, report["findings"]) == (0, [])
    project.up("--refresh=false")
    bucket = project.outputs()["gitlab"]["buckets"]["lfs"]
    for key in ("kept", "deleted"):
        project.aws("s3").put_object(Bucket=bucket, Key=key, Body=b"content")
    project.aws("s3").delete_object(Bucket=bucket, Key="deleted")
    run_plans(project.aws("backup"))
    project.sandbox.stop()
    return project, before


@pytest.fixture
def original(prepared, tmp_path, cleanup):
    return cleanup(prepared[0].copy_to(tmp_path / "project"))


def new_stack(original, snapshot, region):
    drill = Project(original.directory, "drill")
    text = yaml.safe_dump(shown("docs/recovery.md")).replace("us-west-2", region)
    drill.settings_file.write_text(text)
    wanted = [{"Name": "name", "Values": ["al2023-ami-2*x86_64"]}]
    image = original.aws("ec2", region).describe_images(Filters=wanted)["Images"][0]["ImageId"]
    drill.set({"gitlab.snapshotId": snapshot, "gitlab.ami": image})
    drill.set({"gitlab.domain": "drill.sandbox.test", "gitlab.hostedZoneId": "Z0SANDBOX"})
    return drill


def open_ports(project, host, region):
    """Those on which its security groups let it reach the internet."""
    client = project.aws("ec2", region)
    wanted = [{"Name": "attachment.instance-id", "Values": [host]}]
    [interface] = client.describe_network_interfaces(Filters=wanted)["NetworkInterfaces"]
    groups = client.describe_security_groups(GroupIds=[g["GroupId"] for g in interface["Groups"]])
    rules = (rule for group in groups["SecurityGroups"] for rule in group["IpPermissionsEgress"])
    return [
        "all" if permission["IpProtocol"] == "-1" else permission["ToPort"]
        for permission in rules
        if permission["IpRanges"]
    ]


def test_buckets_and_backups_are_added_and_nothing_is_lost(original, prepared):
    before, after, s3 = prepared[1], original.outputs()["gitlab"], original.aws("s3")
    assert ec2.attached_to(original, before["volumeId"]) == [after["instanceId"]]
    assert sorted(after["buckets"]) == KINDS
    boot, rights = (
        read(original, after["instanceId"]) for read in (ec2.user_data, iam.statements_of_host)
    )
    for name in after["buckets"].values():
        assert f"'{name}'" in boot
        assert s3.get_bucket_versioning(Bucket=name)["Status"] == "Enabled"
        assert s3.get_bucket_encryption(Bucket=name)["ServerSideEncryptionConfiguration"]["Rules"]
        blocks = s3.get_public_access_block(Bucket=name)["PublicAccessBlockConfiguration"]
        assert list(blocks.values()) == [True] * 4
        for action in ("s3:GetObject", "s3:PutObject", "s3:DeleteObject"):
            assert iam.allows(rights, action, f"arn:aws:s3:::{name}/file")
            assert not iam.allows(rights, action, f"arn:aws:s3:::{name}-other/file")
    restores = iam.statements_of_role(original, after["restoreRoleArn"])
    for name in after["buckets"].values():
        assert iam.allows(restores, "s3:PutObject", f"arn:aws:s3:::{name}/file")
        assert not iam.allows(restores, "s3:PutObject", f"arn:aws:s3:::{name}-other/file")
    granted = [statement["Resource"] for statement in rights if "s3:" in str(statement["Action"])]
    reached = {arn.removesuffix("/*").rpartition(":")[2] for arns in granted for arn in arns}
    assert reached == set(after["buckets"].values())
    assert original.planned() == {}
    assert deployer.not_allowed(original, original.sandbox.calls()) == []

    code, said = scaling.status(original)
    assert code == 0
    assert "ok: The newest copy in us-west-2 of" in said
    listed = json.loads(original.moorings("snapshots", "--json").stdout)["snapshots"]
    assert sorted(
        (snapshot["kind"], snapshot["region"], snapshot["release"]) for snapshot in listed
    ) == [
        ("backup", "us-east-1", "18.11.7-ce"),
        ("backup", "us-west-2", "18.11.7-ce"),
        ("upgrade", "us-east-1", "18.11.7-ce"),
    ]

    original.set({"gitlab.objectStorage": None, "gitlab.backups.copyToRegion": None})
    said = original.refusal("preview", "--refresh=false")
    assert "object-storage-needed" in codes_in(said)
    assert said.count("pulumi state unprotect") == 2


def test_a_drill_beside_the_original_touches_nothing_of_it_from_first_to_last(original):
    theirs = original.outputs()["gitlab"]
    snapshot = ec2.snapshots_of(original, theirs["volumeId"])[0]["SnapshotId"]
    drill = new_stack(original, snapshot, "us-east-1")
    drill.set({"gitlab.objectStorage.buckets": theirs["buckets"], "gitlab.backups": {}})
    drill.set({"gitlab.policyArns": [EVERY_BUCKET]})
    drill.pulumi("stack", "init", "drill")
    before = inventory(original)

    with original.mutations() as calls:
        assert "so it is isolated" in drill.up().output
        host = drill.outputs()["gitlab"]["instanceId"]
        assert f"ISOLATED_FROM={snapshot}" in ec2.user_data(drill, host)
        assert open_ports(drill, host, "us-east-1") == [443]
        rights = iam.statements_of_host(drill, host)
        for file in (f"arn:aws:s3:::{name}/file" for name in theirs["buckets"].values()):
            assert iam.allows(rights, "s3:GetObject", file)
            assert not iam.allows(rights, "s3:PutObject", file)
            assert not iam.allows(rights, "s3:DeleteObject", file)
        assert not drill.outputs()["gitlab"]["restoreRoleArn"]
        [selection] = [child for child in drill.stored() if child["type"].endswith(":Selection")]
        assert ":s3:" not in str(selection["outputs"]["resources"])
        assert before.items() <= inventory(original).items()

        drill.moorings("teardown", "--stack", "drill", "--yes")

    assert inventory(original) == before
    naming_theirs = [call for call in calls if before.keys() & call.resources]
    assert [(call.action, call.resources) for call in naming_theirs] == [
        ("CreateVolume", [snapshot])
    ]
    assert [call for call in calls if call.service == "s3"] == []


def test_a_promoted_server_outlives_the_teardown_of_the_original(original):
    theirs = original.outputs()["gitlab"]
    snapshot = ec2.snapshots_of(original, theirs["volumeId"])[0]["SnapshotId"]
    new = new_stack(original, snapshot, "us-east-1")
    new.set({"gitlab.objectStorage.buckets": theirs["buckets"]})
    before = inventory(original)
    new.pulumi("stack", "init", "drill")
    new.up()
    names = [f"A {name}." for name in ("gitlab.sandbox.test", "ssh.gitlab.sandbox.test")]
    changes = [{"Action": "DELETE", "ResourceRecordSet": before[name]} for name in names]
    route53 = original.aws("route53")
    route53.change_resource_record_sets(HostedZoneId="Z0SANDBOX", ChangeBatch={"Changes": changes})
    new.set({"gitlab.promote": snapshot, "gitlab.domain": "gitlab.sandbox.test"})
    new.up()
    promoted = inventory(original)

    original.pulumi("stack", "select", "sandbox")
    code, report = gate.check(original)
    assert (code, "gitlab.sandbox.test is no longer this server's" in str(report)) == (1, True)
    with original.edited({"gitlab": None, "removed": ["gitlab"]}):
        original.recover(original.refusal("preview", "--refresh=false"))
        assert "name-lost" in codes_in(original.refusal("preview", "--refresh=false"))
    with asking(original, "teardown", answer="sandbox") as teardown:
        new.pulumi("stack", "select", "drill")

    assert teardown.returncode == 0, teardown.output
    deleted, _, kept = teardown.output.partition("It keeps these")
    assert "the DNS name registry.sandbox.test" in deleted
    assert f"the bucket {theirs['buckets']['lfs']}: the volume " in kept
    shared = [*theirs["buckets"].values(), *names]
    whole = {key: promoted[key] for key in [*(promoted.keys() - before.keys()), *shared]}
    left = inventory(original)
    assert whole.items() <= left.items()
    assert theirs["volumeId"] not in left
    s3, lfs = original.aws("s3"), {"Bucket": theirs["buckets"]["lfs"]}
    assert s3.get_object(**lfs, Key="kept")["Body"].read() == b"content"
    assert s3.get_bucket_lifecycle_configuration(**lfs)["Rules"]
    assert scaling.status(new)[0] == 0

    s3.delete_bucket(Bucket=theirs["buckets"]["uploads"])
    assert "which held its uploads files, is gone" in scaling.status(new)[1]


def lose_the_first_region(project):
    outputs, client, backup = project.outputs()["gitlab"], project.aws("ec2"), project.aws("backup")
    where = {"VolumeId": outputs["volumeId"]}
    client.detach_volume(**where, InstanceId=outputs["instanceId"], Device="/dev/sdf")
    client.terminate_instances(InstanceIds=[outputs["instanceId"]])
    [vault] = backup.list_backup_vaults()["BackupVaultList"]
    vault = {"BackupVaultName": vault["BackupVaultName"]}
    for point in backup.list_recovery_points_by_backup_vault(**vault)["RecoveryPoints"]:
        backup.delete_recovery_point(**vault, RecoveryPointArn=point["RecoveryPointArn"])
    backup.delete_backup_vault(**vault)
    for snapshot in ec2.snapshots_of(project, outputs["volumeId"]):
        client.delete_snapshot(SnapshotId=snapshot["SnapshotId"])
    client.delete_volume(**where)
    project.pulumi("stack", "rm", "--force", "--yes", "--preserve-config")


def test_with_the_first_region_gone_a_second_stack_restores_the_copy(original):
    lose_the_first_region(original)
    choose, deploy = docs.under("docs/recovery.md", "Restoring into a new stack", "sh")
    _, row = docs.follow(original, choose).stdout.splitlines()
    snapshot, _, _, release, *_ = row.split()
    assert release == "18.11.7-ce"

    drill = new_stack(original, snapshot, "us-west-2")
    first, *rest = deploy.strip().splitlines()
    docs.follow(drill, first)
    with drill.edited({"gitlab.version": "18.11.11", "gitlab.objectStorage": None}):
        said = drill.refusal()
    assert {"snapshot-version-mismatch", "object-storage-needed"} <= set(codes_in(said))

    assert "isolated until it is promoted" in docs.follow(drill, "\n".join(rest)).stdout
    restored, west = drill.outputs()["gitlab"], drill.aws("ec2", "us-west-2")
    [volume] = west.describe_volumes(VolumeIds=[restored["volumeId"]])["Volumes"]
    assert volume["SnapshotId"] == snapshot
    assert volume["Attachments"][0]["InstanceId"] == restored["instanceId"]
    assert volume["KmsKeyId"] in (child["outputs"].get("arn") for child in drill.stored())

    [promote] = docs.under("docs/recovery.md", "Promoting", "sh")
    docs.follow(drill, promote.replace(SHOWN_SNAPSHOT, snapshot))
    promoted = drill.outputs()["gitlab"]
    assert (promoted["isolated"], promoted["volumeId"]) == (False, restored["volumeId"])
    assert "isolate" not in ec2.user_data(drill, promoted["instanceId"], "us-west-2")
    assert open_ports(drill, promoted["instanceId"], "us-west-2") == ["all"]
    drill.set({"gitlab.promote": None})
    assert drill.planned() == {}


@pytest.mark.both_clis
def test_a_teardown_leaves_nothing_and_the_stack_can_be_deployed_again(original, tmp_path, cleanup):
    untouched = inventory(cleanup(Project(tmp_path / "new account")))
    before = original.outputs()["gitlab"]
    [(_, block)] = docs.blocks("docs/teardown.md", "sh")
    dry_run, for_real = block.replace("--stack dev", "--stack sandbox").splitlines()
    with original.mutations() as calls:
        assert "and this data for good" in docs.follow(original, dry_run).stdout
        declined = original.moorings("teardown", input="yes\n", check=False)
    assert (declined.returncode, calls) == (1, [])
    assert f"the bucket {before['buckets']['lfs']}" in declined.stdout

    original.moorings("sandbox", "fail", "DeleteBucket")
    with original.mutations() as teardown:
        failed = original.moorings("teardown", input="sandbox\n", check=False)
        assert "SandboxFault" in failed.stderr
        docs.follow(original, for_real, input="sandbox\n")

    # Each new sandbox gives its default networks other ids.
    left = inventory(original)
    assert kinds_of(left) == kinds_of(untouched)
    assert (
        json.loads(original.pulumi("stack", "export").stdout)["deployment"].get("resources") is None
    )

    with original.mutations() as calls:
        original.up()
    assert actions(calls, "CreateVolume") == ["CreateVolume"]
    assert deployer.not_allowed(original, teardown) == []
    assert "MAY_FORMAT=yes" in ec2.user_data(original, original.outputs()["gitlab"]["instanceId"])


def kinds_of(things):
    return sorted(key.partition("-")[0] for key in things)
