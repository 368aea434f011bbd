"""Stand-ins, on loopback, for the comment APIs of GitLab and GitHub."""

import json
import re
import threading
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "secret-token-of-the-job"
COMMIT = "0123456789abcdef0123456789abcdef01234567"
SOMEONE = "ada"


class Forge:
    """Merge request 7 of one project. Either API lets a token with enough rights edit any comment.

    Each of `mishaps` is given one request and its real answer, and returns the answer to send.
    """

    def __init__(self):
        self.comments, self.requests, self.mishaps = [], [], []
        self.may_write, self.url = True, None

    @contextmanager
    def serving(self):
        server = make_server("127.0.0.1", 0, self._application, request_handler=_Quiet)
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        self.url = f"http://127.0.0.1:{server.port}"
        try:
            yield self
        finally:
            server.shutdown()

    def add(self, author, body, **more):
        self.comments.append({"id": 500 + len(self.comments), "by": author, "body": body, **more})
        return self.comments[-1]

    @property
    def ours(self):
        return [comment["body"] for comment in self.comments if comment["by"] == self.user]

    @Request.application
    def _application(self, request):
        self.requests.append((request.method, request.path))
        if request.headers.get("Authorization") == f"Bearer {TOKEN}":
            answer = self._answer(request)
        else:
            answer = _json({"message": "401 Unauthorized"}, 401)
        return self.mishaps.pop(0)(request, answer) if self.mishaps else answer

    def _page(self, request, comments):
        size = min(request.args.get("per_page", self.page_size, int), 100)
        number = request.args.get("page", 1, int)
        page = comments[(number - 1) * size : number * size]
        answer = _json([self._shown(comment) for comment in page if not comment.get("hidden")])
        if number * size < len(comments):
            # As behind a proxy, the server knows itself by a name that a job cannot use.
            answer.headers["Link"] = f'<{self.url}/internal?page={number + 1}>; rel="next"'
        return answer

    def _write(self, request, comment_id=None):
        if not self.may_write:
            return _json({"message": self.forbidden}, 403)
        body = (request.get_json(silent=True) or {}).get("body")
        if not isinstance(body, str) or not body.strip() or len(body) > self.longest:
            return _json({"message": "The body is missing or too long"}, self.invalid)
        if comment_id is None:
            return _json(self._shown(self.add(self.user, self._stored(body))), 201)
        for comment in self.comments:
            if comment["id"] == int(comment_id):
                comment["body"] = self._stored(body)
                return _json(self._shown(comment))
        return _NOT_FOUND

    def _stored(self, body):
        return body


class GitLab(Forge):
    user, page_size, longest, invalid = "project_42_bot", 20, 1_000_000, 400
    forbidden = "403 Forbidden"

    def variables(self, _folder):
        return {
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_COMMIT_SHA": COMMIT,
            "CI_JOB_URL": f"{self.url}/team/platform/-/jobs/9",
            "CI_MERGE_REQUEST_IID": "7",
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "42",
        }

    def _answer(self, request):
        notes = "/api/v4/projects/42/merge_requests/7/notes"
        call = f"{request.method} {request.path}"
        if call == "GET /api/v4/user":
            return _json(self._account(self.user))
        if call == f"GET {notes}":
            is_ascending = request.args.get("sort") == "asc"
            return self._page(request, self.comments[:: 1 if is_ascending else -1])
        if call == f"POST {notes}":
            return self._write(request)
        if found := re.fullmatch(rf"PUT {notes}/(\d+)", call):
            return self._write(request, found[1])
        return _NOT_FOUND

    def _stored(self, body):
        """A quick action is carried out, and leaves the text."""
        return re.sub(r"(?m)^/\w+.*\n?", "", body.replace("\r", "")).rstrip()

    def _shown(self, comment):
        author, system = self._account(comment["by"]), comment.get("system", False)
        return {"id": comment["id"], "body": comment["body"], "author": author, "system": system}

    def _account(self, name):
        return {"id": int.from_bytes(name.encode()[:4]), "username": name}


class GitHub(Forge):
    user, page_size, longest, invalid = "github-actions[bot]", 30, 65_536, 422
    forbidden = "Resource not accessible by integration"

    def variables(self, folder):
        event = folder / "event.json"
        event.write_text(json.dumps({"pull_request": {"number": 7, "head": {"sha": COMMIT}}}))
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_REPOSITORY": "team/platform",
            "GITHUB_RUN_ID": "9",
            "GITHUB_SERVER_URL": self.url,
        }

    def _answer(self, request):
        issues = "/api/v3/repos/team/platform/issues"
        call = f"{request.method} {request.path}"
        if call == "GET /api/v3/user" or not request.user_agent.string:
            return _json({"message": self.forbidden}, 403)
        if call == "POST /api/graphql":
            if re.fullmatch(r"(query)?\{viewer\{login\}\}", request.json["query"].replace(" ", "")):
                return _json({"data": {"viewer": {"login": self.user}}})
            return _json({"errors": [{"message": "Parse error"}]})
        if call == f"GET {issues}/7/comments":
            return self._page(request, self.comments)
        if call == f"POST {issues}/7/comments":
            return self._write(request)
        if found := re.fullmatch(rf"PATCH {issues}/comments/(\d+)", call):
            return self._write(request, found[1])
        return _NOT_FOUND

    def _shown(self, comment):
        """A deleted account's comment has no user."""
        user = comment["by"] and {"login": comment["by"]}
        return {"id": comment["id"], "body": comment["body"], "user": user}


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


def _json(content, status=200):
    return Response(json.dumps(content), status, mimetype="application/json")


_NOT_FOUND = _json({"message": "404 Not Found"}, 404)
