"""What `init` writes for each CI and kind of project is valid, and keeps to its own part."""

import re
import subprocess
import sys
from itertools import product

import pytest
import yaml

from moorings.exits import CouldNotRun
from moorings_cli.init.pipelines import pipeline_files
from support.linters import actionlint
from support.project import ROOT

CIS, PROJECTS = ("gitlab", "github"), ("moorings", "pulumi", "terraform")
STACKS = ["dev", "prod"]


def text_of(ci, project, stacks=STACKS):
    [text] = pipeline_files(ci, project, stacks).values()
    return text


def jobs_of(ci, project, stacks=STACKS):
    *_, document = yaml.safe_load_all(text_of(ci, project, stacks))
    return document.get("jobs", document)


def require_valid(schema, files):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, *files]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_gitlabs_schema_accepts_each_pipeline(tmp_path):
    for project in PROJECTS:
        for number, document in enumerate(text_of("gitlab", project).split("\n---\n")):
            (tmp_path / f"{project}-{number}.yml").write_text(document)
    require_valid("gitlab-ci", tmp_path.iterdir())


def test_githubs_schema_and_actionlint_accept_each_workflow(tmp_path):
    cases = [*product(PROJECTS, [STACKS]), ("moorings", ["dev"]), ("moorings", ["prod"])]
    for number, (project, stacks) in enumerate(cases):
        workflow = tmp_path / f"{number}.yml"
        workflow.write_text(text_of("github", project, stacks))
        checked = actionlint(workflow)
        assert checked.returncode == 0, checked.stdout + checked.stderr
    require_valid("github-workflows", tmp_path.iterdir())


@pytest.mark.parametrize(("ci", "project"), list(product(CIS, ["moorings", "pulumi"])))
def test_the_pipeline_pins_the_cli_that_the_tests_run_on(ci, project):
    built = (ROOT / "sandbox/current-pulumi/go.mod").read_text()
    [pinned] = re.findall(r'(?m)^ +PULUMI_VERSION: "(\S+)"$', text_of(ci, project))
    assert f"github.com/pulumi/pulumi/pkg/v3 v{pinned} " in built


@pytest.mark.parametrize(("ci", "project"), list(product(CIS, ["pulumi", "terraform"])))
def test_an_existing_project_gets_one_job_in_a_file_of_its_own(ci, project):
    [path] = pipeline_files(ci, project, STACKS)
    assert path.endswith("/moorings.yml")
    # On GitLab, any other key of an included file would merge into the team's pipeline.
    assert list(jobs_of(ci, project)) == ["moorings-check" if ci == "gitlab" else "check"]
    assert not re.search(r"pulumi up|\bapply\b|DEPLOY", text_of(ci, project))


@pytest.mark.parametrize("project", PROJECTS)
def test_only_the_check_decides_whether_a_github_job_passes(project):
    check = jobs_of("github", project)["check"]
    names = [step.get("name") for step in check["steps"]]
    later = check["steps"][names.index("Check") + 1 :]
    assert [step.get("continue-on-error") for step in later] == [True] * 3
    assert check["permissions"]["actions"] == "read"


def test_a_stack_name_stays_text():
    names = ["1.10", "no", "012", "org/dev"]
    assert jobs_of("gitlab", "pulumi", names)["moorings-check"]["parallel"]["matrix"] == [
        {"MOORINGS_STACK": names}
    ]
    assert jobs_of("github", "moorings", names)["deploy"]["strategy"]["matrix"]["stack"] == names


@pytest.mark.parametrize("stacks", [[], ["$CI_JOB_TOKEN"], ["${{ github.token }}"], ["a\nb"]])
def test_a_name_that_a_pipeline_would_expand_is_refused(stacks):
    with pytest.raises(CouldNotRun, match="stack"):
        pipeline_files("gitlab", "pulumi", stacks)
