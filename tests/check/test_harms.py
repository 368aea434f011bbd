"""Updates that lose data, orders that cannot work, harmful repairs of drift and lost services.

Each plan is built in code, and stands beside its harmless twin or the rule's own advice.
"""

import json
import time

import pytest

from moorings.lifecycle.properties import UNKNOWN
from moorings_gate import reports
from support.plans import ARN, drifted, edited, life, step, urn_of, verdict

FIRST = {"deletes_first": True}
KEPT = {"retainOnDelete": True}
GROUP_ARN = ARN("elasticloadbalancing", "targetgroup/web/73e2d6bc24d8a067")
OLD_TYPE = "urn:pulumi:test::p::aws:s3/bucketV2:BucketV2::it"
S3_RULES = "aws.s3.BucketLifecycleConfiguration"
BUCKET = edited("same", "aws.s3.Bucket", {"bucket": "files"}, {}, "files")


def update(kind, key, before, after, **more):
    inputs = [{} if value is None else {key: value} for value in (before, after)]
    return life("update", kind, "it", *inputs, diff=[key], **more)


def expiring(days=90, **more):
    return {"id": "old", "status": "Enabled", "expiration": {"days": days}, **more}


def under(prefix, days=90):
    return expiring(days, filter={"prefix": prefix})


def oci_rule(amount, unit="DAYS", action="DELETE"):
    return [{"action": action, "isEnabled": True, "timeAmount": str(amount), "timeUnit": unit}]


def keeping_images(count, status="any"):
    chosen = {"tagStatus": status, "countType": "imageCountMoreThan", "countNumber": count}
    return json.dumps({"rules": [{"selection": chosen, "action": {"type": "expire"}}]})


def backups(**days):
    return [{"ruleName": name, "lifecycle": {"deleteAfter": kept}} for name, kept in days.items()]


def snapshots(interval, unit):
    return {"schedules": [{"retainRule": {"interval": interval, "intervalUnit": unit}}]}


def replicas(*regions):
    return [{"regionName": region} for region in regions]


def new_rules(*rules, bucket=BUCKET):
    wired = {"propertyDependencies": {"bucket": [urn_of(bucket)]}}
    inputs = {"bucket": "files", "rules": list(rules)}
    return [*bucket, *life("create", S3_RULES, "it", None, inputs, new=wired)]


def unversioned(**old):
    inputs = {"bucket": "files", "versioningConfiguration": {"status": "Enabled"}}
    old |= {"dependencies": [urn_of(BUCKET)]}
    return [*BUCKET, *life("delete", "aws.s3.BucketVersioning", "it", inputs, old=old)]


def target_group(name="web", **more):
    stored = {"id": GROUP_ARN, "outputs": {"arn": GROUP_ARN}, **more}
    edit = {"name": name, "port": 81}
    return edited("replace", "aws.lb.TargetGroup", {"name": "web", "port": 80}, edit, **stored)


LISTENER = edited(
    "update",
    "aws.lb.Listener",
    {"defaultActions": [{"targetGroupArn": GROUP_ARN}]},
    {"defaultActions": [{"targetGroupArn": UNKNOWN}]},
    "http",
)


def succeeded(kind, before, edit):
    """One resource is deleted, and another is created."""
    return [*life("delete", kind, "old", before), *life("create", kind, "new", None, before | edit)]


def subnets(cidr, vpc="vpc-01"):
    old = {"vpcId": "vpc-01", "cidrBlock": "10.0.16.0/20"}
    return succeeded("aws.ec2.Subnet", old, {"cidrBlock": cidr, "vpcId": vpc})


def records(before, after):
    old = {"zoneId": "Z1", "name": "shop.example.com", "type": before}
    return succeeded("aws.route53.Record", old, {"type": after, "name": "Shop.example.com."})


def certificate(name, **more):
    old = {"certificateName": "site", "loadBalancerId": "ocid1.loadbalancer.oc1..a1"}
    uses = [{"sslConfiguration": {"certificateName": given}} for given in ("site", name)]
    edit = {"certificateName": name, "publicCertificate": "new"}
    identifier = "loadBalancers/ocid1.loadbalancer.oc1..a1/certificates/site"
    return [
        *edited("replace", "oci.LoadBalancer.Certificate", old, edit, id=identifier, **more),
        *edited("same" if name == "site" else "update", "oci.LoadBalancer.Listener", *uses, "tls"),
    ]


def group_rule(kind, name, op, port=443, **more):
    """The same permission, as either of the two types spells it."""
    rule = {"securityGroupId": "sg-01", "fromPort": port, "toPort": port}
    if kind == "aws.ec2.SecurityGroupRule":
        rule |= {"type": "ingress", "protocol": "tcp", "cidrBlocks": ["10.0.0.0/8", "10.1.0.0/16"]}
    else:
        rule |= {"ipProtocol": "6", "cidrIpv4": "10.0.0.0/8"}
    return life(op, kind, name, *((None, rule) if op == "create" else (rule,)), **more)


def migrated_rule(port):
    return [
        *group_rule("aws.ec2.SecurityGroupRule", "old", "delete"),
        *group_rule("aws.vpc.SecurityGroupIngressRule", "new", "create", port),
    ]


def route_moved_out(after):
    inline = {"routes": [{"cidrBlock": "0.0.0.0/0"}]}
    route = {"routeTableId": "rtb-01", "destinationCidrBlock": "0.0.0.0/0"}
    step_of_table = "update" if after else "same"
    return [
        *life(step_of_table, "aws.ec2.RouteTable", "table", inline, after, id="rtb-01", diff=after),
        *life("create", "aws.ec2.Route", "out", None, route),
    ]


def priorities(first, second, waits=False):
    def rule(name, before, after, **more):
        inputs = {"listenerArn": "a", "priority": before}
        return edited("update", "aws.lb.ListenerRule", inputs, {"priority": after}, name, **more)

    other = rule("b", 2, second)
    return [*rule("a", 1, first, new={"dependencies": [urn_of(other)] * waits}), *other]


def endpoint(has_private_dns):
    inputs = {"vpcId": "v", "serviceName": "sts", "privateDnsEnabled": has_private_dns}
    return succeeded("aws.ec2.VpcEndpoint", inputs, {})


def image_policy(before, after, repository="app"):
    inputs = {"repository": "app", "policy": keeping_images(before)}
    edit = {"repository": repository, "policy": keeping_images(after)}
    return edited("replace", "aws.ecr.LifecyclePolicy", inputs, edit, **FIRST)


def snapshots_ended(tag, kind="aws.dlm.LifecyclePolicy", name="disk"):
    policy = {"policyDetails": {"targetTags": {"backup": "daily"}}}
    if kind == "aws.backup.Selection":
        policy = {"selectionTags": [{"key": "backup", "value": "daily"}]}
    return [
        *life("delete", kind, "it", policy),
        *edited("same", "aws.ebs.Volume", {"tags": {"backup": tag}}, {}, name, id="vol-01"),
    ]


def not_found(kind, count, inputs=None):
    """Resources that are stored, and that the refresh does not find."""
    plans = (life("create", kind, f"lost{at}", inputs or {}, inputs or {}) for at in range(count))
    return [planned for steps in plans for planned in steps]


def stack(deleted, kept=0, created=0, kind="aws.iam.Role", **old):
    plans = [life("delete", kind, f"old{at}", {}, id=f"d{at}", old=old) for at in range(deleted)]
    plans += [edited("same", kind, {}, {}, f"kept{at}", id=f"k{at}") for at in range(kept)]
    plans += [life("create", kind, f"new{at}", None, {}) for at in range(created)]
    return [planned for steps in plans for planned in steps]


def in_region(provider_region, region):
    states = ({"inputs": {"region": given}} for given in ("us-east-1", provider_region))
    provider = step("update", "pulumi:providers:aws", "main", *states)
    uses = {side: {"provider": f"{provider['urn']}::1"} for side in ("old", "new")}
    move = {"region": "us-east-1"}, {"region": region}
    kinds = ("aws.lambda.Function", "aws.cloudwatch.EventRule")
    return [provider, *(one for kind in kinds for one in edited("replace", kind, *move, **uses))]


def left_behind(kind):
    """The provider gets another region, and plans no step for its resource."""
    states = ({"inputs": {"region": given}} for given in ("us-ashburn-1", "uk-london-1"))
    provider = step("update", "pulumi:providers:oci", "main", *states)
    uses = {side: {"provider": f"{provider['urn']}::1"} for side in ("old", "new")}
    return [provider, *edited("same", kind, {}, {}, **uses)]


def outdated_secret(edit):
    rotated = {"versionStages": ["AWSPREVIOUS"]}
    inputs = {"secretId": "db", "secretString": "[secret]"}
    return edited("replace", "aws.secretsmanager.SecretVersion", inputs, edit, live=rotated)


def secret(moved):
    inputs = {"value": "[secret]"}
    stored = {"version": 1, "latestRestorableTime": "1"}
    return drifted(
        "aws.ssm.Parameter", inputs, moved, ["value"], outputs=stored, recomputed=["version"]
    )


NAT = "aws.ec2.NatGateway", {"allocationId": "eipalloc-01"}, {"subnetId": "subnet-02"}
LOGS = "aws.cloudwatch.LogGroup", "retentionInDays"
ON, OFF = {"enabled": True}, {"enabled": False}

# The words that a finding must hold, and its plan.
FAILS = {
    "update-keeps-data": {
        "from 14 to 0, which keeps nothing": update(
            "aws.rds.Instance", "backupRetentionPeriod", 14, 0
        ),
        "from no limit to 30": update(*LOGS, 0, 30),
        "from no limit to 7": update(*LOGS, None, 7),
        "from 1209600 to 60": update("aws.sqs.Queue", "messageRetentionSeconds", 1209600, 60),
        "from 168 to 24": update("oci.Streaming.Stream", "retentionInHours", 168, 24),
        "from 5 to 0": update("aws.elasticache.Cluster", "snapshotRetentionLimit", 5, None),
        "from no limit to 9": update(
            "aws.redshift.Cluster", "manualSnapshotRetentionPeriod", -1, 9
        ),
        "from 35 to 7": update("acme.sql.Server", "backupRetentionDays", 35, 7),
        "from 365 to 30": update(
            "aws.backup.Plan", "rules", backups(a=7, b=365), backups(b=30, a=7)
        ),
        "from 2 months to 3 weeks": update(
            "aws.dlm.LifecyclePolicy",
            "policyDetails",
            snapshots(2, "MONTHS"),
            snapshots(3, "WEEKS"),
        ),
        "pointInTimeRecovery.enabled from true to false": update(
            "aws.dynamodb.Table", "pointInTimeRecovery", ON, OFF
        ),
        "from Enabled to Suspended": update(
            "oci.ObjectStorage.Bucket", "versioning", "Enabled", "Suspended"
        ),
        "isEnabled from true to false": update("aws.kms.Key", "isEnabled", True, False),
        "from ENABLED to DISABLED": update("oci.Kms.Key", "desiredState", "ENABLED", "DISABLED"),
        "backupPolicy.isEnabled": update(
            "oci.Mysql.MysqlDbSystem", "backupPolicy", {"isEnabled": True}, {"isEnabled": False}
        ),
        "before it expired all objects under logs/": update(
            S3_RULES, "rules", [under("logs/")], [expiring()]
        ),
        "under a/ beyond 9 days": update(S3_RULES, "rules", [under("a/")], [under("a/", 9)]),
        "none of them": update(S3_RULES, "rules", [expiring(status="Disabled")], [expiring()]),
        "beyond 30 days, and before it expired all objects beyond 365": update(
            "oci.ObjectStorage.ObjectLifecyclePolicy", "rules", oci_rule(1, "YEARS"), oci_rule(30)
        ),
        "beyond 5 images": update(
            "aws.ecr.LifecyclePolicy", "policy", keeping_images(50), keeping_images(5)
        ),
        "removes b from replicas": update(
            "aws.dynamodb.Table", "replicas", replicas("a", "b"), replicas("a")
        ),
        "In the bucket files": new_rules(expiring()),
        "beyond 4 images, and before it expired all images beyond 9": image_policy(9, 4),
        "versions of disk (Volume)": snapshots_ended("daily"),
        "versions of data (Volume)": snapshots_ended("daily", "aws.backup.Selection", "data"),
        "from 2027-03-01": update(
            S3_RULES, "rules", [], [expiring(expiration={"date": "2027-03-01T00:00:00Z"})]
        ),
        "longest retention in rules from 365 to 35": update(
            "aws.backup.Plan", "rules", backups(a=35, b=365), backups(a=35)
        ),
        "empties rules[0].copyActions, whose longest retention was 90": update(
            "aws.backup.Plan", "rules", [{"copyActions": backups(a=90)}], [{"copyActions": []}]
        ),
        "versions of files (Bucket)": unversioned(),
        'add `ignore_changes=["retentionInDays"]`': drifted(LOGS[0], {LOGS[1]: 7}, {LOGS[1]: 90}),
    },
    "replacement-order-works": {
        "while http (Listener) still uses it": [*target_group(**FIRST), *LISTENER],
        "while tls (Listener) still uses it": certificate("site", **FIRST),
        "Give it another name. It cannot be deleted first": [*target_group(), *LISTENER],
        "holds its name, so the cloud will refuse. Set the option": target_group(),
        "holds its Elastic IP": edited("replace", *NAT),
        "since the old one is kept": edited("replace", *NAT, old=KEPT),
        "which a CNAME cannot share": records("CNAME", "A"),
        "give this an alias": records("A", "CNAME"),
        "before old (Subnet) goes": subnets("10.0.0.0/16"),
        "holds its address range": subnets("10.0.17.0/24"),
        "holds its priority": succeeded(
            "aws.lb.ListenerRule", {"listenerArn": "a", "priority": 5}, {}
        ),
        "still holds its rule, so the cloud will refuse. Remove that one": migrated_rule(443),
        "table (RouteTable) still holds this route": route_moved_out({}),
        "takes the priority that b (ListenerRule) may not have given up": priorities(2, 3),
        "holds its private DNS name": endpoint(True),
        "while table (RouteTable) still uses it": [
            *edited("replace", "oci.Core.NatGateway", {}, {"a": 1}, id="ocid1.nat", **FIRST),
            *edited(
                "update",
                "oci.Core.RouteTable",
                *({"routeRules": [{"networkEntityId": given}]} for given in ("ocid1.nat", UNKNOWN)),
                "table",
            ),
        ],
        "while get (Route) still uses it": [
            *edited("replace", "aws.apigatewayv2.Integration", {}, {"a": 1}, id="a1", **FIRST),
            *edited(
                "update",
                "aws.apigatewayv2.Route",
                {"target": "integrations/a1"},
                {"target": UNKNOWN},
                "get",
            ),
        ],
        "Keep it, or stop using it": [
            *life("delete", "oci.Core.NetworkSecurityGroup", "it", {}, id="ocid1.nsg"),
            *edited(
                "same",
                "oci.Core.VnicAttachment",
                {"createVnicDetails": {"nsgIds": ["ocid1.nsg"]}},
                {},
            ),
        ],
    },
    "delete-spares-what-is-kept": {"since tls (Listener) uses it": certificate("site")},
    "other-owners-work-survives": {
        "to api:9, and this update will roll it back to api:1": drifted(
            "aws.ecs.Service",
            *({"taskDefinition": ARN("ecs", f"task-definition/api:{at}")} for at in (1, 9)),
        ),
        "to 15.10, and this update will roll it back to 15.9": drifted(
            "aws.rds.Cluster", {"engineVersion": "15.9"}, {"engineVersion": "15.10"}
        ),
        "back to app:first": drifted(
            "oci.Functions.Function", {"image": "r/app:first"}, {"image": "r/app:3fe1"}
        ),
        "raised globalSecondaryIndexes[0].readCapacity to 80": drifted(
            "aws.dynamodb.Table",
            *({"globalSecondaryIndexes": [{"readCapacity": units}]} for units in (5, 80)),
        ),
        "to ami-01, and this update will roll it back to ami-09": drifted(
            "aws.ec2.LaunchTemplate", {"imageId": "ami-09"}, {"imageId": "ami-01"}
        ),
        "roll it back to eni-0a": drifted(
            "aws.ec2.Route", {"networkInterfaceId": "eni-0a"}, {"networkInterfaceId": "eni-0b"}
        ),
        "to 10, and this update will roll it back to 100": drifted(
            "aws.route53.Record",
            *({"weightedRoutingPolicies": [{"weight": weight}]} for weight in (100, 10)),
        ),
        "replacing this version will overwrite": outdated_secret({"secretId": "arn:db"}),
        "displaced this version": not_found("aws.secretsmanager.SecretVersion", 1),
        "the secret in value": secret({"version": 2}),
        "the secret in clientSecret": drifted(
            "acme.auth.App", {"clientSecret": "a"}, {"clientSecret": "b"}
        ),
        "set lambdaConfig, which the program does not declare": drifted(
            "aws.cognito.UserPool", {}, {"lambdaConfig": {"preSignUp": "a"}}
        ),
        "set environment.variables.B": drifted(
            "aws.lambda.Function",
            {"environment": {"variables": {"A": "1"}}},
            {"environment": {"variables": {"A": "1", "B": "2"}}},
        ),
    },
    "service-stays": {
        "deletes 4 of the stack's 4": stack(4, kind="aws.ec2.Instance"),
        "deletes 5 of the stack's 9": stack(5, kept=4),
        "3 of the stack's 4 resources were not found": [
            *not_found("oci.Core.Vcn", 3),
            *stack(0, kept=1),
        ],
        "from us-ashburn-1 to uk-london-1": left_behind("oci.Core.Vcn"),
        "add an alias": stack(3, created=3, kind="aws.apigatewayv2.Api"),
        "from us-east-1 to eu-west-1, so it (Function) and 1 more": in_region(
            "eu-west-1", "eu-west-1"
        ),
    },
    "update-can-be-applied": {
        "from 100 to 50": update("aws.ebs.Volume", "size", 100, 50),
        "from 1024 to 200": update("oci.Core.Volume", "sizeInGbs", "1024", "200"),
        "from 1.31 to 1.30": update("aws.eks.Cluster", "version", "1.31", "1.30"),
        "Go to 1.30 first": update("aws.eks.Cluster", "version", "1.29", "1.31"),
        "removes the attribute team": update(
            "aws.cognito.UserPool", "schemas", [{"name": "a"}, {"name": "team"}], [{"name": "a"}]
        ),
        "from 16.1 to 15.7": update("aws.rds.Instance", "engineVersion", "16.1", "15.7"),
    },
}

HARMLESS = {
    "longer": update("aws.rds.Instance", "backupRetentionPeriod", 14, 21),
    "backups on": update("aws.rds.Instance", "backupRetentionPeriod", 0, 7),
    "0 is for ever": update(*LOGS, 30, 0),
    "unset is for ever": update(*LOGS, 30, None),
    "unknown": update(*LOGS, 30, UNKNOWN),
    "a new replica": update("aws.dynamodb.Table", "replicas", replicas("b"), replicas("a", "b")),
    "scratch": edited("update", LOGS[0], {"tags": {"moorings-scratch": "yes"}}, {LOGS[1]: 1}),
    "a tag": update(
        "aws.ec2.Vpc",
        "tags",
        {"retention": "9", "backup": "true"},
        {"retention": "1", "backup": "false"},
    ),
    "read at delete": update("aws.secretsmanager.Secret", "recoveryWindowInDays", 30, 7),
    "inverted": update("aws.rds.Instance", "deleteAutomatedBackups", True, False),
    "another switch": update("aws.cloudwatch.EventRule", "state", "ENABLED", "DISABLED"),
    "reordered": update("aws.backup.Plan", "rules", backups(a=7, b=365), backups(b=365, a=7)),
    "a larger unit": update(
        "aws.dlm.LifecyclePolicy", "policyDetails", snapshots(14, "DAYS"), snapshots(1, "MONTHS")
    ),
    "narrower": update(S3_RULES, "rules", [under("a/")], [under("a/b/"), under("a/", 99)]),
    "respelled": update(S3_RULES, "rules", [expiring(prefix="a/")], [under("a/")]),
    "a new major version": update(
        "aws.s3.Bucket",
        "lifecycleRules",
        [{"expirations": [{"days": 9}]}],
        [{"expiration": {"days": 9}}],
    ),
    "archived": update(
        "oci.ObjectStorage.ObjectLifecyclePolicy", "rules", [], oci_rule(1, action="ARCHIVE")
    ),
    "untagged": update("aws.ecr.LifecyclePolicy", "policy", "{}", keeping_images(1, "untagged")),
    "a new bucket": new_rules(expiring(), bucket=life("create", "aws.s3.Bucket", "b", None, {})),
    "rules moved out": new_rules(
        under("a/"),
        bucket=edited(
            "same",
            "aws.s3.Bucket",
            {"bucket": "files"},
            {},
            "b",
            outputs={"lifecycleRules": [expiring(prefix="a/")]},
        ),
    ),
    "versioning kept": unversioned(**KEPT),
    "a new name": [*target_group("web-2"), *LISTENER],
    "unused": target_group(**FIRST),
    "only a copy": [
        *target_group(**FIRST),
        *update("aws.ssm.Parameter", "value", GROUP_ARN, UNKNOWN),
    ],
    "a new certificate": certificate("site-2"),
    "deleted first": edited("replace", *NAT, **FIRST),
    "types that coexist": records("A", "AAAA"),
    "the next range": subnets("10.0.32.0/20"),
    "a new network": subnets("10.0.16.0/20", UNKNOWN),
    "a revision": edited(
        "replace",
        "aws.batch.JobDefinition",
        {"name": "job"},
        {"type": "b"},
        outputs={"arn": ARN("batch", "job-definition/job:3")},
    ),
    "drift rolls forward": drifted(
        "aws.lambda.Alias", {"functionVersion": "10"}, {"functionVersion": "9"}
    ),
    "a family": drifted("aws.ecs.Service", {"taskDefinition": "api"}, {"taskDefinition": "api:9"}),
    "a rollback by edit": update("aws.lambda.Alias", "functionVersion", "10", "9"),
    "a rotated secret": secret({"latestRestorableTime": "2"}),
    "new code, after a version was published": edited(
        "update",
        "aws.lambda.Function",
        {},
        {"code": "b"},
        outputs={"version": "1"},
        live={"version": "2"},
        recomputed=["version"],
    ),
    "a foreign tag": drifted("aws.ec2.Vpc", {}, {"tags": {"a": "b"}}),
    "half": stack(4, kept=4),
    "two": stack(2),
    "retained": stack(5, **KEPT),
    "split": stack(3, kept=1, created=6, kind="aws.iam.Policy"),
    "its own region": in_region("us-east-1", "eu-west-1"),
    "more images": image_policy(4, 9),
    "a new registry": image_policy(9, 4, UNKNOWN),
    "snapshots of nothing": snapshots_ended("never"),
    "a schedule renamed": update("aws.backup.Plan", "rules", backups(a=7, b=9), backups(c=9)),
    "a schedule for ever": update("aws.backup.Plan", "rules", backups(a=7), [{"ruleName": "a"}]),
    "another port": migrated_rule(80),
    "routes emptied first": route_moved_out({"routes": []}),
    "free priorities": priorities(3, 4),
    "a priority that it waits for": priorities(2, 3, waits=True),
    "no private DNS": endpoint(False),
    "only alarms": [*stack(5, kind="aws.cloudwatch.MetricAlarm"), *BUCKET],
    "a few not found": [*not_found("oci.Core.Vcn", 3), *stack(0, kept=3)],
    "the next minor version": update("aws.eks.Cluster", "version", "1.9", "1.10"),
    "a file system that can shrink": update("aws.fsx.OntapFileSystem", "storageCapacity", 9, 8),
    "in every region": left_behind("oci.Identity.Policy"),
    "a new secret value": outdated_secret({"secretString": "[secret]"}),
    "a larger disk": update("aws.ebs.Volume", "size", 50, 100),
    "a major version alone": update("aws.rds.Instance", "engineVersion", "15.7", "15"),
}


def failing(steps):
    return [finding for finding in verdict(*steps).findings if finding.level == "mandatory"]


@pytest.mark.parametrize(("rule", "words"), [(rule, key) for rule in FAILS for key in FAILS[rule]])
def test_fails_once(rule, words):
    [finding] = failing(FAILS[rule][words])
    assert finding.rule == rule
    assert words in finding.message


@pytest.mark.parametrize("name", HARMLESS)
def test_passes(name):
    assert failing(HARMLESS[name]) == []


def test_a_lost_service_is_blamed_on_the_stack_or_the_provider():
    root = step("same", "pulumi:pulumi:Stack", "p-test", {}, {})
    plans = ([root, *stack(3)], in_region("eu-west-1", "eu-west-1"))
    assert [finding.urn for steps in plans for finding in failing(steps)] == [
        steps[0]["urn"] for steps in plans
    ]


def test_findings_tell_resources_of_one_name_apart():
    shortened = [
        *update(*LOGS, 30, 7),
        *update("aws.rds.Cluster", "backupRetentionPeriod", 7, 1),
        *update("aws.docdb.Cluster", "backupRetentionPeriod", 7, 1),
        *edited("update", LOGS[0], {LOGS[1]: 30}, {LOGS[1]: 7}, "alone"),
    ]
    assert {finding.title for finding in failing(shortened)} == {
        "it (LogGroup)",
        "it (aws:rds/cluster:Cluster)",
        "it (aws:docdb/cluster:Cluster)",
        "alone",
    }


def test_a_delete_that_holds_only_its_own_name_is_real():
    bucket = life("delete", "aws.s3.Bucket", "old", {"bucket": "website-files"}, id="website-files")
    policy = edited("replace", "aws.s3.BucketPolicy", {}, {"bucket": UNKNOWN}, id="website-files")
    assert "delete-is-real" not in [finding.rule for finding in verdict(*bucket, *policy).findings]


def test_a_host_that_hands_its_volume_over_passes():
    host = {"userData": "a", "subnetId": "subnet-01"}
    host["primaryNetworkInterface"] = {"networkInterfaceId": "eni-01"}
    successor = {"userData": "b", "subnetId": "subnet-01"}
    attachment = {"volumeId": "vol-01", "instanceId": "i-01", "deviceName": "/dev/sdf"}
    target = {"targetGroupArn": GROUP_ARN, "targetId": "i-01"}

    def handover(**order):
        return [
            *life("replace", "aws.ec2.Instance", "host", host, successor, diff=["userData"]),
            *life("delete", "aws.ec2.NetworkInterface", "host", {"subnetId": "subnet-01"}),
            *edited(
                "replace", "aws.ec2.VolumeAttachment", attachment, {"instanceId": UNKNOWN}, **order
            ),
            *life("delete", "aws.ebs.Snapshot", "first", {"volumeId": "vol-01"}, old=KEPT),
            *life("create", "aws.ebs.Snapshot", "second", None, {"volumeId": "vol-01"}),
            *update("aws.ec2.Tag", "value", "18.11.7 1", "18.11.15 2"),
            *edited("replace", "aws.lb.TargetGroupAttachment", target, {"targetId": UNKNOWN}),
        ]

    assert failing(handover(**FIRST)) == []
    assert [finding.rule for finding in failing(handover())] == ["replacement-order-works"]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (edited("replace", *NAT, **FIRST), "an outage until the new one is ready, deletes the old"),
        (target_group("web-2"), ": creates the new one first"),
        (edited("replace", "aws.iam.Policy", {}, {"path": "/a"}, **FIRST), ": deletes the old one"),
        (update(*LOGS, 30, 7), "its retentionInDays changes (retentionInDays 30 to 7): keeps less"),
        (update("aws.ec2.Vpc", "tags", {"a": "1"}, {"a": "2"}), "its tags change\n"),
        (life("delete", "random.index.RandomPassword", "it", {}), "loses its secret value"),
        (life("delete", "aws.ecs.Cluster", "it", {}), "loses the services and tasks"),
        (
            [*update("aws.ecs.Cluster", "a", 1, 2), *update("aws.rds.Cluster", "a", 1, 2)],
            "it (aws:rds/cluster:Cluster)",
        ),
        (drifted("aws.sqs.Queue", {"delay": 0}, {"delay": 5}), '`ignore_changes=["delay"]`'),
        (
            edited("same", "aws.s3.Bucket", {}, {}, old={"urn": OLD_TYPE}),
            "an alias moves it from it (BucketV2)",
        ),
        (edited("replace", "aws.cognito.UserPool", {}, {"name": "b"}), "waive data-is-protected"),
    ],
)
def test_the_report_says(steps, words):
    assert words in reports.as_text(verdict(*steps))


def test_ten_times_the_plan_takes_about_ten_times_as_long():
    def seconds(count):
        steps = []
        for at in range(count):
            ranges = (
                {"vpcId": "v", "cidrBlock": f"10.{at // 99}.{at % 99 + up}.0/24"} for up in (0, 99)
            )
            steps += edited("replace", "aws.ec2.Subnet", *ranges, f"s{at}", id=f"s{at}")
            steps += edited("update", LOGS[0], {"subnetId": f"s{at}"}, {LOGS[1]: 7}, f"l{at}")
        start = time.process_time()
        verdict(*steps)
        return time.process_time() - start

    seconds(1)  # Reads the tables.
    assert seconds(1000) < 30 * seconds(100)
