"""What `moorings init` writes, and what it leaves alone."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from moorings.exits import CouldNotRun
from moorings_cli.init import command, rendering
from moorings_cli.init.command import Ci, init
from moorings_cli.init.pinning import Pin
from support.project import ROOT

GATE = {"requirements-moorings.txt", "moorings-waivers.json"}
WORKFLOW = ".github/workflows/moorings.yml"


@pytest.fixture(autouse=True)
def installed_from_git(monkeypatch):
    pin = Pin(f"moorings[] @ git+https://git.test/moorings@{'a' * 40}")
    monkeypatch.setattr(command, "pin_of", lambda _: pin)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "infra").mkdir()
    return tmp_path / "infra"


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


def content(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes().decode()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_our_own_top_level_is_such_a_project():
    files = rendering.program_files("moorings")
    files["renovate.json"] = rendering.template("renovate.json.in")
    # The README invites edits to the sandbox's versions.
    version = re.compile(r"(?m)^    version: 18\..*")
    for name, text in files.items():
        assert version.sub("", (ROOT / name).read_text()) == version.sub("", text), name


def test_a_second_run_changes_nothing_even_after_a_checkout_with_crlf(folder, capsys):
    init(folder, Ci.GITLAB)
    fill(folder, {name: text.replace("\n", "\r\n") for name, text in content(folder).items()})
    fill(folder, {"moorings-waivers.json": '{"all": "advisory"}'})
    before = content(folder)
    init(folder, Ci.GITLAB)
    assert content(folder) == before
    assert capsys.readouterr().out.endswith("has every file already.\n")


def test_a_later_run_offers_new_tooling_and_brings_back_no_stack(folder):
    init(folder, Ci.GITLAB)
    (folder / "Pulumi.dev.yaml").unlink()
    (folder / "moorings.schema.json").unlink()
    before = content(folder)
    init(folder, Ci.GITLAB)
    added = content(folder).keys() - before.keys()
    assert added == {"moorings.schema.json", ".gitlab-ci.yml.moorings-new"}


def test_a_new_repositorys_own_files_are_kept(folder, capsys):
    theirs = {"README.md": "# Ours\n", ".gitignore": "*.log\n"}
    fill(folder, theirs)
    (folder / "renovate.json").symlink_to("elsewhere.json")
    init(folder, Ci.GITHUB)
    written = content(folder)
    assert written.items() >= theirs.items()
    assert "elsewhere.json" not in written
    assert written["README.md.moorings-new"].startswith("# infra\n")
    assert "follow " + str(folder / "README.md.moorings-new") in capsys.readouterr().out


@pytest.mark.parametrize(
    ("files", "given", "stacks"),
    [
        ({"Pulumi.yaml": "name: a", "Pulumi.eu.yaml": "", "Pulumi.sandbox.yaml": ""}, [], ["eu"]),
        ({"Pulumi.yml": "name: a\nstackConfigDir: c", "c/Pulumi.a.b.yml": ""}, [], ["a.b"]),
        ({"Pulumi.yaml": "\ufeffname: a\r\n", "__main__.py": "", "main.tf": ""}, ["us"], ["us"]),
        ({"main.tf": ""}, [], ["default"]),
        ({"main.tofu": ""}, ["blue", "green"], ["blue", "green"]),
    ],
)
def test_an_existing_project_gets_only_the_gate(folder, files, given, stacks):
    fill(folder, files)
    init(folder, Ci.GITHUB, stacks=given)
    written = content(folder)
    assert written.items() >= files.items()
    assert written.keys() - files.keys() == {*GATE, WORKFLOW}
    assert json.dumps(stacks) in written[WORKFLOW]
    assert ("--terraform" in written[WORKFLOW]) == files.keys().isdisjoint(
        ["Pulumi.yaml", "Pulumi.yml"]
    )


@pytest.mark.parametrize("name", ["no", "null", "Team_2.infra-x"])
def test_any_name_stays_text(name):
    files = {file: yaml.safe_load(text) for file, text in _yaml_files(name)}
    assert files.pop("Pulumi.yaml")["name"] == name
    assert all(f"{name}:gitlab" in stack["config"] for stack in files.values())


def _yaml_files(name):
    return (pair for pair in rendering.program_files(name).items() if pair[0].endswith(".yaml"))


@pytest.mark.parametrize(
    ("files", "options", "fix"),
    [
        ({}, {"name": "My infra"}, "Give --name"),
        ({}, {"name": "aws"}, "Give --name"),
        ({}, {"name": ""}, "Give --name"),
        ({}, {"stacks": ["eu"]}, "Leave out --stack"),
        ({"__main__.py": ""}, {}, "Name another folder"),
        ({"main.tf": ""}, {"name": "other"}, "Leave out --name"),
        ({"main.tf": ""}, {"stacks": ["$(id)"]}, "cannot name the stack"),
        ({"Pulumi.yaml": "name: a"}, {}, "Name each with --stack"),
        ({"Pulumi.yaml": "name: [a"}, {"stacks": ["eu"]}, "has no `name`, or is not YAML"),
        ({".github": "The last folder to be made."}, {}, "Move it away"),
        ({"README.md": "a", "README.md.moorings-new": "b"}, {}, "Move it away"),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(folder, files, options, fix):
    fill(folder, files)
    with pytest.raises(CouldNotRun, match=fix):
        init(folder, Ci.GITHUB, **options)
    assert content(folder) == files
    assert len(list(folder.iterdir())) == len(files)


def test_a_folder_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(CouldNotRun, match="File name too long"):
        init(tmp_path / ("a" * 300), Ci.GITHUB, "infra")


def test_an_interrupted_run_removes_its_folders_too(tmp_path, monkeypatch):
    real_open = Path.open

    def interrupted(file, *arguments, **options):
        if file.name == "moorings-waivers.json":
            raise KeyboardInterrupt
        return real_open(file, *arguments, **options)

    monkeypatch.setattr(Path, "open", interrupted)
    with pytest.raises(KeyboardInterrupt):
        init(tmp_path / "new/infra", Ci.GITHUB)
    assert list(tmp_path.iterdir()) == []


def test_it_says_when_ci_would_not_find_the_pipeline(folder, capsys):
    (folder.parent / ".git").mkdir()
    init(folder, Ci.GITLAB)
    assert "CI reads a pipeline only at a repository's top" in capsys.readouterr().out


def test_init_and_schema_need_no_clouds_sdk(folder):
    lacking = "import sys; sys.modules.update(pulumi_aws=None, pulumi_oci=None, moto=None)"
    moorings = [sys.executable, "-c", f"{lacking}; from moorings_cli.main import main; main()"]
    subprocess.run([*moorings, "init", ".", "--ci", "GitLab"], cwd=folder, check=True)
    printed = subprocess.check_output([*moorings, "schema"], cwd=folder, text=True)
    assert printed == (folder / "moorings.schema.json").read_text()
    assert "infra:gitlab" in json.loads(printed)["properties"]["config"]["properties"]
