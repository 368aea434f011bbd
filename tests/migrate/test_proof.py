"""What the first update after a migration may and may not do."""

import pytest

from moorings_cli.migrate import proof
from moorings_gate.pulumi_reader.digest import read_plan
from support.plans import life

TAGS = {"Team": "a", "Cost": "1"}


def problems(before, after, diff, listed=None):
    steps = life("update", "aws.sqs.Queue", "it", before, after, diff=diff)
    plan = read_plan({"steps": steps}, (3, 281))
    return list(proof.disruptions(plan, dict.fromkeys(plan.by_urn, listed or {})))


def test_an_update_fails_unless_it_was_listed():
    edit = {"delaySeconds": 1}, {"delaySeconds": 2}, ["delaySeconds"]
    assert problems(*edit) == [
        "it (Queue) would change its delaySeconds, which the plan did not list."
    ]
    assert problems(*edit, {"delaySeconds": "for a reason"}) == []


def test_clearing_or_setting_an_input_fails_and_a_providers_own_default_does_not():
    assert problems({"policy": "{}"}, {}, ["policy"])
    assert problems({}, {"policy": "{}"}, ["policy"])
    assert problems({"settings": "[secret]"}, {"settings": "[secret]"}, ["settings.password"])
    assert problems({}, {}, ["forceDestroy"]) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"tags": TAGS}, {"tags": {"Team": "a"}}),
        ({"tags": TAGS}, {"tags": TAGS | {"Cost": "2"}}),
        ({"tags": {}, "tagsAll": TAGS}, {"tags": {"Team": "a"}, "tagsAll": {"Team": "a"}}),
        ({"tags": [{"key": "Cost", "value": "1"}]}, {"tags": [{"key": "New", "value": "1"}]}),
    ],
)
def test_a_lost_tag_fails_although_tags_may_change(before, after):
    listed = dict.fromkeys(before, "gains one")
    assert problems(before, after, list(before), listed) == ["it (Queue) would lose the tag Cost."]


def test_a_tag_may_move_to_the_provider():
    after = {"tags": {"New": "1"}, "tagsAll": TAGS | {"New": "1"}}
    assert problems({"tags": TAGS, "tagsAll": TAGS}, after, ["tags"], {"tags": "gains one"}) == []


def test_a_new_resource_outside_what_was_adopted_fails():
    plan = read_plan({"steps": life("create", "aws.sqs.Queue", "it", {}, {})}, (3, 281))
    assert list(proof.disruptions(plan, {})) == [
        "it (Queue) would be created, and is no part of what was adopted."
    ]
