"""States that the real upstream modules wrote. They are not part of the repository."""

import json
import re
from collections import Counter
from hashlib import sha256

import pytest

from moorings.aws import GitLabSettings
from moorings.program.fleets import FleetSettings
from moorings.settings import parse
from support.plain import as_if_read, code_of
from support.project import ROOT
from support.terraform_states import as_shown, migration_of

pytestmark = pytest.mark.shared

EXPECTED = {
    "gitlab-aws6": {"adopt": 21, "leave": 7, "reference": 9},
    "runner-4.35": {"adopt": 2, "forget": 1, "leave": 24, "reference": 2},
    "runner-9.5": {"adopt": 5, "forget": 1, "leave": 53, "reference": 3},
    "oke-v4": {"adopt": 47, "forget": 5, "leave": 5},
    "oke-v5": {"adopt": 68, "forget": 6, "leave": 4},
}


def load(name):
    return json.loads((ROOT.parent / "shared/terraform-states" / f"{name}.tfstate").read_bytes())


def renamed(content):
    """With every module, resource and key under another name, and all of it nested once more."""

    def other(name):
        return f"x{sha256(name.encode()).hexdigest()[:8]}"

    def address(text):
        text = re.sub(r"module\.([\w-]+)", lambda match: f"module.{other(match[1])}", text)
        return ".".join(filter(None, ["module.outer", text]))

    for block in content["resources"]:
        block["module"] = address(block.get("module", "")).replace(
            "module.outer", 'module.outer["a.b"]'
        )
        block["name"] = other(block["name"])
        for instance in block["instances"]:
            if isinstance(instance.get("index_key"), str):
                instance["index_key"] = other(instance["index_key"])
            parts = (dependency.rpartition(".") for dependency in instance.get("dependencies", []))
            instance["dependencies"] = [f"{address(path)}.{other(name)}" for path, _, name in parts]
    return content


def outcome(content):
    migration = migration_of(content)
    decided = Counter(
        (decision.resource.type, decision.verdict, decision.import_id)
        for decision in migration.decisions
    )
    return decided, [system.config for system in migration.systems]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_plan_is_complete_whatever_things_are_called(name):
    migration = migration_of(load(name))
    assert Counter(decision.verdict for decision in migration.decisions) == EXPECTED[name]
    assert "CANARY" not in str(
        [decision.reason for decision in migration.decisions] + [migration.systems[0].config]
    )
    assert outcome(renamed(load(name))) == outcome(as_shown(load(name))) == outcome(load(name))


@pytest.mark.parametrize(
    ("name", "kind", "answers"),
    [
        ("gitlab-aws6", GitLabSettings, {"version": "14.7.4"}),
        (
            "runner-4.35",
            FleetSettings,
            {"version": "18.11.2", "gitlabUrl": "https://a.test", "ami": "a"},
        ),
        ("runner-9.5", FleetSettings, {"version": "18.11.2", "gitlabUrl": "https://a.test"}),
    ],
)
def test_the_settings_are_valid(name, kind, answers):
    [system] = migration_of(load(name)).systems
    assert parse(system.key, kind, system.config[system.key] | answers, name).adopted.pins


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("components", [True, False])
def test_all_of_it_moves_with_no_secret_in_clear(name, components):
    migration = migration_of(load(name), everything=True, components=components)
    assert all(decision.released for decision in migration.decisions)
    code = code_of(as_if_read(migration.plain))
    for file, text in code.items():
        assert "CANARY" not in text, file
        if file.endswith(".py"):
            compile(text, file, "exec")
