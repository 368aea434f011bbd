"""A refusal comes before anything is touched, even with an unrelated edit in the same update."""

import pytest

pytestmark = [pytest.mark.engine, pytest.mark.xdist_group("refusals")]

BOTH_WAYS = {
    "downgrade": ({"gitlab.version": "18.11.6"}, "go forward as far as 18.11.11"),
    "skipped stop": ({"gitlab.version": "19.2.4"}, "next allowed version is 18.11.11"),
    "latest": ({"gitlab.version": "latest"}, "should be an exact version"),
    "smaller volume": ({"gitlab.volumeSize": 50}, "cannot shrink to 50"),
    "another zone": ({"gitlab.availabilityZone": "us-east-1b"}, "cannot move to us-east-1b"),
    "oversized": ({"gitlab.gitlabRb": {"gitlab_rails.x": "é" * 4000}}, "EC2 takes 16,384"),
}
OTHERS = {
    "missing image": ({"gitlab.ami": "ami-00000000000000000"}, "does not exist in this region"),
    "other architecture": ({"gitlab.instanceType": "m7g.xlarge"}, "which m7g.xlarge cannot run"),
    "another range": ({"network.cidr": "10.9.0.0/16"}, "would rebuild the subnets"),
    "mistyped key": ({"gitlab.verison": "18.11.11"}, "The nearest one is gitlab.version"),
    "wrong account": ({"aws:allowedAccountIds": ["111111111111"]}, "account ID not allowed"),
    "stored key": ({"aws:secretKey": "a", "aws:accessKey": "b"}, "set AWS_SECRET_ACCESS_KEY"),
    "no account": ({"aws:allowedAccountIds": None}, "does not pin its AWS account"),
}


@pytest.fixture(scope="module")
def gitlab(deployed, tmp_path_factory):
    """One copy serves every test, since a refusal changes nothing."""
    project = deployed("network", "gitlab").copy_to(tmp_path_factory.mktemp("refusals") / "project")
    project.set({"tags.unrelated": "edit"})
    yield project
    project.sandbox.reset()


@pytest.mark.parametrize("case", BOTH_WAYS)
def test_preview_and_up_both_refuse(gitlab, case):
    edit, message = BOTH_WAYS[case]
    with gitlab.edited(edit):
        assert message in gitlab.refusal("preview")
        assert message in gitlab.refusal()


@pytest.mark.parametrize("case", OTHERS)
def test_up_refuses(gitlab, case):
    edit, message = OTHERS[case]
    with gitlab.edited(edit):
        assert message in gitlab.refusal("up", "--yes", "--skip-preview", "--refresh=false")


def test_a_secret_setting_never_reaches_user_data(gitlab):
    with gitlab.edited({}):
        key = 'gitlab.gitlabRb["gitlab_rails.smtp_password"]'
        gitlab.pulumi("config", "set", "--path", "--secret", key, "hunter2-hunter2")
        said = gitlab.refusal("preview", "--refresh=false")
    assert "gitlab.gitlabRbSecrets" in said
    assert "hunter2" not in said


def test_a_private_zone_cannot_validate_a_certificate(gitlab):
    zone = gitlab.aws("route53").create_hosted_zone(
        Name="private.test",
        CallerReference="test",
        HostedZoneConfig={"PrivateZone": True},
        VPC={"VPCRegion": "us-east-1", "VPCId": gitlab.outputs()["network"]["vpcId"]},
    )["HostedZone"]["Id"]
    with gitlab.edited({"gitlab.hostedZoneId": zone.rpartition("/")[2]}):
        assert "is a private zone" in gitlab.refusal("preview", "--refresh=false")
