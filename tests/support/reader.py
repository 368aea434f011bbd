"""Holds the IAM policy of a merge request's role against what a test has done."""

import json
from fnmatch import fnmatchcase

from support.iam import allows
from support.project import ROOT

STATEMENTS = json.loads((ROOT / "ci/reader-policy.json").read_text())["Statement"]
SECRETS_KEY = "arn:aws:kms:us-east-1:123456789012:key/YOUR-KEY-ID"

_PARAMETER = "kms:EncryptionContext:PARAMETER_ARN"
_NEEDS_NO_RIGHT = "AssumeRoleWithWebIdentity"
_ACTIONS_OF_S3 = {
    "GetBucketAccelerateConfiguration": "GetAccelerateConfiguration",
    "GetBucketEncryption": "GetEncryptionConfiguration",
    "GetBucketLifecycleConfiguration": "GetLifecycleConfiguration",
    "GetBucketReplication": "GetReplicationConfiguration",
    "GetObjectLockConfiguration": "GetBucketObjectLockConfiguration",
    "GetPublicAccessBlock": "GetBucketPublicAccessBlock",
    "HeadBucket": "ListBucket",
    "HeadObject": "GetObject",
    "ListObjectsV2": "ListBucket",
}


def may(action, resource, parameter=None):
    """`parameter` is the one that SSM decrypts, if it makes the call."""

    def applies(operator, condition):
        matches = parameter is not None and fnmatchcase(parameter, condition[_PARAMETER])
        return {"StringLike": matches, "StringNotLike": not matches}[operator]

    applying = [
        statement
        for statement in STATEMENTS
        if all(applies(*condition) for condition in statement.get("Condition", {}).items())
    ]
    return allows(applying, action, resource)


def not_allowed(project, calls):
    """The log names no bucket or parameter, so a call needs the right on each in the state."""
    stored = project.stored()

    def arns_of(kind):
        return [
            resource["outputs"]["arn"] for resource in stored if resource["type"].endswith(kind)
        ]

    targets = {
        "kms:Decrypt": [SECRETS_KEY],
        "s3:GetObject": ["arn:aws:s3:::YOUR-STATE-BUCKET/state"],
        "ssm:GetParameter": arns_of(":Parameter"),
        "s3": arns_of(":Bucket") or ["arn:aws:s3:::YOUR-STATE-BUCKET"],
    }
    actions = {_action_of(call) for call in calls if call.action != _NEEDS_NO_RIGHT}
    assert actions
    return [
        (action, resource)
        for action in sorted(actions)
        for resource in targets.get(action) or targets.get(action.partition(":")[0], ["*"])
        if not may(action, resource)
    ]


def _action_of(call):
    service = {"monitoring": "cloudwatch"}.get(call.service, call.service)
    return f"{service}:{_ACTIONS_OF_S3.get(call.action, call.action)}"
