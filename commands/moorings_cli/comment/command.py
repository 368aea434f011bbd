"""`moorings comment`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from moorings.exits import CouldNotRun
from moorings_cli.comment.api import Unavailable
from moorings_cli.comment.body import NO_REPORT, body_of, marker
from moorings_cli.comment.threads import Thread, thread_of_this_job
from moorings_cli.shared.printing import say
from moorings_gate.files import REPORT_MEGABYTES, TooLarge, read_at_most
from moorings_gate.reports import HEADING

_SECONDS_BETWEEN_TRIES = (2, 10, 60)
_HOW = "Write one with `moorings check --format markdown=FILE`."


def comment(
    report: Annotated[Path, typer.Argument(help="The Markdown report of `check`.")],
    stack: Annotated[
        str, typer.Option("--stack", "-s", help="Names the comment: each name has one.")
    ],
    missing_ok: Annotated[
        bool,
        typer.Option("--missing-ok", help="With no report, say that the check did not finish."),
    ] = False,
) -> None:
    """Put a report in this job's merge request, in place of the stack's earlier one."""
    if not stack.strip():
        raise CouldNotRun("--stack is empty. Name the stack that was checked.")
    text = NO_REPORT if missing_ok and not report.exists() else _below_the_heading(report)
    thread = thread_of_this_job()
    body = body_of(stack, text, thread.commit, thread.job_url)
    # Each try looks first, since a post whose answer was lost may have made the comment.
    for pause in _SECONDS_BETWEEN_TRIES:
        try:
            return _publish(thread, stack, body)
        except Unavailable:
            time.sleep(pause)
    return _publish(thread, stack, body)


def _publish(thread: Thread, stack: str, body: str) -> None:
    try:
        # Anyone can copy the marker, so it counts only in the token's own comments.
        ours = (found for found in thread.own_comments() if found["body"].startswith(marker(stack)))
        earlier = next((found["id"] for found in ours), None)
    except (LookupError, TypeError, AttributeError) as error:
        raise CouldNotRun(
            "The API's answer is not in its documented form. Check its address, and the token."
        ) from error
    if earlier is None:
        thread.add(body)
    else:
        thread.edit(earlier, body)
    say(f"{'Added' if earlier is None else 'Updated'} the comment for {stack}.")


def _below_the_heading(report: Path) -> str:
    try:
        lines = read_at_most(report, REPORT_MEGABYTES).decode("utf-8-sig").splitlines()
    except OSError as error:
        raise CouldNotRun(f"Cannot read {report}: {error.strerror}. {_HOW}") from error
    except (TooLarge, UnicodeDecodeError) as error:
        raise CouldNotRun(f"{report} is not a Markdown report in UTF-8. {_HOW}") from error
    # Only that format keeps a plan's text from acting as a mention or a quick action.
    if not lines or not lines[0].startswith(HEADING):
        raise CouldNotRun(f"{report} is not a Markdown report. {_HOW}")
    return "\n".join(lines[1:])
