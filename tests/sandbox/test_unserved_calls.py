"""A call that cannot be served fails at once and by name, and so does a mistyped fault."""

import pytest
from botocore.exceptions import ClientError
from werkzeug import Request

from moorings_sandbox.errors import SandboxError

UNSERVED = {
    "ec2": ("ec2", "describe_client_vpn_endpoints", {}, "ec2 DescribeClientVpnEndpoints"),
    "query": ("autoscaling", "describe_account_limits", {}, "autoscaling DescribeAccountLimits"),
    "json": ("ssm", "list_ops_metadata", {}, "ssm ListOpsMetadata"),
    "rest-json": ("eks", "describe_addon_versions", {}, "eks DescribeAddonVersions"),
    "rest-xml": ("route53", "list_traffic_policies", {}, "route53 ListTrafficPolicies"),
    "s3-control": ("s3control", "list_jobs", {"AccountId": "123456789012"}, "s3 ListJobs"),
    "no service": ("apprunner", "list_services", {}, "apprunner ListServices"),
    "no REST service": ("amplify", "list_apps", {}, "amplify ListApps"),
    "a crash": (
        *("autoscaling", "set_desired_capacity"),
        {"AutoScalingGroupName": "absent", "DesiredCapacity": 1},
        "autoscaling SetDesiredCapacity",
    ),
}


@pytest.mark.parametrize(
    ("service", "method", "arguments", "name"), UNSERVED.values(), ids=UNSERVED
)
def test_an_aws_call_is_named_and_not_retried(cloud, service, method, arguments, name):
    with pytest.raises(ClientError, match=f"SandboxFault.*cannot serve {name}\\."):
        getattr(cloud.client(service), method)(**arguments)
    assert [str(call) for call in cloud.calls()] == [f"400 {name}"]


@pytest.mark.parametrize(
    ("method", "path", "name"),
    [
        ("POST", "/20160918/dbSystems", "POST dbSystems"),
        ("GET", "/20160918/dbSystems/ocid1.dbsystem.oc1..a", "GET dbSystems"),
        ("POST", "/20190531/clusters", "POST clusters"),
        ("POST", "/20160918/vcns/ocid1.vcn.oc1..a/actions/addCidr", "POST vcns actions addCidr"),
        ("POST", "/20160918/vcns", "POST vcns"),  # With no address block, which is a crash.
    ],
)
def test_an_oci_call_is_named_and_is_not_taken_for_a_missing_resource(cloud, method, path, name):
    request = Request.from_values(path, "https://127.0.0.1", method=method)
    response = cloud.emulator.answer(request)
    assert response.status_code == 400
    assert f"cannot serve oci {name}." in response.json["message"]


def test_a_rest_call_is_failed_by_its_name_and_once(cloud):
    cloud.order("fail", action="CreateBucket")
    with pytest.raises(ClientError, match=r"SandboxFault.*Failed as ordered"):
        cloud.client("s3").create_bucket(Bucket="files")
    cloud.client("s3").create_bucket(Bucket="files")
    assert [str(call) for call in cloud.calls()] == ["400 s3 CreateBucket", "200 s3 CreateBucket"]


@pytest.mark.parametrize(
    ("order", "typed", "meant"),
    [
        ("fail", "RunInstance", "RunInstances"),
        ("fail", "instancerefresh", "InstanceRefresh"),
        ("hang", "AttachVolumes", "AttachVolume"),
        ("hang", "PUT securityList", "PUT securityLists"),
    ],
)
def test_a_mistyped_action_is_refused_with_the_nearest(cloud, order, typed, meant):
    with pytest.raises(SandboxError, match=f"Did you mean '{meant}'"):
        cloud.order(order, action=typed)
    cloud.order(order, action=meant)
