"""Edge cases, and the public bug reports that a rule can catch."""

import gzip
import time
from base64 import b64encode, encodebytes
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moorings import lifecycle as kinds
from moorings.lifecycle import payloads
from moorings.lifecycle.properties import UNKNOWN, format_path, parse_path
from support.analyzer import judged, resource, rules_broken
from support.plans import token

TOKEN = b"glpat-0123456789abcdefghij"
RULE_SETS = ["ingressSecurityRules", "egressSecurityRules"]
ROLLING = {"instanceRefresh": {"strategy": "Rolling"}}
ATTACHMENT = "aws:ec2/volumeAttachment:VolumeAttachment"


def b64(data):
    return b64encode(data).decode()


def host(inputs=None, **options):
    return resource(kinds.EC2_INSTANCE, "host", inputs, **options)


def oci_host(inputs=None, **options):
    return resource(kinds.OCI_INSTANCE, "host", inputs, **options)


def template(data):
    return resource(kinds.LAUNCH_TEMPLATE, "template", {"userData": b64(data)})


def group(inputs, **options):
    return resource(kinds.SCALING_GROUP, "group", inputs, **options)


def pool(inputs=None, **options):
    return resource(kinds.OKE_NODE_POOL, "pool", inputs, **options)


def security_list(inputs=None, name="list", **options):
    return resource(kinds.SECURITY_LIST, name, inputs, **options)


def mixed(version, override=None):
    overrides = [{"launchTemplateSpecification": override}] if override else []
    specification = {"launchTemplateId": UNKNOWN, "version": version}
    return {
        "mixedInstancesPolicy": {
            "launchTemplate": {"launchTemplateSpecification": specification, "overrides": overrides}
        }
    }


def multipart(text, boundary=None):
    message = MIMEMultipart(boundary=boundary)
    message.attach(MIMEText(text, "x-shellscript", "utf-8"))
    return message.as_bytes()


def attached(machine, volume):
    sources = {"instanceId": [machine], "volumeId": [volume]}
    return [
        machine,
        volume,
        resource(ATTACHMENT, "link", {"instanceId": UNKNOWN, "volumeId": UNKNOWN}, sources=sources),
    ]


def volume_in_its_hosts_zone():
    machine = host(deleteBeforeReplace=True)
    return attached(
        machine,
        resource(kinds.EBS_VOLUME, "data", protect=True, sources={"availabilityZone": [machine]}),
    )


def scaled(inputs, scaler=None, **options):
    target = group({"name": "web", "protectFromScaleIn": True, **inputs}, **options)
    return [
        target,
        resource(
            "aws:autoscaling/policy:Policy",
            "scale",
            {"autoscalingGroupName": "web", **(scaler or {})},
        ),
    ]


def beside(kind, inputs, other_kind, other_inputs, **options):
    first = resource(token(kind), "first", inputs, **options)
    sources = {next(iter(other_inputs)): [first]}
    return [first, resource(token(other_kind), "other", other_inputs, sources=sources)]


def exclusive(*listed):
    whole = {"roleName": "web", "policyArns": list(listed)}
    return [
        resource(token("aws.iam.RolePolicyAttachmentsExclusive"), "all", whole),
        resource(token("aws.iam.RolePolicyAttachment"), "one", {"role": "web", "policyArn": "b"}),
    ]


def table_and_target(scaled_id):
    target = {"resourceId": scaled_id, "scalableDimension": "dynamodb:table:ReadCapacityUnits"}
    table = {"name": "orders", "readCapacity": 5}
    return [
        resource(token("aws.dynamodb.Table"), "orders", table, protect=True),
        resource(token("aws.appautoscaling.Target"), "reads", target),
    ]


def on_component(child_ignores):
    component = resource("acme:index:Web", "web", custom=False, ignoreChanges=["instance_type"])
    middle = resource("acme:index:Tier", "tier", custom=False, parent=component)
    return [component, middle, host(parent=middle, ignoreChanges=child_ignores)]


def oke(workers_list, pods_list=None):
    lists = [workers_list, *([pods_list] if pods_list else [])]
    subnets = [
        resource(
            kinds.OCI_SUBNET, f"subnet-{n}", id=f"ocid-{n}", sources={"securityListIds": [rules]}
        )
        for n, rules in enumerate(lists)
    ]
    nodes = {"placementConfigs": [{"subnetId": "ocid-0"}]}
    if pods_list:
        nodes["nodePoolPodNetworkOptionDetails"] = {"podSubnetIds": ["ocid-1"]}
    cluster = resource(kinds.OKE_CLUSTER, "cluster", protect=True)
    return [
        cluster,
        pool({"nodeConfigDetails": nodes}, sources={"nodeConfigDetails": subnets}),
        *subnets,
        *lists,
    ]


BUG_REPORTS = {
    "azul#3942, provider-aws#23315": (
        [host({"userDataBase64": UNKNOWN})],
        "user-data-replaces-host",
    ),
    "pulumi-aws#2769": (
        attached(host(), resource(kinds.EBS_VOLUME, "data", protect=True)),
        "attached-host-deletes-first",
    ),
    "terraform#3104": (volume_in_its_hosts_zone(), "volume-outlives-host"),
    "terraform#8408, pulumi-oci#86": (
        [oci_host({"metadata": {"user_data": b64(gzip.compress(b"x", mtime=1))}})],
        "user-data-is-stable",
    ),
    "pulumi-aws#744": (
        [host({"securityGroups": [UNKNOWN, "sg-0123456789"]})],
        "security-groups-by-id",
    ),
    "provider-aws#22464, pulumi-aws#1577": (
        [group(ROLLING | mixed("$Latest"))],
        "template-version-is-numbered",
    ),
    "cattle-ops#1062": (
        [resource(kinds.COMMANDS[1], "remove", {"delete": UNKNOWN, "triggers": [UNKNOWN]})],
        "no-destroy-hook-on-replace",
    ),
    "cattle-ops#561": ([template("é".encode() * 8192 + b"x")], "user-data-fits"),
    "pulumi#7081": (
        [pool({"nodeConfigDetails": {"size": 3}}, ignoreChanges=["node_config_details.size"])],
        "ignore-path-is-effective",
    ),
    "pulumi#9704": (on_component([]), "ignore-path-is-effective"),
    "pulumi-eks#321": (scaled({"desiredCapacity": 0}), "scaled-capacity-is-ignored"),
    "pulumi-aws#2524": (
        [security_list({"freeformTags": {"a": "b"}}, ignoreChanges=RULE_SETS)],
        "ignored-security-list-is-frozen",
    ),
    "oke#417": (oke(security_list()), "security-list-rules-are-ignored"),
    "oke#259": (
        [security_list({RULE_SETS[0]: [{"source": "10.0.0.0/8"}]}, ignoreChanges=RULE_SETS)],
        "ignored-security-list-is-frozen",
    ),
    "oke#944": ([pool(ignoreChanges=["nodeMetadata"])], "boot-data-not-ignored"),
    "oke#591": ([resource(kinds.OKE_CLUSTER, "cluster")], "data-is-protected"),
}
BUCKET = resource(token("aws.s3.Bucket"), "files", {"bucket": "files"})
RULES_OF_BUCKET = token("aws.s3.BucketLifecycleConfiguration")
OTHER_FAULTS = {
    "a database": ([resource(token("oci.Psql.DbSystem"), "db")], "data-is-protected"),
    "an empty inline list": (
        beside("aws.ec2.RouteTable", {"routes": []}, "aws.ec2.Route", {"routeTableId": UNKNOWN}),
        "field-has-one-owner",
    ),
    "two lifecycle configurations": (
        [BUCKET, *(resource(RULES_OF_BUCKET, name, {"bucket": "files"}) for name in "ab")],
        "field-has-one-owner",
    ),
    "an exclusive attachment of a policy from elsewhere": (
        [
            resource(token(f"aws.iam.{kind}PolicyAttachment"), kind, {"policyArn": "arn:a"})
            for kind in ("", "Role")
        ],
        "field-has-one-owner",
    ),
    "an exclusive list that leaves one out": (exclusive("a"), "field-has-one-owner"),
    "a table that scales": (table_and_target("table/orders"), "scaled-capacity-is-ignored"),
    "an instance pool that scales": (
        beside(
            "oci.Core.InstancePool",
            {"size": 2},
            "oci.Autoscaling.AutoScalingConfiguration",
            {"autoScalingResources": {"id": UNKNOWN}},
        ),
        "scaled-capacity-is-ignored",
    ),
    "an unknown name that is not the template's": (
        [group({"name": UNKNOWN, "launchConfiguration": UNKNOWN})],
        "group-rolls-on-change",
    ),
    "a spot request": (
        [resource(kinds.SPOT_REQUEST, "spot", {"userData": "#!/bin/sh"})],
        "user-data-replaces-host",
    ),
    "a wildcard below a parent": (
        [oci_host(ignoreChanges=["metadata.*"])],
        "boot-data-not-ignored",
    ),
    "all of OCI's metadata counts": (
        [
            oci_host(
                {"metadata": {"user_data": "A" * 20_000}, "extendedMetadata": {"a": "b" * 12_000}}
            )
        ],
        "user-data-fits",
    ),
    "a random boundary": ([template(multipart("echo"))], "user-data-is-stable"),
    "a token in gzip in a MIME part": (
        [template(gzip.compress(multipart("x " * 50 + TOKEN.decode(), "FIXED"), mtime=0))],
        "user-data-has-no-secrets",
    ),
    "a key in a cloud-config file": (
        [
            template(
                b"content: |\n  "
                + encodebytes(b"-----BEGIN RSA PRIVATE KEY-----\nMIIEow" * 3).replace(
                    b"\n", b"\n  "
                )
                + b"owner: root"
            )
        ],
        "user-data-has-no-secrets",
    ),
    "an AWS key": (
        [template(b"export AWS_SECRET_ACCESS_KEY='" + b"a/" * 20 + b"'")],
        "user-data-has-no-secrets",
    ),
    "another rollout tag": (
        [group({"tags": [{"key": "moorings-rollout", "value": "automatic"}]})],
        "group-rolls-on-change",
    ),
    "an override with no version": (
        [group(ROLLING | mixed("3", {"launchTemplateId": "lt-2"}))],
        "template-version-is-numbered",
    ),
    "an index into an object": (
        [
            oci_host(
                {"sourceDetails": {"sourceId": "a"}}, ignoreChanges=["sourceDetails[0].sourceId"]
            )
        ],
        "ignore-path-is-effective",
    ),
    "snake_case at the top": (
        [resource(token("aws.rds.ClusterInstance"), "db", ignoreChanges=["engine_version"])],
        "ignore-path-is-effective",
    ),
    "snake_case that is not set": (
        [host(ignoreChanges=["rootBlockDevice.volume_size"])],
        "ignore-path-is-effective",
    ),
    "a fixed host label": (
        [oci_host({"createVnicDetails": {"hostnameLabel": "op"}})],
        "attached-host-deletes-first",
    ),
}
CORRECT = {
    "options shared with another type": [
        resource(token("aws.rds.ParameterGroup"), "settings", ignoreChanges=["engine_version"])
    ],
    "the cloud's own protection": [
        resource(token("aws.rds.Instance"), "db", {"deletionProtection": True})
    ],
    "a read replica": [resource(token("aws.rds.Instance"), "db", {"replicateSourceDb": "main"})],
    "a bucket with no protect": [BUCKET, resource(RULES_OF_BUCKET, "a", {"bucket": "files"})],
    "inline egress beside a separate ingress rule": beside(
        "aws.ec2.SecurityGroup",
        {"egress": [{"protocol": "-1"}]},
        "aws.ec2.SecurityGroupRule",
        {"securityGroupId": UNKNOWN, "type": "ingress"},
    ),
    "a private zone that ignores its VPCs": beside(
        "aws.route53.Zone",
        {"vpcs": [{"vpcId": "vpc-1"}]},
        "aws.route53.ZoneAssociation",
        {"zoneId": UNKNOWN},
        ignoreChanges=["vpcs"],
    ),
    "an exclusive list that has them all": exclusive("a", "b"),
    "another table scales": table_and_target("table/users"),
    "a group named after its template's version": [
        group({"name": "web-v3", "launchTemplate": {"id": "lt-1", "version": "3"}})
    ],
    "unknown flag": [host({"userData": "x", "userDataReplaceOnChange": UNKNOWN})],
    "empty user data": [host({"userData": ""})],
    "another metadata key ignored": [
        oci_host(
            {"metadata": {"user_data": "AAAA"}},
            ignoreChanges=["metadata.cost_centre", "tags.some_key"],
        )
    ],
    "a dotted tag key": [oci_host(ignoreChanges=['definedTags.["Oracle-Tags.CreatedBy"]'])],
    "a map inside an object": [
        pool(
            {"nodeConfigDetails": {"size": 1}},
            ignoreChanges=["nodeConfigDetails.freeformTags.my_key"],
        )
    ],
    "an index into a list": [
        host(
            {"ebsBlockDevices": [{"volumeSize": 1}]},
            ignoreChanges=["ebsBlockDevices[0].volumeSize", "ebsBlockDevices[*].tags.a_b"],
        )
    ],
    "a dynamic resource's own spelling": [
        resource("pulumi-python:dynamic:Resource", "own", ignoreChanges=["some_input"])
    ],
    "a component that passes the path on": on_component(["instanceType"]),
    "large before gzip": [template(gzip.compress(b"#" * 100_000, mtime=0))],
    "a fixed boundary": [template(multipart("echo", "==BOUNDARY=="))],
    "a script that looks for keys": [
        template(b"grep -- '-----BEGIN RSA PRIVATE KEY-----' *; echo glrt-$TOKEN")
    ],
    "the rollout tag": [group({"tags": [{"key": "moorings-rollout", "value": "none"}]})],
    "$Latest with no refresh": [group({"protectFromScaleIn": True} | mixed("$Latest"))],
    "an unknown version": [group(ROLLING | mixed(UNKNOWN))],
    "an ignored capacity": scaled({"desiredCapacity": 2}, ignoreChanges=["desiredCapacity"]),
    "a disabled policy": scaled({"desiredCapacity": 2}, {"enabled": False}),
    "a scratch volume": [
        resource(kinds.OCI_VOLUME, "tmp", {"freeformTags": {"moorings-scratch": ""}})
    ],
    "a shared volume": attached(
        host(), resource(kinds.EBS_VOLUME, "data", {"multiAttachEnabled": True}, protect=True)
    ),
    "group names": [host({"securityGroups": ["web", UNKNOWN]})],
    "a list with no cluster": [resource(kinds.DEFAULT_SECURITY_LIST, "default")],
    "the controller switched off": oke(
        security_list({"freeformTags": {"moorings-controller": "off"}})
    ),
    "a list on the pods' subnet": oke(
        security_list(ignoreChanges=RULE_SETS), security_list(name="pods")
    ),
}


@pytest.mark.parametrize("case", BUG_REPORTS | OTHER_FAULTS)
def test_caught(case):
    resources, rule = (BUG_REPORTS | OTHER_FAULTS)[case]
    assert rules_broken(*resources) == [rule]


@pytest.mark.parametrize("case", CORRECT)
def test_no_false_alarm(case):
    assert rules_broken(*CORRECT[case]) == []


def test_a_message_never_quotes_the_secret():
    [found] = judged([template(b"TOKEN=" + TOKEN)])
    assert "a GitLab token" in found.message
    assert "0123456789" not in found.message


def test_a_compression_bomb_costs_little():
    bomb = gzip.compress(gzip.compress(b"A" * 200_000_000, 1))
    started = time.process_time()
    assert sum(map(len, payloads.layers(bomb))) < 10_000_000
    assert time.process_time() - started < 2


@given(
    st.binary(max_size=200),
    st.binary(max_size=200),
    st.lists(st.sampled_from([b64encode, encodebytes, gzip.compress]), max_size=3),
)
def test_a_token_is_found_under_any_wrapping(before, after, wrappers):
    payload = b" ".join([before.removeprefix(payloads.GZIP_MAGIC), TOKEN, after])
    for wrap in wrappers:
        payload = wrap(payload)
    assert any(TOKEN in layer for layer in payloads.layers(payload))


@given(st.lists(st.integers(0, 99) | st.text(min_size=1), min_size=1, max_size=4).map(tuple))
def test_a_path_survives_being_written_and_read(path):
    assert parse_path(format_path(path)) == path
