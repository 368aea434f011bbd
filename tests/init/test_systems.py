"""`run()` hands back what it built, for a team's own resources."""

import gc
import json

import pulumi
import pytest

from moorings.program import Systems, run
from support.mocks import declared_by
from support.project import SANDBOX_SETTINGS

OURS = SANDBOX_SETTINGS["config"]


@pytest.fixture
def built(tmp_path, monkeypatch):
    """`run` tunes the process for one program, which must not outlast the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("moorings.program.tune_runtime", lambda: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)

    def built(config):
        results = []

        def program():
            texts = {
                key: value if isinstance(value, str) else json.dumps(value)
                for key, value in config.items()
            }
            pulumi.runtime.set_all_config(texts)
            results.append(run())

        declared_by(program, preview=True, getParameter={"version": 1})
        return results[0]

    return built


def test_a_stack_with_no_section_builds_nothing(built):
    assert built({"moorings:tags": {"team": "platform"}, "moorings:bucket": "own"}) == Systems()


def test_each_fleet_is_returned_under_its_name(built):
    fleets = {"large": {"tokenParameter": "/large"}}
    runners = {"ami": "ami-1", "version": "18.11.2", "gitlabUrl": "https://git.test"}
    keys = ("aws:allowedAccountIds", "aws:region", "moorings:network")
    systems = built(
        {key: OURS[key] for key in keys}
        | {"moorings:runners": runners | {"tokenParameter": "/first", "fleets": fleets}}
    )
    assert (systems.network._name, systems.runners._name) == ("network", "runners")
    assert {name: fleet._name for name, fleet in systems.fleets.items()} == {
        "large": "runners-large"
    }
    assert (systems.gitlab, systems.oke_cluster) == (None, None)
