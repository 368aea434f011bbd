"""Sample values for every setting of GitLab. `BASE` becomes the base's name."""

from effects.aws_subjects import OTHER_IMAGE, TAGS, one_then_the_other
from effects.cases import Sample, Subject
from moorings import aws
from support.samples import IMAGE, SSH_KEY

VAULT = "arn:aws:backup:eu-west-1:999999999999:backup-vault:vault-"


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
    # Bases of their own, since every edit copies all of its base.
    off_site, files = {"on": "plan", "held": "offsite"}, {"on": "s3", "held": "files"}
    served, groups = {"on": "front", "held": "served"}, site["target_group_ids"]
    record = {"zoneId": "Z0SANDBOX", "name": "host.BASE.sandbox.test"}
    samples = {
        "tags": TAGS,
        "version": Sample("18.11.11", lower="18.11.6"),
        "allowUnlistedVersion": Sample(True),
        "allowStalledMigrations": one_then_the_other(["BackfillOne", "BackfillOther"]),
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
        "frontEnd": Sample({"tls": "front"}, along={"hostedZoneId": None}, held="front"),
        "frontEnd.tls": Sample("host", "none", **served),
        "frontEnd.webPort": Sample(8080, **served),
        "frontEnd.sshPort": Sample(2224, **served),
        "frontEnd.cloneSshPort": Sample(2200, **served),
        "frontEnd.otherPorts": Sample([5050], **served),
        "frontEnd.publicAddress": Sample(True, **served),
        "attachTo": Sample({"classicLoadBalancers": ["one"]}, held="front"),
        "attachTo.targetGroups": Sample([{"arn": groups[0]}], on="front", held="linked"),
        "attachTo.targetGroups.0.arn": Sample(groups[1], on="linked"),
        "attachTo.targetGroups.0.port": Sample(8080, on="linked", held="served"),
        "attachTo.targetGroups.0.byAddress": Sample(True, on="linked", held="served"),
        "attachTo.classicLoadBalancers": Sample(["one"], on="linked", held="served"),
        "attachTo.elasticIp": Sample(site["address_ids"][0], on="linked", held="served"),
        "attachTo.records": Sample([record], on="front", held="linked"),
        "attachTo.records.0.zoneId": Sample(site["zone_ids"][0], on="linked"),
        "attachTo.records.0.name": Sample("other.sandbox.test", on="linked"),
        "attachTo.records.0.to": Sample("privateDns", on="linked", held="served"),
        "attachTo.records.0.ttl": Sample(300, on="linked", held="served"),
        "hostedZoneId": Sample("Z0SANDBOX", site["zone_ids"][0], first=site["zone_ids"][0]),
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
        "gitlabRbSecrets": Sample(
            *({"redis.password": parameter} for parameter in site["parameter_ids"])
        ),
        "volumeSize": Sample(200, 300, lower=150),
        "volumeIops": Sample(4000, 5000),
        "volumeThroughput": Sample(250, 500),
        "volumeId": Sample(*site["volumes"][:2], first=site["volumes"][1], held="own"),
        "snapshotId": Sample(*site["snapshots"], held="restored"),
        "restoreNumber": Sample(2, 3, lower=1, on="restored", held="again"),
        "promote": Sample(site["snapshots"][0], on="restored", held="again"),
        "kmsKeyArn": Sample(*site["keys"]),
        "dailySnapshots": Sample(7, 30),
        "backups": Sample({}, held="plan"),
        "backups.everyHours": Sample(12, 6, **off_site),
        "backups.startHour": Sample(1, 2, **off_site),
        "backups.keepDays": Sample(7, 14, **off_site),
        "backups.copyToRegion": Sample("us-west-2", "eu-west-1", **off_site),
        "backups.copyToVaultArn": Sample(*(f"{VAULT}{n}" for n in "ab"), **off_site),
        "backups.keepCopiesDays": Sample(90, 180, on="offsite", held="files"),
        "objectStorage": Sample({"enabled": True}, on="plan", held="s3"),
        "objectStorage.enabled": Sample(True, held="s3"),
        "objectStorage.buckets": Sample(
            *({"lfs": bucket} for bucket in site["bucket_ids"]), **files
        ),
        "objectStorage.keepDeletedDays": Sample(7, 14, **files),
        "cloudwatchLogs": Sample(True, held="plan"),
        "logRetentionDays": Sample(7, 14, **off_site),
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
    own_front_end = {"frontEnd": {}, "hostedZoneId": None}
    links = {"targetGroups": [{"arn": groups[0]}], "records": [record]}
    extras = {
        "linked": own_front_end,
        "served": own_front_end | {"attachTo": links},
        "again": {"snapshotId": site["snapshots"][0]},
        "plan": {"kmsKeyArn": site["keys"][0]},
        "offsite": {"kmsKeyArn": site["keys"][0], "cloudwatchLogs": True},
        "files": {"objectStorage.enabled": True, "backups.copyToRegion": "us-west-2"},
    }
    return Subject(aws.GitLabServer, aws.GitLabServerArgs, bare, samples, extras, ("promote",))
