import pulumi
import pulumi_aws as aws
import pytest

from moorings.arguments.outputs import wait
from moorings.component.lookups import look_up
from support.mocks import declared_by

# No answer is given until all that were asked for are in, so each wait is one round.
IN_ROUNDS = """
import asyncio
from moorings.component import lookups
from moorings.program import run

invoke, asked, rounds = lookups._invoke, [], []

async def in_rounds(*question):
    asked.append(answer := asyncio.ensure_future(invoke(*question)))
    while answer in asked and (waiting := [each for each in asked if not each.done()]):
        await asyncio.wait(waiting)
    if answer in asked:
        rounds.append(len(asked))
        asked.clear()
    return await answer

lookups._invoke = in_rounds
run()
open("rounds", "w").write(" ".join(map(str, rounds)))
"""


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


@pytest.mark.engine
@pytest.mark.parametrize(
    "systems", [("network", "gitlab"), ("network", "runners"), ("oke",)], ids="-".join
)
def test_a_preview_with_no_change_waits_for_at_most_three_rounds_of_lookups(copy_of, systems):
    project = copy_of(*systems)
    project.write_program(IN_ROUNDS)
    assert project.planned("--refresh=false") == {}
    rounds = (project.directory / "rounds").read_text().split()
    assert 1 <= len(rounds) <= 3, rounds
