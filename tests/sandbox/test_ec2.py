"""EC2 refuses to delete what is in use."""

import pytest
from botocore.exceptions import ClientError

from support.samples import IMAGE


def test_a_subnet_goes_only_after_its_hosts(cloud):
    ec2 = cloud.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.0.0/24")["Subnet"]["SubnetId"]
    [host] = ec2.run_instances(ImageId=IMAGE, MinCount=1, MaxCount=1, SubnetId=subnet)["Instances"]
    with pytest.raises(ClientError, match="DependencyViolation"):
        ec2.delete_subnet(SubnetId=subnet)
    ec2.terminate_instances(InstanceIds=[host["InstanceId"]])
    ec2.delete_subnet(SubnetId=subnet)
