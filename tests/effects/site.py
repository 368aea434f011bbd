"""What exists in the cloud before the components do."""

import json

from support.oci import Oci

COMPARTMENT = "ocid1.compartment.oc1..sandbox"


def aws_site(project):
    ec2, iam = project.aws("ec2"), project.aws("iam")
    vpcs = [ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"] for _ in "ab"]
    volumes = [ec2.create_volume(AvailabilityZone="us-east-1a", Size=100)["VolumeId"] for _ in "ab"]

    def subnet(vpc, number, zone):
        made = ec2.create_subnet(VpcId=vpc, CidrBlock=f"10.0.{number}.0/24", AvailabilityZone=zone)
        return made["Subnet"]["SubnetId"]

    def two(make):
        return [make(name) for name in ("one", "two")]

    def parameter(name):
        project.aws("ssm").put_parameter(Name=f"/{name}", Value="glrt-x", Type="SecureString")
        return f"/{name}"

    def zone(name):
        made = project.aws("route53").create_hosted_zone(Name="sandbox.test", CallerReference=name)
        return made["HostedZone"]["Id"].rpartition("/")[2]

    def target_group(name):
        made = project.aws("elbv2").create_target_group(
            Name=name, Protocol="HTTP", Port=80, VpcId=vpcs[0]
        )
        return made["TargetGroups"][0]["TargetGroupArn"]

    def group(name):
        return ec2.create_security_group(GroupName=name, Description=name, VpcId=vpcs[0])["GroupId"]

    def profile(name):
        return iam.create_instance_profile(InstanceProfileName=name) and name

    def policy(name):
        allow = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}
        text = json.dumps({"Version": "2012-10-17", "Statement": [allow]})
        return iam.create_policy(PolicyName=name, PolicyDocument=text)["Policy"]["Arn"]

    def bucket(name):
        return project.aws("s3").create_bucket(Bucket=f"{name}-cache") and f"{name}-cache"

    def certificate(name):
        made = project.aws("acm").request_certificate(DomainName=f"{name}.sandbox.test")
        return made["CertificateArn"]

    listener = {"Protocol": "HTTP", "LoadBalancerPort": 80, "InstancePort": 80}
    project.aws("elb").create_load_balancer(
        LoadBalancerName="one", Listeners=[listener], AvailabilityZones=["us-east-1a"]
    )
    return {
        "address_ids": [ec2.allocate_address()["AllocationId"]],
        "vpcs": vpcs,
        "subnets": [subnet(vpcs[0], n, f"us-east-1{zone}") for n, zone in enumerate("abca")],
        "other_subnets": [subnet(vpcs[1], n, f"us-east-1{zone}") for n, zone in enumerate("ab")],
        "volumes": volumes,
        "snapshots": [ec2.create_snapshot(VolumeId=volume)["SnapshotId"] for volume in volumes],
        "keys": two(lambda _: project.aws("kms").create_key()["KeyMetadata"]["Arn"]),
        **{
            f"{make.__name__}_ids": two(make)
            for make in (parameter, zone, target_group, group, profile, policy, bucket, certificate)
        },
    }


def oci_site(project):
    def create(kind, **body):
        return Oci(project).call("POST", kind, {"compartmentId": COMPARTMENT, **body}).json()["id"]

    vcns = [create("vcns", cidrBlocks=["10.0.0.0/16"]) for _ in "ab"]
    return {
        "vcns": vcns,
        "subnets": [create("subnets", vcnId=vcns[0], cidrBlock=f"10.0.{n}.0/24") for n in range(5)],
        "groups": [create("networkSecurityGroups", vcnId=vcns[0]) for _ in range(3)],
    }
