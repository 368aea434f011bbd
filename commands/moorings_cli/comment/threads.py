"""The comments of the merge request that this job runs for, on GitLab or GitHub."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from moorings.exits import CouldNotRun
from moorings_cli.comment.api import Api

TOKEN = "MOORINGS_COMMENT_TOKEN"

_GITLAB_NEEDS = (
    f"Set {TOKEN} to an access token of a Reporter, with the scope `api`. Do not protect the "
    "variable. A job's own token cannot comment."
)
_GITHUB_NEEDS = (
    f"Set {TOKEN} to `${{{{ github.token }}}}`, and give the job `pull-requests: write`. A fork's "
    "job cannot comment."
)


class Thread(Protocol):
    @property
    def commit(self) -> str: ...

    @property
    def job_url(self) -> str: ...

    def own_comments(self) -> Iterator[dict[str, Any]]:
        """Those that the token's user wrote, oldest first, each with its `id` and `body`."""

    def add(self, body: str) -> None: ...

    def edit(self, comment_id: int, body: str) -> None: ...


@dataclass(frozen=True)
class GitLabThread:
    api: Api
    root: str
    notes: str
    commit: str
    job_url: str

    @classmethod
    def of_this_job(cls) -> "GitLabThread":
        root, project = _url("CI_API_V4_URL"), _variable("CI_MERGE_REQUEST_PROJECT_ID")
        notes = (
            f"{root}/projects/{project}/merge_requests/{_variable('CI_MERGE_REQUEST_IID')}/notes"
        )
        # In a merged results pipeline, CI_COMMIT_SHA is a commit that no branch has.
        commit = os.getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or _variable("CI_COMMIT_SHA")
        return cls(_api(_GITLAB_NEEDS), root, notes, commit, _url("CI_JOB_URL"))

    def own_comments(self) -> Iterator[dict[str, Any]]:
        user = self.api.call("GET", f"{self.root}/user")["id"]
        for note in self.api.listed(self.notes, "sort=asc&"):
            if note["author"]["id"] == user and not note["system"]:
                yield note

    def add(self, body: str) -> None:
        self.api.call("POST", self.notes, {"body": body})

    def edit(self, comment_id: int, body: str) -> None:
        self.api.call("PUT", f"{self.notes}/{comment_id}", {"body": body})


@dataclass(frozen=True)
class GitHubThread:
    api: Api
    graphql: str
    issues: str
    number: int
    commit: str
    job_url: str

    @classmethod
    def of_this_job(cls) -> "GitHubThread":
        try:
            request = json.loads(Path(_variable("GITHUB_EVENT_PATH")).read_bytes())["pull_request"]
            number, commit = request["number"], request["head"]["sha"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise CouldNotRun(
                "This job's event names no pull request. Run this on `pull_request`."
            ) from error
        repository = _variable("GITHUB_REPOSITORY")
        issues = f"{_url('GITHUB_API_URL')}/repos/{repository}/issues"
        run = f"{_url('GITHUB_SERVER_URL')}/{repository}/actions/runs/{_variable('GITHUB_RUN_ID')}"
        return cls(_api(_GITHUB_NEEDS), _url("GITHUB_GRAPHQL_URL"), issues, number, commit, run)

    def own_comments(self) -> Iterator[dict[str, Any]]:
        # REST's /user refuses a workflow's token, and any other app's.
        answer = self.api.call("POST", self.graphql, {"query": "query { viewer { login } }"})
        login = answer["data"]["viewer"]["login"]
        for comment in self.api.listed(f"{self.issues}/{self.number}/comments"):
            if comment["user"] and comment["user"]["login"] == login:
                yield comment

    def add(self, body: str) -> None:
        self.api.call("POST", f"{self.issues}/{self.number}/comments", {"body": body})

    def edit(self, comment_id: int, body: str) -> None:
        self.api.call("PATCH", f"{self.issues}/comments/{comment_id}", {"body": body})


def thread_of_this_job() -> Thread:
    if os.getenv("CI_MERGE_REQUEST_IID"):
        return GitLabThread.of_this_job()
    if os.getenv("GITHUB_ACTIONS"):
        return GitHubThread.of_this_job()
    raise CouldNotRun(
        "There is no merge request to comment on. Run this in a GitLab merge request pipeline, "
        "or in a GitHub workflow on `pull_request`."
    )


def _api(needs: str) -> Api:
    token = os.getenv(TOKEN, "").strip()
    # http.client would quote a malformed header in its error.
    if not re.fullmatch(r"[!-~]+", token):
        raise CouldNotRun(f"{TOKEN} {'is not a token' if token else 'is not set'}. {needs}")
    return Api(token, needs)


def _variable(name: str) -> str:
    if value := os.getenv(name):
        return value
    raise CouldNotRun(f"{name} is not set. Pass the job's own variables on to this command.")


def _url(name: str) -> str:
    if not re.fullmatch(r"https?://[!-~]+", url := _variable(name)):
        raise CouldNotRun(f"{name} is not an HTTP address. Leave it as the job has it.")
    return url.rstrip("/")
