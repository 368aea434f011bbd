import pulumi
import pulumi_aws as aws

from moorings.arguments.outputs import wait
from moorings.component.lookups import look_up
from support.mocks import declared_by


def test_a_question_is_asked_once_for_each_provider_and_run():
    answers = []

    def program():
        provider = aws.Provider("other")
        parent = pulumi.ComponentResource("own:index:Parent", "parent", None)
        elsewhere = pulumi.ComponentResource(
            "own:index:Parent", "elsewhere", None, pulumi.ResourceOptions(providers=[provider])
        )
        for each in (None, parent, elsewhere):
            answers.append(wait(look_up("aws:index/getRegion", pulumi.InvokeOptions(parent=each))))

    declared_by(program)
    declared_by(program, getRegion={"region": "eu-west-1"})
    alone, under_a_parent, with_a_provider, next_run, *_ = answers
    assert alone is under_a_parent
    assert alone is not with_a_provider
    assert (alone["region"], next_run["region"]) == ("us-east-1", "eu-west-1")
