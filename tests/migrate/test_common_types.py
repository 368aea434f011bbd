"""The types that public states use most, moved on the real engine."""

import re
import zipfile
from pathlib import Path

import pytest

from support.moving import STACK, WholeRoot

FIXTURE = Path(__file__).parent / "terraform/common-types"

# By the number of files that hold each, among 149 states and plans: those in the repositories of
# Checkov, OpenTofu, terraform-compliance and terraform-json, and five of our own.
MOST_USED = """
    s3_bucket security_group iam_role instance security_group_rule lambda_function vpc kms_key
    iam_role_policy_attachment cloudwatch_log_group subnet iam_role_policy iam_instance_profile
    autoscaling_group internet_gateway ecr_repository s3_bucket_public_access_block eks_cluster
    iam_policy elb route_table route_table_association route53_record ebs_volume route
    launch_configuration db_subnet_group s3_bucket_policy db_instance
    s3_bucket_lifecycle_configuration iam_user_policy network_interface volume_attachment iam_user
    elasticsearch_domain key_pair autoscaling_policy alb_listener alb alb_target_group ssm_parameter
    neptune_cluster elasticsearch_domain_policy db_option_group neptune_cluster_snapshot
    db_parameter_group s3_bucket_object flow_log ebs_snapshot iam_access_key
    neptune_cluster_instance kms_alias lb route53_zone s3_bucket_versioning
    s3_bucket_server_side_encryption_configuration dynamodb_table lb_listener sns_topic
    launch_template
"""


def test_the_fixture_has_the_sixty_most_used_types():
    text = "".join(file.read_text() for file in FIXTURE.rglob("*.tf"))
    wanted = set(MOST_USED.split())
    assert len(wanted) == 60
    assert wanted - set(re.findall(r'(?m)^resource "aws_(\w+)"', text)) == set()


@pytest.mark.engine
def test_they_all_move_with_no_change_but_the_listed_one(tmp_path, cleanup):
    root = WholeRoot(tmp_path / "infra", [FIXTURE])
    cleanup(root.project)
    with zipfile.ZipFile(root.folder / "functions/report.zip", "w") as archive:
        archive.writestr("report.py", "def handle(event, context): ...")
    root.apply()

    assert "moorings-rollout=none" in root.migrate("--set=oci:region=us-phoenix-1").stderr
    root.assert_passes_ruff()
    assert root.files_holding("CANARY") == []
    root.assert_terraform_plans_nothing()

    # The provider makes the second call whenever a group's tags change.
    calls = sorted(call.action for call in root.update())
    assert calls == ["CreateOrUpdateTags", "UpdateAutoScalingGroup"]

    # The group that names a numbered version now rolls, and the other is left alone.
    [script] = (root.project.directory / "migrated" / STACK).glob("files/*web*user_data*")
    script.write_text("#!/bin/sh\n")
    assert root.project.planned("--stack", STACK) == {
        "LaunchTemplate hosts-web": "update",
        "Group hosts-web": "update",
    }
