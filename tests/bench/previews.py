"""What the pack, the gate and the components add to a refreshed preview that changes nothing."""

import shutil
from contextlib import contextmanager

from bench import terraform_twin
from bench.figures import ratio, side_by_side
from moorings_cli.pack_folder import pack_folder
from support.project import Project

# The SDK refuses a pack with no policy at all.
EMPTY_PACK = """
from pulumi_policy import PolicyPack, ResourceValidationPolicy

PolicyPack("empty", [ResourceValidationPolicy("nothing", "Does nothing.", lambda *_: None)])
"""


@contextmanager
def deployed(folder, *systems):
    project = Project.of_systems(folder, *systems)
    try:
        project.up()
        assert project.planned() == {}
        yield project
    finally:
        project.sandbox.reset()


def pack_and_gate(folder):
    empty = shutil.copytree(pack_folder(), folder / "empty")
    (empty / "__main__.py").write_text(EMPTY_PACK)
    with deployed(folder / "all", "network", "gitlab", "runners", "oke") as project:
        seconds = side_by_side(
            empty=lambda: project.pulumi("preview", "--policy-pack", empty),
            pack=lambda: project.pulumi("preview", "--policy-pack", pack_folder()),
            check=lambda: project.moorings("check"),
        )
    yield ratio("Preview under the pack / an empty pack", seconds["pack"], seconds["empty"], 1.05)
    yield ratio("moorings check / that preview", seconds["check"], seconds["pack"], 1.15)


def against_tofu(folder):
    with deployed(folder / "gitlab", "network", "gitlab") as project:
        twin = terraform_twin.write(project, folder / "twin")
        seconds = side_by_side(
            pulumi=lambda: project.pulumi("preview"),
            # This exit code is 0 only for an empty plan.
            tofu=lambda: project.run("tofu", "plan", "-detailed-exitcode", cwd=twin),
        )
    what = "GitLab preview, adapter included / tofu plan"
    yield ratio(what, seconds["pulumi"], seconds["tofu"], 1)
