"""The rules on types that the engine tests do not deploy, each beside its harmless twin."""

import json

import pytest

from moorings.lifecycle.properties import UNKNOWN
from moorings_gate import reports
from support.plans import ARN, drifted, edited, life, step, token, urn_of, verdict

KEPT = {"retainOnDelete": True}


def renamed(kind, inputs, after=None, **stored):
    return [
        *life("delete", kind, "old", inputs, **stored),
        *life("create", kind, "new", None, after or inputs),
    ]


def owned(owner_kind, part_kind, inputs, part_id, **more):
    owner = edited(
        "replace",
        owner_kind,
        {"name": "web"},
        {"path": "/a/"},
        "owner",
        id="web",
        deletes_first=True,
        **more,
    )
    return [*owner, *life("same", part_kind, "part", inputs, inputs, id=part_id)]


def consuming(kind, inputs, edit, producer, **more):
    new = {"propertyDependencies": {key: [urn_of(producer)] for key in inputs}, **more}
    return [*producer, *edited("update" if edit else "same", kind, inputs, edit, new=new)]


def policy(*actions):
    return json.dumps({"Statement": [{"Effect": "Allow", "Action": action} for action in actions]})


TOPIC = {"topic": ARN("sns", "alerts"), "protocol": "sqs", "endpoint": ARN("sqs", "inbox")}
ROUTE = {"routeTableId": "rtb-01", "destinationCidrBlock": "0.0.0.0/0", "gatewayId": "igw-01"}
BACKEND = {"loadBalancerId": "ocid1.loadbalancer.oc1..a1", "name": "web", "policy": "ROUND_ROBIN"}
BACKEND_ID = "loadBalancers/ocid1.loadbalancer.oc1..a1/backendSets/web"
SERVICE = {"name": "web", "cluster": ARN("ecs", "cluster/apps2")}
SERVICE_ARN = {"arn": ARN("ecs", "service/apps2/web")}
TASK = edited(
    "replace",
    "aws.ecs.TaskDefinition",
    {"family": "web"},
    {"cpu": "512"},
    "task",
    id="web",
    outputs={"arn": ARN("ecs", "task-definition/web:3")},
)
SCRIPT = edited(
    "update", "aws.ec2.LaunchTemplate", {"userData": "a"}, {"userData": "b"}, "template"
)
IMAGE = edited("update", "aws.ec2.LaunchTemplate", {"imageId": "a"}, {"imageId": "b"}, "template")
RETAGGED = edited("update", "aws.ec2.LaunchTemplate", {}, {"tags": {"a": "b"}}, "template")
CODE = edited("update", "aws.s3.BucketObjectv2", {"key": "a.zip"}, {"sourceHash": "2"}, "code")
PINNED = {"launchTemplate": {"id": "lt-01", "version": "1"}}
FOLLOWING = {"launchTemplate": {"id": "lt-01", "version": UNKNOWN}}
V2_ROUTE = edited("update", "aws.apigatewayv2.Route", {"apiId": "a1"}, {"target": "b"}, "route")
DATABASE = {"instanceClass": "db.t3.micro"}
GROUP = {"name": "web"}


def host_from(template):
    new = {"propertyDependencies": {"launchTemplate": [urn_of(template)]}}
    host = life(
        "replace",
        "aws.ec2.Instance",
        "it",
        PINNED,
        FOLLOWING,
        diff=["launchTemplate.version"],
        new=new,
    )
    return [*template, *host]


FAILS = {
    "delete-spares-what-is-kept": [
        renamed(
            "aws.sqs.QueuePolicy",
            {"queueUrl": "https://sqs.test/1/q1", "policy": "a"},
            {"queueUrl": "https://sqs.test/1/q1", "policy": "b"},
            id="https://sqs.test/1/q1",
        ),
        renamed("aws.sns.TopicSubscription", TOPIC, id=ARN("sns", "alerts:0a1")),
        renamed("aws.ec2.Route", ROUTE, id="r-rtb-011080289494"),
        renamed("aws.ebs.EncryptionByDefault", {"enabled": True}),
        renamed(
            "aws.cloudwatch.MetricAlarm",
            {"name": "cpu90"},
            id="cpu90",
            outputs={"arn": ARN("cloudwatch", "alarm:cpu90")},
        ),
        renamed("aws.ecs.Service", SERVICE, outputs=SERVICE_ARN),
        renamed("aws.ram.PrincipalAssociation", {"principal": "1", "resourceShareArn": "a"}),
        renamed("oci.LoadBalancer.BackendSet", BACKEND, id=BACKEND_ID),
        [
            *life("delete", "aws.s3.BucketVersioningV2", "it", {"bucket": "b1"}, id="b1"),
            *life("create", "aws.s3.BucketVersioning", "it", None, {"bucket": "b1"}),
        ],
        [
            *life("delete", "aws.ec2.SecurityGroup", "old", {}, id="sg-01"),
            step(
                "read",
                token("aws.ec2.SecurityGroup"),
                "read",
                None,
                {"id": "sg-01", "external": True},
            ),
        ],
        edited("replace", "aws.s3.BucketPolicy", {"bucket": "b1"}, {"policy": "b"}, id="b1"),
    ],
    "parts-follow-their-owner": [
        owned("aws.ecs.Service", "aws.appautoscaling.Target", {"resourceId": "service/a/web"}, "t"),
        owned("aws.iam.Role", "aws.iam.InstanceProfile", {"name": "p", "role": "web"}, "p"),
        owned("aws.lambda.Function", "aws.lambda.Permission", {"function": "web"}, "s"),
        owned("aws.lambda.Function", "aws.lambda.FunctionUrl", {"functionName": "web"}, "web"),
        owned("aws.cloudwatch.EventRule", "aws.cloudwatch.EventTarget", {"rule": "web"}, "web-t"),
    ],
    "data-is-not-destroyed": [
        life("delete", "aws.s3.Bucket", "it", {}),
        life("delete", "oci.Vault.Secret", "it", {}),
        edited("replace", "aws.kms.Key", {}, {"keyUsage": "SIGN_VERIFY"}),
        edited("replace", "aws.sqs.Queue", {}, {"name": "b", "tags": {"moorings-scratch": "y"}}),
        [step("delete-replaced", token("aws.efs.FileSystem"), "it", {"id": "a", "delete": True})],
    ],
    "protection-is-dropped-first": [
        edited("replace", "aws.iam.Policy", {}, {"path": "/a/"}, old={"protect": True}),
        life("delete", "aws.networkfirewall.Firewall", "it", {"deleteProtection": True}),
    ],
    "other-owners-work-survives": [
        drifted("oci.Core.InstancePool", {"size": 2}, {"size": 6}),
        drifted("aws.ebs.Volume", {"size": 20}, {"size": 200}),
        drifted(
            "aws.eks.NodeGroup",
            {"scalingConfig": {"desiredSize": 1}},
            {"scalingConfig": {"desiredSize": 4}},
        ),
        drifted("aws.s3.BucketPolicy", {"policy": policy("a")}, {"policy": policy("a", "b")}),
        drifted("oci.Core.RouteTable", {"routeRules": []}, {"routeRules": [{"destination": "a"}]}),
        drifted("aws.lb.TargetGroup", {"port": 80}, {"port": 81}, op="replace"),
        edited(
            "update",
            "aws.iam.GroupMembership",
            {"users": ["a"]},
            {"users": ["a", "b"]},
            live={"users": ["a", "theirs"]},
        ),
    ],
    "replacement-is-intended": [
        edited("replace", "aws.ec2.Instance", {"ami": "a"}, {"ami": "b"}),
        edited("replace", "oci.Core.Instance", {}, {"availabilityDomain": "b"}),
        edited("replace", "aws.eks.NodeGroup", {}, {"instanceTypes": ["b"]}),
        host_from(IMAGE),
    ],
    "change-takes-effect": [
        consuming("aws.eks.NodeGroup", PINNED, {}, SCRIPT),
        consuming("aws.ecs.Service", {"taskDefinition": "web"}, {}, TASK),
        consuming("aws.lambda.Function", {"s3Key": "a.zip"}, {}, CODE),
        edited("update", "oci.Core.InstancePool", {}, {"instanceConfigurationId": UNKNOWN}),
        edited("update", "oci.ContainerEngine.NodePool", {}, {"kubernetesVersion": "v1.34.2"}),
        [*V2_ROUTE, *edited("same", "aws.apigatewayv2.Stage", {"apiId": "a1"}, {})],
    ],
}
WARNS = {
    "edit-makes-a-step": [
        life("same", "aws.secretsmanager.SecretPolicy", "it", {"policy": policy("a")}, {}),
        edited("same", "aws.ec2.Instance", {}, {"ebsBlockDevices": [{"volumeSize": 9}]}),
    ],
    "nothing-has-drifted": [
        drifted("aws.sqs.Queue", {"delaySeconds": 0}, {"delaySeconds": 5}),
        drifted("aws.ecs.Service", {"desiredCount": 4}, {"desiredCount": 1}),
        drifted(
            "aws.ec2.Vpc", {"tags": {"a": "1"}}, {"tags": {"a": "1", "size": "9"}}, ["tags.size"]
        ),
        drifted(
            "aws.ec2.SecurityGroup", {"ingress": [{"toPort": 1}]}, {"ingress": [{"toPort": 2}]}
        ),
        life("create", "aws.ec2.Instance", "it", {}, {}),
    ],
    "update-is-not-disruptive": [
        edited("update", "aws.rds.Instance", DATABASE, {"instanceClass": "db.t3.large"}),
        edited(
            "update",
            "aws.rds.ParameterGroup",
            {},
            {"parameters": [{"applyMethod": "pending-reboot"}]},
        ),
    ],
    "shared-resource-stays": [life("delete", "aws.ec2.Eip", "it", {})],
}
PASSES = [
    edited("same", "aws.lb.LoadBalancer", {}, {"idleTimeout": 60, "__defaults": ["idleTimeout"]}),
    edited("update", "aws.rds.ParameterGroup", {}, {"parameters": [{"applyMethod": "immediate"}]}),
    renamed(
        "aws.ec2.SecurityGroup",
        {"vpcId": "vpc-01"},
        id="sg-0a1",
        outputs={"arn": ARN("ec2", "security-group/sg-0a1")},
    ),
    renamed("oci.Core.NetworkSecurityGroupSecurityRule", {"protocol": "6"}, id="A1B2C3"),
    renamed("aws.ec2.Route", ROUTE, ROUTE | {"routeTableId": UNKNOWN}),
    renamed("aws.s3.BucketPolicy", {"bucket": "b1"}, id="b1", old=KEPT),
    renamed(
        "aws.ecs.Service",
        SERVICE,
        SERVICE | {"cluster": ARN("ecs", "cluster/b")},
        outputs=SERVICE_ARN,
    ),
    renamed("oci.LoadBalancer.BackendSet", BACKEND, BACKEND | {"name": "api"}, id=BACKEND_ID),
    renamed(
        "aws.ssm.Parameter", {"name": "/a", "region": "a"}, {"name": "/a", "region": "b"}, id="/a"
    ),
    renamed("random.index.RandomPet", {"prefix": "web"}, id="web-happy-cat"),
    [
        *life(
            "delete", "aws.lambda.Permission", "one", {"function": "a", "statementId": "s"}, id="s"
        ),
        *edited("same", "aws.lambda.Permission", {"function": "b", "statementId": "s"}, {}, id="s"),
    ],
    TASK,
    edited(
        "replace",
        "aws.s3.BucketPolicy",
        {"bucket": "b1"},
        {"policy": "b"},
        id="b1",
        deletes_first=True,
    ),
    owned("aws.ec2.KeyPair", "aws.ec2.LaunchTemplate", {"keyName": "web"}, "lt-01"),
    owned("aws.iam.Role", "aws.iam.InstanceProfile", {"name": "web", "role": "other"}, "web"),
    owned("aws.iam.Role", "aws.iam.RolePolicy", {"role": "web"}, "web:p", old=KEPT),
    life("delete", "aws.s3.Bucket", "it", {}, old=KEPT),
    life("delete", "aws.s3.Bucket", "it", {"tags": {"moorings-scratch": "yes"}}),
    life("delete", "aws.rds.Instance", "it", {"replicateSourceDb": "main"}),
    edited("update", "aws.ecs.Service", {"desiredCount": 4}, {"desiredCount": 1}),
    edited("update", "aws.iam.GroupMembership", {"users": ["a", "b"]}, {"users": ["a"]}),
    edited(
        "update",
        "aws.ecs.Cluster",
        {"settings": []},
        {"settings": [{"a": 1}]},
        outputs={"settings": [{"a": 0}]},
    ),
    edited("update", "aws.ssm.Parameter", {"value": "[secret]"}, {"value": "[secret]"}),
    edited("same", "aws.iam.Policy", {"policy": policy("a")}, {"policy": policy(["a"])}),
    edited("same", "aws.sqs.Queue", {}, {"delaySeconds": 0}, outputs={"delaySeconds": 0}),
    edited("replace", "aws.ec2.Instance", {"ami": "a"}, {"ami": "b", "userData": "new"}),
    edited("replace", "aws.ec2.Instance", {}, {"ami": "b", "tags": {"moorings-scratch": "yes"}}),
    host_from(SCRIPT),
    consuming("aws.eks.NodeGroup", PINNED, FOLLOWING, SCRIPT),
    consuming("aws.eks.NodeGroup", PINNED, {}, RETAGGED),
    consuming(
        "aws.ecs.Service", {"taskDefinition": "web:3"}, {}, TASK, ignoreChanges=["taskDefinition"]
    ),
    consuming("aws.lambda.Function", {"s3Key": "a.zip"}, {"s3ObjectVersion": UNKNOWN}, CODE),
    [*V2_ROUTE, *edited("same", "aws.apigatewayv2.Stage", {"apiId": "a1", "autoDeploy": True}, {})],
]


def cases(table):
    return [
        pytest.param(rule, steps, id=f"{rule}-{number}")
        for rule in table
        for number, steps in enumerate(table[rule])
    ]


def found(steps):
    return [(finding.rule, finding.level) for finding in verdict(*steps).findings]


@pytest.mark.parametrize(("rule", "steps"), cases(FAILS))
def test_fails(rule, steps):
    assert found(steps) == [(rule, "mandatory")]


@pytest.mark.parametrize(("rule", "steps"), cases(WARNS))
def test_warns(rule, steps):
    assert found(steps) == [(rule, "advisory")]


@pytest.mark.parametrize("steps", PASSES)
def test_passes_in_silence(steps):
    assert found(steps) == []


CYCLING = {
    "nodePoolCyclingDetails": {"isNodeCyclingEnabled": True},
    "nodeConfigDetails": {"size": 3},
}


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (
            edited("update", "oci.ContainerEngine.NodePool", CYCLING, {"nodeShape": "b"}),
            ": cycles 3 nodes",
        ),
        (
            edited(
                "update",
                "aws.ec2.Instance",
                {"instanceType": "t3.small"},
                {"instanceType": "t3.large"},
            ),
            "(instanceType t3.small to t3.large): restarts the host",
        ),
        (
            WARNS["update-is-not-disruptive"][0],
            "waits for the maintenance window, restarts the database",
        ),
        (
            life("delete", "aws.s3.Bucket", "it", {}, old=KEPT),
            "it (Bucket): leaves the stack, and is kept",
        ),
        (life("create", "aws.ec2.Instance", "it", {}, {}), "because it was deleted outside Pulumi"),
        (
            [
                *edited("same", "aws.iam.Role", {}, {}, id="new"),
                step("refresh", token("aws.iam.Role"), "it", {"id": "old", "delete": True}),
                step("delete-replaced", token("aws.iam.Role"), "it", {"id": "old", "delete": True}),
            ],
            "delete  it (Role), because an earlier update replaced it",
        ),
    ],
)
def test_a_step_says_what_it_costs(steps, words):
    assert words in reports.as_text(verdict(*steps))


@pytest.mark.parametrize("form", reports.FORMATS)
def test_no_report_shows_a_value_that_could_be_a_secret(form):
    def inputs(value):
        return {"password": value, "userData": value, "environment": {"version": value}}

    steps = life(
        "update",
        "aws.lambda.Function",
        "it",
        inputs("hush-1"),
        inputs("hush-2"),
        diff=["password", "userData", "environment.version"],
    )
    assert "hush" not in reports.FORMATS[form](verdict(*steps))


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_every_step_is_named_worst_first_and_long_lists_fold(form):
    many = [
        planned
        for number in range(100)
        for planned in life("create", "aws.iam.Role", f"role{number}", None, {})
    ]
    report = reports.FORMATS[form](
        verdict(*many, *TASK, *life("delete", "aws.s3.Bucket", "files", {}))
    )
    assert report.index("files (Bucket)") < report.index("task (") < report.index("100 resources")
    assert all(f"role{number}" in report for number in range(100))
    assert len(report.splitlines()) < 30
