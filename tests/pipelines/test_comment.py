"""`moorings comment`, against stand-ins for both APIs."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from moorings.exits import CouldNotRun
from moorings_cli.comment import body, command
from moorings_gate import reports
from moorings_gate.verdict.finding import Finding
from moorings_gate.verdict.judge import Verdict
from support import markdown
from support.forges import COMMIT, SOMEONE, TOKEN, GitHub, GitLab

PASSED = reports.as_markdown(Verdict([], [], [], 0))


def failed(count=1, message="It loses its data."):
    findings = [Finding("", "rule", "mandatory", message)] * count
    return reports.as_markdown(Verdict(findings, [], [], 1))


@pytest.fixture(params=[GitLab, GitHub])
def forge(request, monkeypatch, tmp_path):
    """A job's environment, with nothing of the machine's own CI or proxy."""
    with request.param().serving() as served:
        variables = served.variables(tmp_path) | {"MOORINGS_COMMENT_TOKEN": TOKEN}
        monkeypatch.setattr(os, "environ", variables)
        monkeypatch.setattr(command, "_SECONDS_BETWEEN_TRIES", (0, 0))
        yield served


@pytest.fixture
def post(tmp_path):
    def run(report=PASSED, stack="dev", encoding="utf-8"):
        (tmp_path / "report.md").write_bytes(report.encode(encoding))
        command.comment(tmp_path / "report.md", stack)

    return run


def refusal(post, *arguments, **options):
    with pytest.raises(CouldNotRun) as raised:
        post(*arguments, **options)
    assert TOKEN not in str(raised.value)
    return str(raised.value)


def test_each_stack_has_one_comment_that_is_updated_in_place(forge, post):
    for stack in ("dev-2", "dev"):
        post(failed(), stack)
    post(PASSED, "dev")
    other, dev = forge.ours
    assert "Failed, with 1 finding." in other
    assert "## Moorings check: dev\n\n**Passed.**" in dev
    assert f"For commit `{COMMIT[:8]}`, from [this job]({forge.url}/team/platform/" in dev


def test_our_comment_is_found_beyond_a_short_page(forge, post):
    for number in range(230):
        forge.add(SOMEONE, "Looks good.", hidden=isinstance(forge, GitLab) and number < 150)
    post(failed())
    post(PASSED)
    [ours] = forge.ours
    assert "Passed." in ours


def test_no_other_comment_is_edited_even_with_our_marker(forge, post):
    marked = f"{body.marker('dev')}\nMine."
    forge.add(SOMEONE, marked)
    forge.add(forge.user, f"Another tool quotes:\n{marked}")
    if isinstance(forge, GitLab):
        forge.add(forge.user, marked, system=True)
    else:
        forge.add(None, marked)
        forge.add("github-actions", marked)
    before = [comment["body"] for comment in forge.comments]
    post()
    assert [comment["body"] for comment in forge.comments[:-1]] == before


@pytest.mark.parametrize("message", ["It loses its data.", "é" * 200])
def test_a_long_report_is_cut_between_lines_and_keeps_its_verdict(forge, post, message):
    post(failed(1500, message))
    [ours] = forge.ours
    assert 60_000 < len(ours.encode()) <= 65_536
    assert "Failed, with 1500 findings." in ours
    assert " |\n\n</details>\n\n**The rest is too long for a comment.**" in ours


def test_a_huge_message_leaves_room_for_its_start():
    shown = body.body_of("dev", failed(1, "error: " * 100_000), COMMIT, "http://127.0.0.1")
    assert "| error: error:" in shown


@given(markdown.HOSTILE_TEXT, st.integers(500, 900))
def test_neither_a_stack_name_nor_a_cut_lets_text_act(text, limit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(body, "MAX_BYTES", limit)
        shown = body.body_of(text, failed(25, text).partition("\n")[2], COMMIT, "http://127.0.0.1")
    assert markdown.acting_parts(shown) == ["http://127.0.0.1", "link_close"]


def test_a_check_that_wrote_no_report_replaces_an_earlier_pass(forge, post, tmp_path):
    post()
    with pytest.raises(CouldNotRun, match="Cannot read"):
        command.comment(tmp_path / "none.md", "dev")
    assert "Passed." in forge.ours[0]
    command.comment(tmp_path / "none.md", "dev", missing_ok=True)
    [ours] = forge.ours
    assert "The check did not finish" in ours


def test_line_ends_and_a_byte_order_mark_change_nothing(forge, post):
    post(failed())
    plain = forge.ours
    post(failed().replace("\n", "\r\n"), encoding="utf-8-sig")
    assert forge.ours == plain


def test_only_a_markdown_report_is_posted(forge, post):
    for text, encoding in (("", "utf-8"), ("Plan:\n/merge", "utf-8"), (PASSED, "utf-16")):
        assert "--format markdown=FILE" in refusal(post, text, encoding=encoding)
    assert forge.requests == []


def test_a_post_whose_answer_is_lost_is_not_made_twice(forge, post):
    forge.mishaps = [lambda _, answer: answer] * 2 + [lambda *_: Response("Bad Gateway", 502)]
    post()
    assert len(forge.ours) == 1
    assert [method for method, _ in forge.requests][-1] in ("PUT", "PATCH")


def test_a_lasting_failure_ends_with_its_cause_and_without_the_token(forge, post):
    forge.mishaps = [lambda request, _: Response(request.headers["Authorization"], 429)] * 3
    assert "answered 429: Bearer [token]\nRun the job again later." in refusal(post)
    assert len(forge.requests) == 3


@pytest.mark.parametrize("status", [302, 307])
def test_the_token_follows_no_redirect(forge, post, status):
    with GitLab().serving() as elsewhere:
        forge.mishaps = [lambda *_: Response("", status, {"Location": elsewhere.url})]
        assert "the token follows no redirect" in refusal(post)
    assert elsewhere.requests == []


def test_a_token_that_cannot_comment_is_told_what_it_needs(forge, post):
    needs = "the scope `api`" if isinstance(forge, GitLab) else "`pull-requests: write`"
    forge.may_write = False
    assert needs in refusal(post)
    for token, cause in (("", "is not set"), (f"{TOKEN}\nx", "is not a token"), ("old", "401")):
        os.environ["MOORINGS_COMMENT_TOKEN"] = token
        said = refusal(post)
        assert cause in said
        assert needs in said


def test_a_page_that_is_not_the_api_is_an_error(forge, post):
    for page, cause in (("<html>Sign in", "in JSON"), ('{"errors": []}', "documented form")):
        forge.mishaps = [lambda *_, page=page: Response(page)]
        assert cause in refusal(post)
    assert forge.comments == []


def test_a_job_without_a_merge_request_is_an_error(forge, post, tmp_path):
    os.environ.pop("CI_MERGE_REQUEST_IID", None)
    (tmp_path / "event.json").write_text('{"ref": "refs/heads/main"}')
    assert "`pull_request`" in refusal(post)
