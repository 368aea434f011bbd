"""Ordinary programs, most of them after public reports. They are not part of the repository."""

import pytest

from support.project import ROOT

pytestmark = [pytest.mark.shared, pytest.mark.engine, pytest.mark.current]

CASES = ROOT.parent / "shared/gate-cases"

# One update for them all spares a start of the engine for each. Only logical names would clash.
ALL_IN_ONE = f"""
import runpy
from pathlib import Path

import pulumi

declare = pulumi.CustomResource.__init__


def declare_under_the_cases_name(self, kind, name, *args, **named):
    declare(self, kind, f"{{program.parent.name}}-{{name}}", *args, **named)


pulumi.CustomResource.__init__ = declare_under_the_cases_name
for program in sorted(Path({str(CASES)!r}).glob("*/__main__.py")):
    runpy.run_path(str(program))
"""


@pytest.mark.parametrize("fixed", [False, True], ids=["faulty", "fixed"])
def test_every_program_deploys(program, fixed):
    cases = [each.parent.name for each in CASES.glob("*/__main__.py")]
    assert cases, f"{CASES} is missing"
    project = program(ALL_IN_ONE)
    project.set({"fixed": fixed})
    for outside in CASES.glob("*/outside.py"):
        project.run("python", outside, 1)
    project.up()

    made = [each["urn"].rpartition("::")[2] for each in project.stored() if each.get("id")]
    assert [case for case in cases if not any(name.startswith(case) for name in made)] == []
    # On AWS too, the provider takes a template's user data for drift on the host.
    unsettled = {"Instance host-from-latest-template-nat": "update"}
    if not fixed:  # Two owners of one group's rules never agree.
        unsettled["SecurityGroup inline-and-standalone-sg-rules-app"] = "update"
    assert project.planned() == unsettled
