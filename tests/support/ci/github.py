"""Runs a GitHub workflow's scripts as its runner does, with a stand-in for each action."""

import json
import re
import shutil

import yaml

from support.ci.runner import ID_TOKEN, Runner, run_logged
from support.forges import TOKEN, GitHub

_EVENTS = {
    "merge request": ("pull_request", "refs/pull/7/merge"),
    "fork": ("pull_request", "refs/pull/7/merge"),
    "merge": ("push", "refs/heads/main"),
    "push to a branch": ("workflow_dispatch", "refs/heads/topic"),
    "release": ("workflow_dispatch", "refs/heads/main"),
    "schedule": ("schedule", "refs/heads/main"),
}
_DO_NOTHING_HERE = (
    *("actions/checkout", "actions/setup-python", "opentofu/setup-opentofu", "pulumi/actions"),
)
_TOKENS = re.compile(r"'[^']*'|&&|\|\||!(?!=)|[a-z]+(?:\.[\w-]+)+")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}


class GitHubRunner(Runner):
    ci, Forge = "github", GitHub

    def _jobs(self, event, clone):
        workflow = yaml.safe_load((clone / ".github/workflows/moorings.yml").read_text())
        triggers = workflow[True]  # YAML 1.1 reads `on` so.
        if _EVENTS[event][0] not in ([triggers] if isinstance(triggers, str) else triggers):
            return
        for job in workflow["jobs"].values():
            if _evaluate(job.get("if", "True"), _context(event), clone):
                for stack in job["strategy"]["matrix"]["stack"]:
                    context = _context(event) | {"matrix.stack": stack}
                    environment = _expand(job["environment"], context, clone)
                    yield environment, (workflow, job, context, environment)

    def _execute(self, event, job, clone, machine, artifacts):
        workflow, job, context, environment = job
        context |= {f"vars.{name}": value for name, value in self._settings(environment).items()}
        context["secrets.PULUMI_CONFIG_PASSPHRASE"], context["secrets.OCI_PRIVATE_KEY"] = (
            self._secrets()
        )
        permissions = job.get("permissions", workflow.get("permissions"))
        self.forge.may_write = permissions.get("pull-requests") == "write" and event != "fork"

        def expanded(mapping):
            return {name: _expand(str(value), context, clone) for name, value in mapping.items()}

        variables = machine | self.forge.variables(clone.parent)
        variables |= {"GITHUB_STEP_SUMMARY": str(clone.with_name("summary.md"))}
        variables |= expanded(workflow.get("env", {}) | job["env"])
        passed, log = True, ""
        for step in job["steps"]:
            condition = step.get("if", "True")
            if not (passed or "cancelled()" in condition):
                continue
            if not _evaluate(condition, context, clone):
                continue
            if "run" in step:
                script = ["bash", "-e", "-c", _expand(step["run"], context, clone)]
                given = variables | expanded(step.get("env", {}))
                succeeded, said = run_logged(script, clone, given)
            else:
                action, inputs = step["uses"].partition("@")[0], expanded(step.get("with", {}))
                succeeded, said = _use(action, inputs, permissions, clone, variables, artifacts), ""
            passed &= succeeded or step.get("continue-on-error", False)
            log += said
        return passed, log


def _use(action, inputs, permissions, clone, variables, artifacts):
    match action:
        case "aws-actions/configure-aws-credentials":
            # The real action assumes the role itself. This way, the role's name stays visible.
            clone.with_name("id-token").write_text(ID_TOKEN)
            variables["AWS_WEB_IDENTITY_TOKEN_FILE"] = str(clone.with_name("id-token"))
            variables["AWS_ROLE_ARN"] = inputs["role-to-assume"]
            variables["AWS_REGION"] = variables["AWS_DEFAULT_REGION"] = inputs["aws-region"]
            return permissions.get("id-token") == "write" and bool(inputs["aws-region"])
        case "actions/upload-artifact":
            return bool([shutil.copy(file, artifacts) for file in clone.glob(inputs["path"])])
        case "github/codeql-action/upload-sarif":
            return False  # As in a private repository without code scanning.
    assert action in _DO_NOTHING_HERE
    return True


def _context(event):
    name, ref = _EVENTS[event]
    head = "ada/platform" if event == "fork" else "team/platform"
    return {
        "github.event_name": name,
        "github.event.pull_request.head.repo.full_name": head if name == "pull_request" else "",
        "github.event.repository.default_branch": "main",
        "github.ref": ref,
        "github.repository": "team/platform",
        "github.token": TOKEN,
    }


def _expand(text, context, clone):
    return re.sub(r"\$\{\{.*?\}\}", lambda found: _evaluate(found[0], context, clone), text)


def _evaluate(expression, context, clone):
    """Only what our workflows use, by way of Python. actionlint checks the real syntax."""

    def in_python(token):
        if token[0].startswith("'"):
            return token[0]
        return _OPERATORS.get(token[0]) or repr(context.get(token[0], ""))

    functions = {
        "cancelled": lambda: False,
        "contains": lambda items, item: item in items,
        "format": str.format,
        "fromJSON": json.loads,
        "hashFiles": lambda name: "digest" * (clone / name).exists(),
    }
    bare = expression.removeprefix("${{").removesuffix("}}")
    return eval(f"({_TOKENS.sub(in_python, bare)})", functions)
