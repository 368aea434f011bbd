"""The schema accepts what the program and the manual do, and marks mistakes."""

import textwrap

import pytest
import regress
import yaml
from jsonschema import Draft7Validator

from moorings.arguments import wording
from moorings.arguments.base import declarations
from moorings.aws import GitLabSettings
from moorings.program.schema import stack_schema
from moorings_cli.init.rendering import program_files
from support import docs, terraform_states
from support.project import ROOT

PROJECT = "my.infra-2"
SCHEMA = stack_schema(PROJECT)
SECRET = {"secure": "v1:abc"}


def errors(document):
    return [error.json_path for error in Draft7Validator(SCHEMA).iter_errors(document)]


def stack_with(settings):
    keys = {key: key if ":" in key else f"{PROJECT}:{key}" for key in settings}
    return {"config": {keys[key]: value for key, value in settings.items()}}


def manuals_settings():
    for page in sorted(ROOT.glob("docs/*.md")):
        for heading, block in docs.blocks(page, "yaml"):
            shown = yaml.safe_load(textwrap.dedent(block))
            if "pools" in shown:
                shown = {"moorings:oke": {"cluster": shown}}
            config = shown.get("config", shown)
            if any(key.startswith("moorings:") for key in config):
                yield f"{page.name}, {heading}", {"config": config}


def test_it_is_a_schema_with_patterns_that_javascript_reads():
    Draft7Validator.check_schema(SCHEMA)
    for pattern in SCHEMA["properties"]["config"]["patternProperties"]:
        regress.Regex(pattern, flags="u")


def test_it_accepts_all_settings_in_the_manual():
    shown = list(manuals_settings())
    assert len(shown) >= 10
    assert [(place, errors(stack)) for place, stack in shown if errors(stack)] == []


@pytest.mark.parametrize("stack", ["dev", "prod", "sandbox"])
def test_it_accepts_each_template_also_with_its_examples_uncommented(stack):
    text = program_files(PROJECT)[f"Pulumi.{stack}.yaml"]
    assert errors(yaml.safe_load(text)) == []
    for start in (PROJECT, "oci:", "  "):
        text = text.replace(f"\n  # {start}", f"\n  {start}")
    uncommented = yaml.safe_load(text)
    assert {f"{PROJECT}:oke", f"{PROJECT}:runners"} < set(uncommented["config"])
    assert errors(uncommented) == []


def test_it_accepts_what_a_migration_writes():
    state = terraform_states.document(terraform_states.gitlab_server())
    [system] = terraform_states.migration_of(state).systems
    assert "adopted" in system.config["gitlab"]
    system.config["gitlab"].update(version="18.11.7", edition="ce")
    assert errors(stack_with(system.config)) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"runners": {"token": SECRET, "fleets": {"a": {"token": SECRET}}}},
        {"runners": {"fleets": {"a": {"maxWorkers": None, "docker": {"privileged": None}}}}},
        {"runners": {"environment": {"A": 1, "B": True}}},
        {"tags": {"costCenter": 42}, "removed": "runners"},
        {"oke": {"bastion": None}},
        {"aws:defaultTags": {"tags": {"a": "b"}}, "gitlab:token": SECRET, "other:gitlab": 1},
        {"databases": {"a": 1}, "gitlabToken": SECRET, "runner": "large", "tag": SECRET},
    ],
)
def test_it_accepts(settings):
    pulumis = {"encryptionsalt": "v1", "secretsprovider": "awskms://a", "environment": ["a/b"]}
    assert errors(stack_with(settings) | pulumis) == []


@pytest.mark.parametrize(
    "settings",
    [
        {"gitlab": {"verison": "18.11.7"}},
        {"moorings:gitlab": {"verison": "18.11.7"}},
        {"gitlab": {"backups": {"everyHour": 1}}},
        {"gitlab": {"edition": "free"}},
        {"gitlab": {"rootVolumeSize": 1}},
        {"gitlab": {"domain": SECRET}},
        {"gitlab": {"allowedCidrs": "10.0.0.0/8"}},
        {"runners": {"token": "glrt-in-clear"}},
        {"runners": {"maxWorkers": None}},
        {"runners": {"fleets": {"a": {"maxWorker": 1}}}},
        {"runners": {"idlePolicies": [{"idelCount": 1}]}},
        {"oke": {"cluster": {"pools": {"a": {"sise": 1}}}}},
        {"oke": {"operator": {"imageID": "a"}}},
        {"network": {"vpcId": "vpc-1", "zones": ["a"]}},
        {"gitlba": {}},
        {"Gitlab": {}},
        {"runner": {}},
        {"networks": {}},
        {"gitlab.version": "18.11.7"},
        {"moorings:ldap": {}},
    ],
    ids=str,
)
def test_it_rejects(settings):
    assert errors(stack_with(settings))


def test_it_rejects_a_section_outside_config_and_checks_one_with_no_namespace():
    assert errors({f"{PROJECT}:gitlab": {}})
    assert errors({"config": {"gitlab": {"verison": "1"}}})


def test_each_setting_says_what_it_means_and_what_a_change_does():
    described = SCHEMA["definitions"]["gitlab"]["properties"]
    for declared in declarations(GitLabSettings):
        assert declared.setting.doc in described[declared.key]["description"]
        assert wording.effects(declared) in described[declared.key]["description"]
    assert "Lowering it is refused" in described["volumeSize"]["description"]
