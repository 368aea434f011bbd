"""What a plain resource declares, from states as the real clouds fill them in."""

import json
from dataclasses import replace

import pytest

from moorings.lifecycle.properties import parse_path
from moorings_cli.migrate.plain import pruning
from moorings_cli.migrate.plain.conventions import conventions
from moorings_cli.migrate.plain.declaration import LiveResource
from moorings_cli.migrate.plain.declaring import declare
from moorings_cli.migrate.plain.schemas import SCHEMAS_FILE, schema_of, sensitive_paths
from moorings_cli.migrate.plain.sdk import resource_class
from moorings_gate.terraform_reader.names import NAMES_FILE, names_of

HERE = {"compartmentId": "ocid1.compartment.oc1..team"}
ASSIGNED = {
    "definedTags": {"Oracle-Tags.CreatedBy": "default/sam", "Oracle-Tags.CreatedOn": "2026-01-01"},
    "state": "ACTIVE",
    "timeCreated": "2026-01-01 00:00:00 +0000 UTC",
}
BALANCER = {"loadBalancerId": "ocid1.loadbalancer.oc1.phx.web"}
# For each type that the sandbox cannot serve: what a team wrote, and what OCI then filled in.
UNSERVED = {
    "oci_identity_compartment": ({"name": "apps", "description": "Applications", **HERE}, {}),
    "oci_objectstorage_bucket": (
        {"name": "logs", "namespace": "team", "versioning": "Enabled", **HERE},
        {
            "accessType": "NoPublicAccess",
            "approximateCount": "12",
            "autoTiering": "Disabled",
            "isReadOnly": False,
            "metadata": {},
            "objectEventsEnabled": False,
            "retentionRules": [],
            "storageTier": "Standard",
        },
    ),
    "oci_load_balancer_load_balancer": (
        {
            "displayName": "web",
            "isPrivate": True,
            "shape": "flexible",
            "shapeDetails": {"maximumBandwidthInMbps": 100, "minimumBandwidthInMbps": 10},
            "subnetIds": ["ocid1.subnet.oc1.phx.web"],
            **HERE,
        },
        {
            "ipAddresses": ["10.0.0.5"],
            "ipMode": "IPV4",
            "isDeleteProtectionEnabled": False,
            "networkSecurityGroupIds": [],
        },
    ),
    "oci_load_balancer_backend": (
        {"backendsetName": "web", "ipAddress": "10.0.1.4", "port": 8080, **BALANCER},
        {"backup": False, "drain": False, "name": "10.0.1.4:8080", "offline": False, "weight": 1},
    ),
    "oci_load_balancer_listener": (
        {"name": "http", "defaultBackendSetName": "web", "port": 80, "protocol": "HTTP"} | BALANCER,
        {"hostnameNames": [], "ruleSetNames": [], "sslConfiguration": None},
    ),
    "oci_core_instance_pool": (
        {
            "instanceConfigurationId": "ocid1.instanceconfiguration.oc1.phx.web",
            "placementConfigurations": [
                {"availabilityDomain": "AD-1", "primarySubnetId": "ocid1.subnet.oc1.phx.web"}
            ],
            "size": 2,
            **HERE,
        },
        {"actualSize": 2, "displayName": "instancepool20260101000000", "state": "RUNNING"},
    ),
    "oci_kms_vault": (
        {"displayName": "keys", "vaultType": "DEFAULT", **HERE},
        {"cryptoEndpoint": "https://keys-crypto.example.test", "isPrimary": True},
    ),
    "oci_file_storage_file_system": (
        {"displayName": "shared", "availabilityDomain": "AD-1", **HERE},
        {"areQuotaRulesEnabled": False, "kmsKeyId": "", "meteredBytes": "8704"},
    ),
}


def live(terraform_type, create_before_destroy=False, **outputs):
    kind = resource_class(names_of(terraform_type).token)
    return LiveResource(terraform_type, kind, {"id": "an-id", **outputs}, create_before_destroy)


def declared(resource, *others, adopted=()):
    return declare([resource, *others], adopted)[0]


def inputs_of(terraform_type, **outputs):
    return declared(live(terraform_type, **outputs)).inputs


def field_at(fields, dotted):
    for key in dotted.split("."):
        field = fields and fields.get(key)
        fields = field and field.block
    return field


@pytest.mark.parametrize("terraform_type", conventions())
def test_the_written_table_names_real_inputs_and_leaves_out_only_computed_ones(terraform_type):
    row, fields = conventions()[terraform_type], live(terraform_type).kind.inputs
    columns = (row.assigned, row.defaults, row.kept, row.optional_blocks, row.only_when)
    named = [
        dotted
        for column in (*columns, row.default_patterns, row.superseded, row.foreign)
        for dotted in column
    ]
    for conditions, dotted in ((row.only_when[dotted], dotted) for dotted in row.only_when):
        named += [f"{dotted.rpartition('.')[0]}.{path}".lstrip(".") for path in conditions]
    named += [f"{at.rpartition('.')[0]}.{by}".lstrip(".") for at, by in row.superseded.items()]
    assert [dotted for dotted in [*named, *row.standalone] if not field_at(fields, dotted)] == []
    for keys in row.standalone.values():
        assert all(live(other).kind.inputs.get(key) for other, key in keys.items())
    assert set(row.assigned) - set(schema_of(terraform_type).computed) == set()


@pytest.mark.parametrize(
    ("terraform_type", "path"),
    [
        ("aws_db_instance", "password"),
        ("aws_iam_access_key", "secret"),
        ("aws_mq_broker", "users[*].password"),
        ("oci_database_db_system", "dbHome.database.adminPassword"),
    ],
)
def test_sensitive_paths_are_found_at_any_depth(terraform_type, path):
    assert parse_path(path) in sensitive_paths(terraform_type)


def test_defaults_zeros_and_outputs_are_left_out_and_the_name_and_required_inputs_lead():
    inputs = inputs_of(
        "aws_iam_role",
        arn="arn:aws:iam::1:role/app",
        assumeRolePolicy="{}",
        description="",
        forceDetachPolicies=False,
        maxSessionDuration=7200,
        name="app",
        namePrefix="",
        path="/",
        tags={"team": "a"},
        tagsAll={"team": "a"},
    )
    assert list(inputs) == ["name", "assumeRolePolicy", "maxSessionDuration", "tags"]


@pytest.mark.parametrize(
    ("terraform_type", "outputs"),
    [
        ("aws_sqs_queue", {"visibilityTimeoutSeconds": 0}),
        ("aws_vpc", {"enableDnsSupport": False}),
        ("aws_db_instance", {"backupRetentionPeriod": 0}),
        ("aws_sqs_queue", {"sqsManagedSseEnabled": False}),
        ("aws_security_group", {"description": "Managed by Terraform"}),
        ("aws_security_group", {"description": ""}),
        ("aws_instance", {"rootBlockDevice": {"deleteOnTermination": False}}),
        ("aws_wafv2_web_acl", {"defaultAction": {"allow": {}}}),
        ("aws_vpc_security_group_ingress_rule", {"fromPort": 0}),
    ],
)
def test_a_value_that_leaving_out_would_change_is_written(terraform_type, outputs):
    assert inputs_of(terraform_type, **outputs) == outputs


@pytest.mark.parametrize(
    ("terraform_type", "outputs"),
    [
        ("aws_instance", {"privateIp": "10.0.0.4", "cpuOptions": {"coreCount": 1}}),
        ("aws_instance", {"enclaveOptions": {"enabled": False}, "monitoring": False}),
        ("aws_instance", {"rootBlockDevice": {"volumeId": "vol-1", "iops": 100}}),
        ("aws_lb", {"desyncMitigationMode": "", "accessLogs": {"bucket": "", "enabled": False}}),
        ("aws_eip", {"networkInterface": "eni-of-a-gateway", "publicIpv4Pool": "amazon"}),
        ("aws_db_instance", {"parameterGroupName": "default.postgres16"}),
        ("aws_vpc", {"ipv6CidrBlock": "2600:1f18::/56"}),
        ("aws_s3_bucket", {"grants": [{"id": "owner", "type": "CanonicalUser"}]}),
        ("oci_core_nat_gateway", {"displayName": "natgateway20260101120000"}),
        ("oci_core_vcn", {"definedTags": {"Oracle-Tags.CreatedBy": "someone"}}),
    ],
)
def test_what_the_cloud_chose_is_left_out(terraform_type, outputs):
    assert inputs_of(terraform_type, **outputs) == {}


@pytest.mark.parametrize(
    ("terraform_type", "outputs", "chosen"),
    [
        ("aws_iam_role", {"name": "app-2026", "namePrefix": "app-"}, "namePrefix"),
        ("aws_lb", {"subnets": ["a"], "subnetMappings": [{"subnetId": "a"}]}, "subnets"),
        (
            "aws_lb",
            {"subnets": ["a"], "subnetMappings": [{"subnetId": "a", "allocationId": "eip"}]},
            "subnetMappings",
        ),
        (
            "aws_s3_bucket_acl",
            {"acl": "private", "accessControlPolicy": {"owner": {"id": "1"}}},
            "acl",
        ),
        ("aws_subnet", {"availabilityZone": "a", "availabilityZoneId": "az1"}, "availabilityZone"),
    ],
)
def test_one_of_two_conflicting_inputs_is_chosen(terraform_type, outputs, chosen):
    assert list(inputs_of(terraform_type, **outputs)) == [chosen]


def test_a_type_or_flag_that_is_newer_than_the_table_is_declared(monkeypatch):
    outputs = {"name": "app", "maxSessionDuration": 0, "forceDetachPolicies": False}
    newer = LiveResource("aws_newer_role", live("aws_iam_role").kind, outputs)
    assert declared(newer).inputs == outputs

    older = replace(schema_of("aws_instance"), off=())
    assert inputs_of("aws_instance", hibernation=False) == {}
    monkeypatch.setattr(pruning, "schema_of", lambda _: older)
    assert inputs_of("aws_instance", hibernation=False) == {"hibernation": False}


def test_an_older_state_gains_the_defaults_and_lists_that_it_lacks():
    gateway = declared(live("aws_nat_gateway", secondaryAllocationIds=None))
    assert gateway.provider_only == {"secondaryAllocationIds": [], "connectivityType": "public"}
    assert gateway.inputs == {}


@pytest.mark.parametrize("is_adopted", [False, True])
def test_an_inline_field_is_left_to_its_standalone_resource_alone(is_adopted):
    rules = [{"protocol": "tcp", "fromPort": 0, "toPort": 1, "self": False}]
    group = live("aws_security_group", id="sg-1", ingress=rules, egress=rules)
    rule = live("aws_security_group_rule", securityGroupId="sg-1", type="ingress")
    inputs = (declared(group, adopted=[rule]) if is_adopted else declared(group, rule)).inputs
    assert "ingress" not in inputs
    assert inputs["egress"] == [{"fromPort": 0, "protocol": "tcp", "toPort": 1}]


def test_a_deprecated_inline_field_stays_where_nothing_else_sets_it():
    role = live("aws_iam_role", id="app", managedPolicyArns=["arn:policy"])
    assert "managedPolicyArns" in declared(role, live("aws_iam_role_policy", role="app")).inputs
    attachment = live("aws_iam_role_policy_attachment", role="app")
    assert declared(role, attachment).inputs == {}


def test_a_namesake_in_another_region_owns_nothing():
    queue = live("aws_sqs_queue", id="jobs", policy="{}", region="eu-west-1")
    policy = live("aws_sqs_queue_policy", queueUrl="jobs", region="us-east-1")
    assert "policy" in declared(queue, policy).inputs


def test_a_host_keeps_its_own_disks_beside_an_attached_one_and_is_deleted_first():
    disks = [{"deviceName": name, "volumeSize": 8} for name in ("/dev/sdb", "/dev/sdf")]
    host = live("aws_instance", id="i-1", ebsBlockDevices=disks)
    found = declared(host, live("aws_volume_attachment", instanceId="i-1", deviceName="/dev/sdf"))
    assert found.inputs == {"ebsBlockDevices": disks[:1]}
    assert found.ignore_changes == ["ebsBlockDevices"]
    assert found.delete_before_replace
    assert not declared(host).delete_before_replace


def test_a_range_is_freed_first_unless_terraform_created_first():
    assert declared(live("aws_subnet", cidrBlock="10.0.0.0/24")).delete_before_replace
    assert not declared(live("aws_subnet", True, cidrBlock="10.0.0.0/24")).delete_before_replace


def test_data_is_protected_and_a_replica_is_not():
    for kind in ("aws_db_instance", "aws_s3_bucket", "aws_kms_key", "oci_objectstorage_bucket"):
        assert declared(live(kind)).protect
    assert not declared(live("aws_db_instance", replicateSourceDb="orders")).protect


def test_scaled_capacity_is_ignored_in_each_service_of_that_name():
    services = [live("aws_ecs_service", id=cluster, name="web", desiredCount=2) for cluster in "ab"]
    targets = [
        live(
            "aws_appautoscaling_target",
            resourceId=f"service/{cluster}/web",
            scalableDimension="ecs:service:DesiredCount",
        )
        for cluster in "ab"
    ]
    found = declare([*services, live("aws_ecs_service", name="jobs", desiredCount=1)], targets)
    assert [service.ignore_changes for service in found] == [["desiredCount"], ["desiredCount"], []]


def test_boot_data_replaces_its_host_with_no_update():
    host = declared(live("aws_instance", userData="#!/bin/sh", userDataReplaceOnChange=False))
    assert host.inputs["userDataReplaceOnChange"] is host.provider_only["userDataReplaceOnChange"]
    assert (host.replace_on_changes, host.updates) == (["userData"], {})


def test_a_group_that_follows_the_latest_version_is_tagged_and_never_rolled():
    template, refresh = {"id": "lt-1", "version": "$Latest"}, {"strategy": "Rolling"}
    group = declared(
        live("aws_autoscaling_group", launchTemplate=template, instanceRefresh=refresh)
    )
    assert "instanceRefresh" not in group.inputs
    assert list(group.updates) == ["tags"]
    assert group.inputs["tags"][0]["key"] == "moorings-rollout"


def test_a_security_list_of_a_cluster_is_frozen_and_any_other_keeps_its_rules():
    rules = [{"protocol": "6", "source": "10.0.0.0/8"}]
    edited, other = (
        live("oci_core_security_list", id=name, displayName=name, ingressSecurityRules=rules)
        for name in ("edited", "other")
    )
    subnet = live("oci_core_subnet", id="balancers", securityListIds=["edited"])
    cluster = live("oci_containerengine_cluster", options={"serviceLbSubnetIds": ["balancers"]})
    frozen, kept = declare([edited, other], [subnet, cluster])
    assert frozen.inputs == {"displayName": "edited"}
    assert frozen.ignore_changes == ["ingressSecurityRules", "egressSecurityRules", "displayName"]
    assert (kept.inputs["ingressSecurityRules"], kept.ignore_changes) == (rules, [])


def test_a_file_is_kept_as_it_was_stored_and_the_note_says_how_to_take_it_over():
    function = declared(live("aws_lambda_function", code="app.zip", sourceCodeHash="abc"))
    assert function.inputs == {}
    assert function.ignored_inputs == {"code": "app.zip", "sourceCodeHash": "abc"}
    assert function.ignore_changes == ["code", "sourceCodeHash"]
    assert "code=pulumi.FileArchive(PATH)" in function.notes[0]


def test_a_write_only_value_is_left_empty_beside_its_version():
    database = declared(live("aws_db_instance", passwordWo=None, passwordWoVersion=3))
    assert database.inputs == {"passwordWo": "", "passwordWoVersion": 3}
    assert "`password_wo` is write-only" in database.notes[0]


@pytest.mark.parametrize("terraform_type", UNSERVED)
def test_a_type_that_the_sandbox_lacks_is_declared_as_the_team_wrote_it(terraform_type):
    written, filled_in = UNSERVED[terraform_type]
    assert declared(live(terraform_type, **ASSIGNED | filled_in | written)).inputs == written


def test_the_generated_table_has_every_type_that_has_a_name():
    assert json.loads(SCHEMAS_FILE.read_text()).keys() == json.loads(NAMES_FILE.read_text()).keys()


def test_a_node_pool_is_left_to_the_autoscaler_that_names_it():
    pools = [
        live("oci_containerengine_node_pool", id=f"ocid1.{name}", nodeConfigDetails={"size": 2})
        for name in ("scaled", "fixed")
    ]
    settings = [{"key": "nodes", "value": "1:5:ocid1.scaled"}]
    found = declare(pools, [live("oci_containerengine_addon", configurations=settings)])
    assert [pool.ignore_changes for pool in found] == [["nodeConfigDetails.size"], []]


def test_a_tag_that_a_standalone_resource_sets_is_ignored_alone():
    subnet = live("aws_subnet", id="subnet-1", tags={"Name": "a", "kubernetes.io/role": "1"})
    tag = live("aws_ec2_tag", resourceId="subnet-1", key="kubernetes.io/role")
    ignored = declared(subnet, tag).ignore_changes
    assert ignored == ['tags["kubernetes.io/role"]', 'tagsAll["kubernetes.io/role"]']


def test_text_in_place_of_a_block_is_passed_on():
    assert inputs_of("aws_s3_bucket_website_configuration", routingRules="[]") == {
        "routingRules": "[]"
    }
