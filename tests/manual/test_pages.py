"""What the pages show is true: their links, their settings and their commands."""

import json
import re

import pytest
import typer
import yaml

from moorings_cli.app import app
from support import deployer, docs, ec2
from support.project import ROOT, SANDBOX_SETTINGS

PAGES = [str(page.relative_to(ROOT)) for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", (ROOT / page).read_text()):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_every_moorings_command_and_option_exists():
    shown = [
        words
        for page in PAGES
        for _, block in docs.blocks(page, "sh")
        for words in docs.commands(block, "moorings")
    ]
    assert len(shown) > 10
    for _, name, *rest in shown:
        command = typer.main.get_command(app).commands[name]
        if name == "sandbox":
            command, rest = command.commands[rest[0]], rest[: rest.index("--")]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in rest if word.startswith("-")} <= known


@pytest.mark.engine
def test_the_first_day_and_a_restore_with_the_settings_that_the_pages_show(program):
    """Uses the sandbox's ids in place of the reader's own."""
    ours = SANDBOX_SETTINGS["config"]
    config = {key: ours[key] for key in ours if key not in ("moorings:runners", "moorings:oke")}
    config["moorings:gitlab"] = ours["moorings:gitlab"] | {"gitlabRb": {}, "gitlabRbSecrets": {}}
    for _, shown in docs.blocks("docs/mail-and-sign-on.md", "yaml"):
        for key, values in yaml.safe_load(shown)["moorings:gitlab"].items():
            config["moorings:gitlab"][key] |= values
    project = program((ROOT / "__main__.py").read_text(), SANDBOX_SETTINGS | {"config": config})
    for name in config["moorings:gitlab"]["gitlabRbSecrets"].values():
        project.aws("ssm").put_parameter(Name=name, Value="hush", Type="SecureString")

    _init, _login, *steps = (block for _, block in docs.blocks("docs/deploying.md", "sh"))
    for block in steps:
        if "runners.token" in block:
            project.set({"runners": {**ours["moorings:runners"], "token": None}})
        docs.follow(project, block, input="glrt-0123456789abcdefghij")
    assert set(project.outputs()) == {"network", "gitlab", "runners"}
    state = json.dumps(project.stored())
    assert "['client_options']['secret'] = File.read(" in state
    assert "hush" not in state

    project.set({"gitlab.version": "18.11.11"})
    project.up()
    [snapshot] = ec2.snapshots_of(project, project.outputs()["gitlab"]["volumeId"])
    [restore] = docs.under("docs/upgrading.md", "Restoring", "sh")
    docs.follow(project, restore.replace("snap-0123456789abcdef0", snapshot["SnapshotId"]))
    restored = ec2.volume(project, project.outputs()["gitlab"]["volumeId"])
    assert restored["SnapshotId"] == snapshot["SnapshotId"]
    assert deployer.not_allowed(project, project.sandbox.calls()) == []


@pytest.mark.engine
def test_the_oke_page_shows_settings_that_pass(program):
    [shown] = docs.under("docs/oke.md", "OKE", "yaml")
    project = program((ROOT / "__main__.py").read_text(), {"config": yaml.safe_load(shown)})
    assert project.planned()["Instance oke-operator-host"] == "create"
