"""Runs a GitLab pipeline with gitlab-ci-local, in a shell, so with no image."""

import re
import shutil

import yaml

from moorings_sandbox.toolchain import Toolchain
from support.ci.runner import ID_TOKEN, Runner, run_logged
from support.forges import TOKEN, GitLab
from support.project import ROOT

_PROGRAM = ROOT / "build/gitlab-ci-local/node_modules/.bin/gitlab-ci-local"
# gitlab-ci-local copies with rsync. The rest are its libraries.
_RSYNC = Toolchain.for_user(
    {"rsync": "3.4.4", "popt": "1.19", "xxhash": "0.8.3", "lz4-c": "1.10.0", "zstd": "1.5.7"}
    | {"libiconv": "1.18", "libzlib": "1.3.2", "openssl": "3.6.5"}
)
_ENVIRONMENTS = ("dev", "dev-check", "prod", "prod-check", "default-check")


class GitLabRunner(Runner):
    ci, Forge = "gitlab", GitLab

    def _jobs(self, event, clone):
        listed, said = self._local(event, clone, self._machine(), "--list-csv")
        assert listed, said
        wanted = "manual" if event == "release" else "on_success"
        rows = re.findall(rf"(?m)^(([\w-]+): \[(\S+)\]);.*;{wanted};", said)
        return [
            (stack if job.startswith("deploy") else f"{stack}-check", name)
            for name, job, stack in rows
        ]

    def _execute(self, event, job, clone, machine, artifacts):
        result = self._local(event, clone, machine, job, "--no-artifacts-to-source")
        for kept in clone.glob(".gitlab-ci-local/artifacts/*"):
            shutil.copytree(kept, artifacts, dirs_exist_ok=True)
        return result

    def _local(self, event, clone, machine, *arguments):
        assert _PROGRAM.exists(), f"Run `make {_PROGRAM.parents[1].relative_to(ROOT)}`."
        _RSYNC.install()
        variables = clone.with_name("variables.yml")
        variables.write_text(yaml.safe_dump(self._project_variables()))
        predefined = self._predefined(event, clone.parent)
        command = [
            *(_PROGRAM, *arguments, "--force-shell-executor", "--no-color"),
            *(
                "--no-json-schema-validation",
                "--container-executable=false",
                f"--variables-file=../{variables.name}",
            ),
            *(f"--variable={name}={value}" for name, value in predefined.items() if value),
            *(f"--unset-variable={name}" for name, value in predefined.items() if not value),
            f"--ignore-predefined-vars={','.join(predefined)}",
        ]
        return run_logged(command, clone, machine | {"PATH": f"{machine['PATH']}:{_RSYNC.bin}"})

    def _project_variables(self):
        passphrase, key = self._secrets()
        variables = {
            "MOORINGS_COMMENT_TOKEN": TOKEN,
            "PULUMI_CONFIG_PASSPHRASE": passphrase,
            "OCI_PRIVATE_KEY_PATH": {"type": "file", "values": {"*": key}},
            # Another job's keys, which ours must not use.
            "AWS_ACCESS_KEY_ID": "administrator",
            "AWS_SECRET_ACCESS_KEY": "administrator",
        }
        for environment in _ENVIRONMENTS:
            for name, value in self._settings(environment).items():
                variables.setdefault(name, {"values": {}})["values"][environment] = value
        return variables

    def _predefined(self, event, folder):
        """None unsets one. gitlab-ci-local issues no ID token, so that is here too."""
        source, branch, more = "push", "main", {}
        if event in ("merge request", "fork"):
            source, branch, more = "merge_request_event", None, self.forge.variables(folder)
        if event == "fork":
            more["CI_MERGE_REQUEST_SOURCE_PROJECT_ID"] = "43"
        return more | {
            "CI_COMMIT_BRANCH": "topic" if event == "push to a branch" else branch,
            "CI_PIPELINE_SOURCE": "schedule" if event == "schedule" else source,
            "MOORINGS_ID_TOKEN": ID_TOKEN,
        }
