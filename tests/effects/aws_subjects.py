"""Sample values for every setting of the AWS components. `BASE` becomes the base's name."""

from effects.cases import Sample, Subject
from moorings import aws
from support.samples import CERTIFICATE, IMAGE, SSH_KEY

OTHER_IMAGE = "ami-0f89c34c58de6af79"
THIRD_IMAGE = "ami-03131b864b200af53"
TAGS = Sample({"team": "a"}, {"team": "b", "more": "c"})
TOKEN = "glrt-0123456789abcdefghij"


def one_then_the_other(values, **how):
    return Sample([values[0]], [values[1]], **how)


def network(site):
    zones = ["us-east-1a", "us-east-1b"]
    samples = {
        "tags": TAGS,
        "zones": Sample([*zones, "us-east-1c"], lower=zones[::-1]),
        "cidr": Sample("10.1.0.0/16", "10.2.0.0/16"),
        "singleNatGateway": Sample(True),
    }
    return Subject(aws.Network, aws.NetworkArgs, {"zones": zones}, samples)


def gitlab(site):
    subnets = site["subnets"]
    bare = {
        "version": "18.11.7",
        "ami": IMAGE,
        "availabilityZone": "us-east-1a",
        "domain": "BASE.sandbox.test",
        "hostedZoneId": "Z0SANDBOX",
        "vpcId": site["vpcs"][0],
        "subnetId": subnets[0],
        "loadBalancerSubnetIds": subnets[:2],
    }
    elsewhere = site["other_subnets"]
    samples = {
        "tags": TAGS,
        "version": Sample("18.11.11", lower="18.11.6"),
        "allowUnlistedVersion": Sample(True),
        "imageRegistry": Sample("mirror.test/hub", "123456789012.dkr.ecr.us-east-1.amazonaws.com"),
        "edition": Sample("ee"),
        "ami": Sample(OTHER_IMAGE),
        "availabilityZone": Sample("us-east-1b"),
        "instanceType": Sample("m6i.2xlarge", "r6i.xlarge"),
        "rootVolumeSize": Sample(60, 70, lower=55),
        "bootRevision": Sample(2, 3),
        "domain": Sample("code.sandbox.test"),
        "sshDomain": Sample("git.BASE.sandbox.test", "shell.sandbox.test"),
        "registryDomain": Sample("registry.BASE.sandbox.test", "images.sandbox.test"),
        "hostedZoneId": Sample(site["zone_ids"][0]),
        "validationZoneId": Sample(*site["zone_ids"]),
        "certificateArn": Sample(*site["certificate_ids"], held="own"),
        "internal": Sample(False),
        "allowedCidrs": one_then_the_other(["10.0.0.0/8", "192.0.2.0/24"]),
        "hostSecurityGroupIds": one_then_the_other(site["group_ids"]),
        "loadBalancerSecurityGroupIds": one_then_the_other(site["group_ids"]),
        "trustedProxies": one_then_the_other(["10.0.0.0/16", "10.1.0.0/16"]),
        "adminSshPort": Sample(2222, 2223),
        "adminSshKeys": one_then_the_other([SSH_KEY, f"{SSH_KEY} other"]),
        "gitlabRb": Sample({"puma.worker_processes": 2}, {"puma.worker_processes": 3}),
        "gitlabRbSecrets": Sample(*({"redis.password": each} for each in site["parameter_ids"])),
        "volumeSize": Sample(200, 300, lower=150),
        "volumeId": Sample(*site["volumes"][:2], first=site["volumes"][1], held="own"),
        "snapshotId": Sample(*site["snapshots"], held="restored"),
        "restoreNumber": Sample(2, 3, lower=1, on="restored", held="again"),
        "kmsKeyArn": Sample(*site["keys"]),
        "dailySnapshots": Sample(7, 30),
        "policyArns": one_then_the_other(site["policy_ids"]),
        "permissionsBoundary": Sample(*site["policy_ids"]),
        "alarmActions": one_then_the_other(
            [f"arn:aws:sns:us-east-1:123456789012:{n}" for n in "ab"]
        ),
        "vpcId": Sample(
            site["vpcs"][1], along={"subnetId": elsewhere[0], "loadBalancerSubnetIds": elsewhere}
        ),
        "subnetId": Sample(subnets[3]),
        "loadBalancerSubnetIds": Sample(subnets[:3], lower=[subnets[0], subnets[2]]),
    }
    extras = {"again": {"snapshotId": site["snapshots"][0]}}
    return Subject(aws.GitLabServer, aws.GitLabServerArgs, bare, samples, extras)


def fleet(site):
    bare = {
        "version": "18.11.2",
        "gitlabUrl": "https://git.test",
        "token": TOKEN,
        "ami": IMAGE,
        "vpcId": site["vpcs"][0],
        "subnetIds": site["subnets"][:2],
    }
    idle = {"on": "idle", "held": "full"}
    samples = {
        "tags": TAGS,
        "version": Sample("18.11.4"),
        "pluginVersion": Sample("1.0.1", "1.2.0"),
        "gitlabUrl": Sample("https://code.test"),
        "token": Sample(f"{TOKEN}a", f"{TOKEN}b", on="own", along={"tokenParameter": None}),
        "tokenParameter": Sample(*site["parameter_ids"], held="own", along={"token": None}),
        "ami": Sample(OTHER_IMAGE),
        "managerInstanceType": Sample("t3.medium", "t3.large"),
        "maxDrainMinutes": Sample(60, 90),
        "bootRevision": Sample(2, 3),
        "maxWorkers": Sample(4, 20),
        "jobsPerWorker": Sample(2, 3, on="idle"),
        "maxUsesPerWorker": Sample(5, 0, held="idle"),
        "idlePolicies": Sample([{}], [{}, {}], held="idle"),
        "idlePolicies.0.idleCount": Sample(1, 2, **idle),
        "idlePolicies.0.idleTimeMinutes": Sample(5, 20, **idle),
        "idlePolicies.0.periods": one_then_the_other(["* 8 * * *", "* 9 * * *"], **idle),
        "idlePolicies.0.timezone": Sample("Europe/Berlin", "Asia/Tokyo", **idle),
        "idlePolicies.0.scaleFactor": Sample(0.5, 1.5, **idle),
        "idlePolicies.0.scaleFactorLimit": Sample(2, 3, on="own"),
        "docker": Sample({"privileged": True}, {"shmSizeMib": 8}, held="own"),
        "docker.image": Sample("debian:12", "debian:13"),
        "docker.privileged": Sample(True),
        "docker.volumes": one_then_the_other(["/a", "/b"]),
        "docker.pullPolicy": Sample("never", "if-not-present"),
        "docker.shmSizeMib": Sample(64, 128),
        "docker.extra": Sample({"cpus": "1"}, {"cpus": "2"}),
        "workerAmi": Sample(OTHER_IMAGE, THIRD_IMAGE),
        "workerInstanceTypes": one_then_the_other(["c6i.large", "c6a.large"]),
        "spot": Sample({"onDemandBase": 1}, {"onDemandBase": 2}, held="own"),
        "spot.onDemandBase": Sample(1, 2),
        "spot.onDemandPercentage": Sample(50, 100),
        "workerVolumeSize": Sample(100, 40),
        "cacheBucket": Sample(*site["bucket_ids"], held="own"),
        "cacheExpiryDays": Sample(7, 30),
        "logRetentionDays": Sample(0, 90),
        "caCertificate": Sample(CERTIFICATE, CERTIFICATE * 2),
        "managerSnippets": one_then_the_other(["true", "false"]),
        "workerSnippets": one_then_the_other(["true", "false"]),
        "managerPolicyArns": one_then_the_other(site["policy_ids"]),
        "workerPolicyArns": one_then_the_other(site["policy_ids"], on="own"),
        "jobsUseWorkerRole": Sample(True, held="idle"),
        "registryMirror": Sample("https://one.test", "https://two.test"),
        "permissionsBoundary": Sample(*site["policy_ids"]),
        "vpcId": Sample(site["vpcs"][1], along={"subnetIds": site["other_subnets"]}),
        "subnetIds": Sample(site["subnets"][1:3]),
        "securityGroupIds": one_then_the_other(site["group_ids"]),
    }
    extras = {
        "full": {"idlePolicies": [{}], "maxUsesPerWorker": 5, "jobsUseWorkerRole": False},
        "own": {"idlePolicies": [{"scaleFactor": 0.5}], "jobsUseWorkerRole": False},
    }
    return Subject(aws.RunnerFleet, aws.RunnerFleetArgs, bare, samples, extras)


def rolling_group(site):
    bare = {
        "ami": IMAGE,
        "instanceTypes": ["t3.micro"],
        "subnetIds": site["subnets"][:2],
        "minSize": 4,
        "maxSize": 4,
    }
    samples = {
        "tags": TAGS,
        "ami": Sample(OTHER_IMAGE),
        "instanceTypes": Sample(["t3.small"], lower=["t3.small", "t3.micro"]),
        "subnetIds": Sample(site["subnets"][1:3]),
        "minSize": Sample(2),
        "maxSize": Sample(8),
        "rollout": Sample({"hosts": 1}, {"pauseSeconds": 1}, held="staged"),
        "rollout.batchSize": Sample(2, 3),
        "rollout.batchPercentage": Sample(50, 75, held="spot"),
        "rollout.minInService": Sample(3, 2),
        "rollout.pauseSeconds": Sample(10, 20),
        "rollout.readyTimeoutSeconds": Sample(60, 90),
        "rollout.hosts": Sample(2, on="staged"),
        "userData": Sample("#!/bin/sh", "#!/bin/bash"),
        "securityGroupIds": one_then_the_other(site["group_ids"]),
        "instanceProfile": Sample(*site["profile_ids"]),
        "rootVolumeSize": Sample(40, 20),
        "metadataHopLimit": Sample(2, 3),
        "spot": Sample({}, {"onDemandBase": 1}, held="spot"),
        "spot.onDemandBase": Sample(1, 2, on="spot"),
        "spot.onDemandPercentage": Sample(50, 75, on="spot"),
        "suspendedProcesses": one_then_the_other(["AZRebalance", "HealthCheck"]),
        "protectFromScaleIn": Sample(True),
        "drainTimeoutSeconds": Sample(60, 90),
        "targetGroupArns": one_then_the_other(site["target_group_ids"]),
    }
    return Subject(aws.RollingGroup, aws.RollingGroupArgs, bare, samples)
