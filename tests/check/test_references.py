"""What stays, and is cut off from something that the plan destroys."""

import json

import pytest

from moorings.lifecycle.properties import UNKNOWN
from support.gate import check
from support.plans import ARN, edited, life, verdict

RULE = "references-stay-valid"
ROLE = "arn:aws:iam::123456789012:role/ci"
GATEWAY = "nat-0123456789abcdef0"


def role(op="replace", **edit):
    stored = {"id": "ci", "outputs": {"arn": ROLE}, "deletes_first": op == "replace"}
    if op == "delete":
        return life(op, "aws.iam.Role", "ci", {"name": "ci"}, **stored)
    return edited(op, "aws.iam.Role", {"name": "ci"}, edit or {"path": "/"}, "ci", **stored)


def naming(kind, inputs, edit=None):
    return edited("update" if edit else "same", kind, inputs, edit or {}, "user", id="u")


def granting(effect="Allow", key="Principal"):
    return {"policy": json.dumps({"Statement": [{"Effect": effect, key: {"AWS": [ROLE]}}]})}


def replaced(kind, arn):
    return edited("replace", kind, {}, {"a": 1}, "old", id=arn, outputs={"arn": arn})


FUNCTION = naming("aws.lambda.Function", {"role": ROLE})
NAT = replaced("aws.ec2.NatGateway", GATEWAY)
REVISION = ARN("ecs", "task-definition/web:3")
IGNORING = {"ignoreChanges": ["taskDefinition"]}
FAILS = {
    "role names ci (Role), which will be deleted": [*role("delete"), *FUNCTION],
    "role names ci (Role), which will be replaced": [*role(name="ci-2"), *FUNCTION],
    "natGatewayId names old": [*NAT, *naming("aws.ec2.Route", {"natGatewayId": GATEWAY})],
    "destinations[0] names old": [
        *replaced("oci.Functions.Function", "ocid1.fnfunc.a"),
        *naming("oci.Monitoring.Alarm", {"destinations": ["ocid1.fnfunc.a"]}),
    ],
    "policy grants access to ci (Role)": [*role(), *naming("aws.kms.Key", granting())],
}
PASSES = {
    "the same ARN": [*role(), *FUNCTION],
    "perhaps the same ARN": [*role(name=UNKNOWN), *FUNCTION],
    "it follows": [
        *NAT,
        *naming("aws.ec2.Route", {"natGatewayId": GATEWAY}, {"natGatewayId": UNKNOWN}),
    ],
    "a tag": [*NAT, *naming("aws.ec2.Vpc", {"tags": {"nat": GATEWAY}})],
    "an old revision": [
        *replaced("aws.ecs.TaskDefinition", REVISION),
        *edited("same", "aws.ecs.Service", {"taskDefinition": REVISION}, {}, new=IGNORING),
    ],
    "the grant is written again": [
        *role(),
        *naming("aws.kms.Key", granting(), {"policy": UNKNOWN}),
    ],
    "no grant": [*role(), *naming("aws.kms.Key", granting("Deny"))],
    "a stale grant": [*role("delete"), *naming("aws.kms.Key", granting())],
}


def failing(steps):
    return [finding for finding in verdict(*steps).findings if finding.level == "mandatory"]


@pytest.mark.parametrize("words", FAILS)
def test_fails_once(words):
    [finding] = failing(FAILS[words])
    assert (finding.rule, finding.title) == (RULE, "user")
    assert words in finding.message


@pytest.mark.parametrize("name", PASSES)
def test_passes(name):
    assert failing(PASSES[name]) == []


PROGRAM = """
import json
import pulumi
import pulumi_aws as aws

config = pulumi.Config()
edited, advised = config.get_bool("edited"), config.get_bool("advised")

def allowing(action, **principal):
    statement = {"Effect": "Allow", "Action": action, "Principal": principal, "Resource": "*"}
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]})

role = aws.iam.Role(
    "ci",
    name="ci",
    assume_role_policy=allowing("sts:AssumeRole", Service="ec2.amazonaws.com"),
    opts=pulumi.ResourceOptions(replace_on_changes=["description"], delete_before_replace=True),
    description="new" if edited else "old",
)
arn = role.arn if advised else pulumi.Output.from_input("arn:aws:iam::123456789012:role/ci")
aws.sns.Topic("jobs", policy=arn.apply(lambda known: allowing("sns:Publish", AWS=known)))

count = (20 if advised else 5) if edited else 10
chosen = {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": count}
rules = [{"rulePriority": 1, "selection": chosen, "action": {"type": "expire"}}]
registry = aws.ecr.Repository("app")
aws.ecr.LifecyclePolicy("images", repository=registry.name, policy=json.dumps({"rules": rules}))

group = aws.ec2.SecurityGroup("web")
ports = {"security_group_id": group.id, "from_port": 443, "to_port": 443}
if not edited:
    aws.ec2.SecurityGroupRule(
        "https", **ports, type="ingress", protocol="tcp", cidr_blocks=["10.0.0.0/8"]
    )
elif not advised:
    aws.vpc.SecurityGroupIngressRule("https", **ports, ip_protocol="tcp", cidr_ipv4="10.0.0.0/8")
"""


@pytest.mark.engine
def test_harms_behind_a_replacement_are_stopped_and_the_advice_passes(program):
    project = program(PROGRAM)
    project.up()
    project.set({"edited": True})
    code, report = check(project)
    assert (code, report["levels"]) == (
        1,
        {
            f"{RULE} jobs": "mandatory",
            "update-keeps-data images": "mandatory",
            "replacement-order-works https": "mandatory",
        },
    )
    project.set({"advised": True})
    code, report = check(project)
    assert (code, report["levels"]) == (0, {})
