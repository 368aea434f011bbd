"""A comment's text: a hidden marker, the report, and where it came from."""

from itertools import accumulate
from urllib.parse import quote

from moorings_gate.reports import heading
from moorings_gate.reports.markdown_text import as_code

MAX_BYTES = 65_536
"""GitHub's limit, which is in characters. GitLab takes a million, which nobody would read."""

NO_REPORT = "**The check did not finish, so the update was not checked.** The job's log says why."
_CUT = "\n\n**The rest is too long for a comment.** The job's artifacts have the whole report."


def marker(stack: str) -> str:
    """The first line of the stack's comment. It holds no `--`, which could end it early."""
    name = quote(stack, safe="", errors="backslashreplace").replace("-", "%2D")
    return f"<!-- moorings check: {name} -->"


def body_of(stack: str, report: str, commit: str, job_url: str) -> str:
    """`report` is the Markdown below the report's heading."""
    head = f"{marker(stack)}\n{heading(stack)}\n\n"
    link = quote(job_url, safe=":/%")
    foot = f"\n\nFor commit {as_code(commit[:8])}, from [this job]({link})."
    return head + _within(report.strip(), MAX_BYTES - len((head + foot).encode())) + foot


def _within(report: str, room: int) -> str:
    """Cuts between lines, since half a code span would let its text loose."""
    if len(report.encode()) <= room:
        return report
    closing = "\n\n</details>"
    room -= len(closing + _CUT)
    lines = report.split("\n")
    ends = accumulate(len(line.encode()) + 1 for line in lines)
    kept = [line for line, end in zip(lines, ends, strict=True) if end <= room]
    folds = [line for line in kept if line.startswith(("<details>", "</details>"))]
    return "\n".join(kept).rstrip() + closing * (len(folds) % 2) + _CUT
