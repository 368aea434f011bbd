import json
import subprocess
import sys
import textwrap

import pulumi
import pytest
import yaml

from moorings.aws import GitLabSettings, NetworkArgs, RunnerSettings
from moorings.settings import StackSettings, parse
from moorings.settings_keys import config_key
from support.mocks import declared_by
from support.project import ROOT
from support.refusals import refused

KINDS = {"network": NetworkArgs, "gitlab": GitLabSettings}


@pytest.mark.parametrize("stack", ["sandbox", "dev", "prod"])
def test_each_stack_is_valid_and_pins_its_account(stack):
    config = yaml.safe_load((ROOT / f"Pulumi.{stack}.yaml").read_text())["config"]
    assert len(config["aws:allowedAccountIds"]) == 1
    for key, kind in KINDS.items():
        assert isinstance(parse(key, kind, config[f"moorings:{key}"], stack), kind)


@pytest.mark.parametrize(
    ("settings", "code", "named"),
    [
        ({"zones": [], "CIDR": "x"}, "unknown-setting", "network.cidr"),
        ({"zones": [], "single_nat_gateway": True}, "unknown-setting", "network.singleNatGateway"),
        ({}, "missing-setting", "network.zones"),
        ({"zones": "us-east-1a"}, "invalid-setting", "network.zones"),
        ({"zones": [], "singleNatGateway": "hunter2"}, "invalid-setting", "singleNatGateway"),
    ],
)
def test_a_mistake_is_named_and_no_value_is_quoted(settings, code, named):
    with refused(code) as refusal:
        parse("network", NetworkArgs, settings, "Pulumi.dev.yaml")
    assert named in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_mistake_inside_a_list_names_the_nearest_key_there():
    settings = {"version": "1", "ami": "a", "gitlabUrl": "u", "idlePolicies": [{"idelCount": 1}]}
    with refused("unknown-setting") as refusal:
        parse("runners", RunnerSettings, settings, "Pulumi.dev.yaml")
    assert "runners.idlePolicies[0].idleCount" in str(refusal.value)


@pytest.mark.parametrize(
    ("key", "kind", "fix"),
    [
        ("gitlab", GitLabSettings, "The settings are listed in docs/gitlab.md."),
        ("network", NetworkArgs, "The settings there are tags, zones, cidr, singleNatGateway."),
    ],
)
def test_a_key_that_is_near_no_other_gets_no_guess(key, kind, fix):
    with refused("unknown-setting") as refusal:
        parse(key, kind, {"ldap": {}}, "Pulumi.dev.yaml")
    assert f"{key}.ldap is not a setting. {fix}" in str(refusal.value)


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads one setting of a stack in the project `team`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pulumi, "get_project", lambda: "team")
    (tmp_path / "Pulumi.yaml").write_text("name: team")

    def read(config, key="network", kind=NetworkArgs, written=None, secret=()):
        text = written or yaml.safe_dump(config)
        (tmp_path / "Pulumi.test.yaml").write_text(f"config:\n{textwrap.indent(text, '  ')}")
        results = []

        def program():
            texts = {name: json.dumps(value) for name, value in config.items()}
            pulumi.runtime.set_all_config(texts, list(secret))
            results.append(StackSettings(["network", "runners"]).read(key, kind))

        declared_by(program)
        return results[0]

    return read


ZONES = {"zones": ["us-east-1a", "us-east-1b"]}
FLEET = {"version": "18.11.2", "ami": "ami-1", "gitlabUrl": "https://git.test", "token": "glrt-1"}


@pytest.mark.parametrize("namespace", ["moorings", "team"])
def test_either_namespace_is_read_in_any_project(read, namespace):
    assert read({f"{namespace}:network": ZONES}).zones == ZONES["zones"]


@pytest.mark.parametrize(
    ("keys", "code", "named"),
    [
        (["moorings:network", "team:network"], "duplicate-setting", "team:network"),
        (["moorings:netwrk"], "unknown-setting", "network"),
        (["Mooring:network"], "unknown-setting", "moorings:network"),
        (["teams:network"], "unknown-setting", "team:network"),
        (["team:netwrk"], "unknown-setting", "The nearest one is network."),
        (["team:Runner"], "unknown-setting", "The nearest one is runners."),
        (["team:network.cidr"], "unknown-setting", "set it again with --path"),
        (["moorings:databases"], "unknown-setting", "databases is not a setting"),
    ],
)
def test_a_key_that_would_be_ignored_is_refused(read, keys, code, named):
    with refused(code) as refusal:
        read(dict.fromkeys(keys, ZONES))
    assert named in str(refusal.value)


def test_a_teams_own_keys_are_left_alone(read):
    own = {"team:databases": {"a": 1}, "team:networkPeers": ["a"], "team:runner": "large"}
    assert read({"team:network": ZONES, **own}).zones == ZONES["zones"]


def test_secrets_are_checked_in_the_namespace_that_holds_them(read):
    config = {"moorings:runners": FLEET}
    with refused("secret-in-clear") as refusal:
        read(config, "runners", RunnerSettings)
    assert "--secret moorings:runners.token`" in str(refusal.value)
    written = yaml.safe_dump({"moorings:runners": FLEET | {"token": {"secure": "v1"}}})
    assert read(config, "runners", RunnerSettings, written, config).token == "glrt-1"


@pytest.mark.parametrize("key", ["moorings:gitlab", "team:gitlab", "gitlab"])
def test_a_command_finds_the_key_as_it_is_written(key):
    assert config_key({key, "other:gitlab"}, "team", "gitlab") == key
    assert config_key({key}, "team", "runners") == "team:runners"


def test_finding_a_key_loads_no_sdk():
    code = "import sys, moorings.settings_keys; sys.exit('pulumi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
