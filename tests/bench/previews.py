"""Whole commands on the deployed sandbox stack, with no change, at a real cloud's pace."""

from contextlib import contextmanager

from bench import terraform_twin
from bench.figures import ratio, side_by_side
from support.project import ROOT, Project

DELAY_MS = 100
CHECKOV = ROOT / "build/checkov/bin/checkov"
CHECKOV_OPTIONS = (
    "--framework=terraform_plan",
    "--skip-download",
    "--soft-fail",
    "--compact",
    "--quiet",
)


@contextmanager
def deployed(folder, systems=("network", "gitlab", "runners", "oke")):
    project = Project.of_systems(folder, *systems)
    try:
        project.up()
        assert project.planned() == {}
        project.moorings("sandbox", "delay", DELAY_MS)
        yield project
    finally:
        project.sandbox.reset()


def against_tofu(folder):
    with deployed(folder / "all") as project:
        twin = terraform_twin.write(project, folder / "twin")

        def plan():
            # This exit code is 0 only for an empty plan.
            project.run("tofu", "plan", "-detailed-exitcode", "-out=plan", cwd=twin)

        def scan():
            shown = project.run("tofu", "show", "-json", "plan", cwd=twin).stdout
            (twin / "plan.json").write_text(shown)
            said = project.run(CHECKOV, "--file=plan.json", *CHECKOV_OPTIONS, cwd=twin).stdout
            assert "Passed checks" in said

        plan()
        seconds = side_by_side(
            preview=lambda: project.pulumi("preview"),
            check=lambda: project.moorings("check"),
            plan=plan,
            scan=scan,
        )
    theirs = list(map(sum, zip(seconds["plan"], seconds["scan"], strict=True)))
    yield ratio("moorings check / tofu plan, show and Checkov", seconds["check"], theirs, 0.5)
    yield ratio("Refreshed preview / tofu plan", seconds["preview"], seconds["plan"], 1)
    yield ratio("moorings check / that preview", seconds["check"], seconds["preview"], 1)
