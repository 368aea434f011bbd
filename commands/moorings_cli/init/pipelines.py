"""Renders a project's pipeline from `templates/ci/`.

In a template, `%{name}` is a value, and a line `%{parts/check.yml}` is that file, indented alike.
"""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from moorings.exits import CouldNotRun

_TEMPLATES = Path(__file__).parent / "templates" / "ci"
_PART = re.compile(r"^( *)%\{(\S+\.\w+)\}\n", re.MULTILINE)
_ANCHOR = re.compile(r"- &[\w-]+\s+")
_STACK_NAME = re.compile(r"\w[\w./-]*", re.ASCII)
_PRODUCTION = "prod"
"""A stack whose name starts with this is deployed last, and only on request."""


def pipeline_files(
    ci: Literal["gitlab", "github"],
    project: Literal["moorings", "pulumi", "terraform"],
    stacks: Sequence[str],
) -> dict[str, str]:
    """The text of each file, by its path in the repository. An existing project gets the gate."""
    _require_plain_names(stacks)
    is_new = project == "moorings"
    values = {
        "stacks": json.dumps(list(stacks)),
        "production": _PRODUCTION,
        "venv": ".venv" if is_new else ".venv-moorings",
        "requirements": "requirements.txt" if is_new else "requirements-moorings.txt",
        "plan": " --terraform moorings.tfplan" if project == "terraform" else "",
    }
    text = _rendered(ci, f"{project}.yml", values)
    if ci == "gitlab":
        return {".gitlab-ci.yml" if is_new else ".gitlab/moorings.yml": text}
    if is_new:
        for job in _github_deployments(stacks):
            text += "\n" + _rendered(ci, "deploy.yml", values | job)
    else:
        text = _ANCHOR.sub("- ", text)  # A single job reuses no step.
    return {".github/workflows/moorings.yml": text}


def _require_plain_names(stacks: Sequence[str]) -> None:
    """GitLab would expand a `$` in a name, and GitHub a `${{`."""
    if not stacks:
        raise CouldNotRun("The pipeline has no stack to check. Create one first.")
    for stack in stacks:
        if not _STACK_NAME.fullmatch(stack):
            raise CouldNotRun(
                f"A pipeline cannot name the stack {stack!r}. Rename it, with only letters, "
                "digits, hyphens, underscores and periods."
            )


def _github_deployments(stacks: Sequence[str]) -> list[dict[str, str]]:
    """Production has a job of its own, since a job's `if` cannot see its matrix."""
    last = [stack for stack in stacks if stack.startswith(_PRODUCTION)]
    first = [stack for stack in stacks if stack not in last]
    on_merge = {"job": "deploy", "events": '["push", "workflow_dispatch"]', "needs": ""}
    on_request = {
        "job": "deploy-production",
        "events": '["workflow_dispatch"]',
        "needs": "\n    needs: deploy" if first else "",
    }
    jobs = ((on_merge, first), (on_request, last))
    return [job | {"stacks": json.dumps(names)} for job, names in jobs if names]


def _rendered(ci: str, name: str, values: Mapping[str, str]) -> str:
    template = (_TEMPLATES / ci / name).read_text(encoding="utf-8")
    whole = _PART.sub(
        lambda part: textwrap.indent(_rendered(ci, part[2], values), part[1]), template
    )
    return re.sub(r"%\{(\w+)\}", lambda placeholder: values[placeholder[1]], whole)
