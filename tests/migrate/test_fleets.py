"""A state with several fleets: their names, their questions, and their place in the settings."""

import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from moorings.aws.runners.children import FLEET_NAME
from moorings.exits import CouldNotRun
from moorings.program.fleets import FleetSettings
from moorings.settings import parse
from moorings.settings.layers import of_fleet
from moorings_cli.migrate.questions import answers_to
from moorings_cli.migrate.stack_settings import SettingsFile
from moorings_cli.shared.engine import Engine
from support.terraform_states import block, document, migration_of, runner_module

ANSWERS = {"runners.gitlabUrl": "https://git.test", "runners.version": "18.11.2"}


def fleet_in(module, prefix, vpc="vpc-1"):
    workers = {
        "protect_from_scale_in": True,
        "max_size": 3,
        "launch_template": [{"id": "x", "version": "1"}],
    }
    blocks = runner_module(module, prefix)
    blocks[0]["instances"][0]["attributes"]["launch_template"][0]["version"] = "1"
    blocks[1]["instances"][0]["attributes"]["image_id"] = "ami-1"
    return [
        *blocks,
        block("aws_autoscaling_group", f"{prefix}workers", workers, module),
        block("aws_security_group", f"{prefix}hosts", {"vpc_id": vpc}, module),
    ]


def systems_of(blocks, modules=(), fleet=None):
    return migration_of(document(blocks), *modules, fleet=fleet).systems


def fleets_in(*modules):
    return [
        resource for at, module in enumerate(modules) for resource in fleet_in(module, f"n{at}_")
    ]


@pytest.mark.parametrize(
    ("modules", "names"),
    [
        (["module.ci"], [None]),
        (["module.small", "module.large"], ["small", "large"]),
        (['module.ci["small"]', 'module.ci["a.b c"]'], ["small", "a-b-c"]),
        (["module.ci[0]", "module.ci[1]"], ["ci-0", "ci-1"]),
        (["module.web.module.ci", "module.data.module.ci"], ["web-ci", "data-ci"]),
    ],
)
def test_fleets_are_named_after_their_modules(modules, names):
    assert [system.fleet for system in systems_of(fleets_in(*modules))] == names
    assert [system.fleet for system in systems_of(fleets_in(*modules), modules[-1:])] == names[-1:]


@settings(max_examples=40)
@given(st.sets(st.text("aA-_. é") | st.text("ab", min_size=39), min_size=2, max_size=3))
def test_any_keys_give_valid_and_distinct_names(keys):
    modules = [f'module.ci["{key}"]' for key in keys]
    names = {system.fleet for system in systems_of(fleets_in(*modules))}
    assert len(names) == len(keys)
    assert all(re.fullmatch(FLEET_NAME, name) for name in names)


@pytest.mark.parametrize(
    ("blocks", "fleet", "message"),
    [
        (fleet_in("module.a", "a") + fleet_in("module.b", "b", "vpc-2"), None, "different VPCs"),
        (fleet_in("module.a", "a") + fleet_in("module.a", "b"), None, "share a module"),
        (fleets_in("module.a", "module.b"), "one", "--fleet names one fleet"),
        (fleets_in("module.a"), "a.b", "--fleet takes up to 38"),
    ],
)
def test_fleets_that_one_stack_cannot_take_are_explained(blocks, fleet, message):
    with pytest.raises(CouldNotRun, match=message):
        systems_of(blocks, fleet=fleet)


def test_one_answer_serves_every_fleet_but_never_for_a_token():
    questions = {f"runners.fleets.{name}.version": "?" for name in "ab"}
    given = {"runners.version": "1", "runners.fleets.b.version": "2"}
    assert list(answers_to(questions, given).values()) == ["1", "2"]
    with pytest.raises(CouldNotRun, match=r"Nothing asks for runners\.tokenParameter"):
        answers_to({"runners.fleets.a.tokenParameter": "?"}, {"runners.tokenParameter": "/a"})
    with pytest.raises(CouldNotRun, match="shell's history"):
        answers_to({"runners.fleets.a.token": "?"}, {"runners.fleets.a.token": "glrt-"})


@pytest.fixture
def stack(tmp_path):
    """It already has a fleet, whose settings the next one inherits."""
    (tmp_path / "Pulumi.yaml").write_text("name: moorings")
    runners = {"tokenParameter": "/first", "docker": {"privileged": True, "image": "debian:13"}}
    (tmp_path / "Pulumi.dev.yaml").write_text(
        yaml.safe_dump({"config": {"moorings:runners": runners}})
    )
    return SettingsFile(Engine(tmp_path, "dev"))


@pytest.mark.parametrize(
    ("project", "text", "expected"),
    [
        ("Pulumi.yml", "name: moorings", "Pulumi.dev.yml"),
        ("Pulumi.yaml", "\ufeffname: moorings\r\nstackConfigDir: envs\r\n", "envs/Pulumi.dev.yaml"),
    ],
)
def test_the_settings_go_where_pulumi_reads_them(tmp_path, project, text, expected):
    (tmp_path / project).write_text(text)
    (tmp_path / "below").mkdir()
    stack = SettingsFile(Engine(tmp_path / "below", "dev"))
    systems = stack.still_to_write(systems_of(fleets_in("module.ci"), fleet="web"))
    given = ANSWERS | {"runners.fleets.web.tokenParameter": "/web"}
    stack.write(systems, stack.ask(systems, given))
    assert "moorings:runners" in yaml.safe_load((tmp_path / expected).read_text())["config"]


def test_a_fleet_from_another_state_joins_the_stack_once_and_under_one_name(stack):
    blocks = fleets_in("module.ci")
    with pytest.raises(CouldNotRun, match="--fleet NAME"):
        stack.still_to_write(systems_of(blocks))

    systems = stack.still_to_write(systems_of(blocks, fleet="web"))
    stack.write(
        systems, stack.ask(systems, ANSWERS | {"runners.fleets.web.tokenParameter": "/web"})
    )
    runners = yaml.safe_load(stack.file.read_text())["config"]["moorings:runners"]
    web = parse("web", FleetSettings, of_fleet(runners, "web"), "test")
    assert (runners["tokenParameter"], web.token_parameter) == ("/first", "/web")
    assert (web.docker.image, web.docker.privileged) == ("debian:13", False)
    assert list(web.cutover_problems()) == []

    assert stack.still_to_write(systems_of(blocks, fleet="web")) == []
    with pytest.raises(CouldNotRun, match="give this one --fleet web"):
        stack.still_to_write(systems_of(blocks, fleet="other"))


def test_a_tag_that_only_the_workers_have_is_kept():
    blocks = fleet_in("module.ci", "")
    for group, key in ((blocks[0], "team"), (blocks[-2], "cost")):
        group["instances"][0]["attributes"]["tag"] = [{"key": key, "value": "a"}]
    [system] = systems_of(blocks)
    assert system.config["runners"]["tags"] == {"team": "a", "cost": "a"}
