"""A provider's major upgrade, in the shapes that pulumi-aws 6.83 to 7.51 gives on the engine."""

import pytest

from support.plans import life, step, verdict

AWS = "urn:pulumi:test::p::pulumi:providers:aws::{}::1".format
SCRIPT = {"userData": "#!/bin/sh"}
HASHED = {"userData": "b2b62c101a156f5f12dd7197cf7ae9424164b115"}


@pytest.fixture(params=["default", "explicit"])
def findings(request):
    """The findings on one resource of version 6, which gains a `region` in version 7."""
    names, provider = ("default_6_83_0", "default_7_51_1"), []
    if request.param == "explicit":
        versions = ({"inputs": {"version": version}} for version in ("6.83.0", "7.51.1"))
        names, provider = ("own", "own"), [step("update", "pulumi:providers:aws", "own", *versions)]

    def judged(op, kind, before, after, diff=(), **more):
        sides = {side: {"provider": AWS(names[at])} for at, side in enumerate(("old", "new"))}
        after = after | {"region": "us-east-1"}
        steps = life(
            op, kind, "it", before, after, diff=diff, recomputed=["region"], **sides, **more
        )
        found = verdict(*provider, *steps).findings
        return [(finding.rule, finding.message) for finding in found]

    return judged


def bucket(findings, is_versioned=True, days=9):
    before = {
        "versionings": [{"enabled": True}],
        "lifecycleRules": [{"expirations": [{"days": 9}]}],
    }
    after = {
        "versioning": {"enabled": is_versioned},
        "lifecycleRules": [{"expiration": {"days": days}}],
    }
    diff = ["versioning.enabled"] * (not is_versioned) + ["lifecycleRules"] * (days != 9)
    return findings("update", "aws.s3.Bucket", before, after, diff)


def test_blocks_that_only_change_their_shape_are_no_edit(findings):
    assert bucket(findings) == []


def test_a_loss_is_seen_through_the_new_shape(findings):
    [(rule, message)] = bucket(findings, is_versioned=False)
    assert (rule, "from true to false" in message) == ("update-keeps-data", True)
    assert [rule for rule, _ in bucket(findings, days=1)] == ["update-keeps-data"]


def test_a_host_that_the_upgrade_replaces_is_stopped_and_not_called_drift(findings):
    [(_, message)] = findings(
        "replace", "aws.ec2.Instance", SCRIPT, SCRIPT, ["userData"], outputs=HASHED
    )
    assert "new major version reads its userData differently" in message
    assert "`pulumi refresh --run-program`" in message


def test_a_value_that_is_only_stored_another_way_is_no_drift(findings):
    role = {"description": "a"}
    stored = {"description": "A."}
    assert findings("update", "aws.iam.Role", role, role, ["description"], outputs=stored) == []


@pytest.mark.parametrize("since", ["live", "outputs"])
def test_real_drift_still_counts(findings, since):
    count = {"desiredCount": 2}
    scaled = {since: {"desiredCount": 6}}
    found = findings("update", "aws.ecs.Service", count, count, ["desiredCount"], **scaled)
    assert [rule for rule, _ in found] == ["other-owners-work-survives"]
