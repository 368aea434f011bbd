"""Renders a verdict in each format, and escapes names and messages for it."""

import json
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from moorings.exits import FINDINGS, FINE
from moorings.lifecycle.urns import TERRAFORM, name_of, type_of
from moorings_gate.reports.markdown_text import as_code, inert
from moorings_gate.rules import GATE_RULES
from moorings_gate.verdict.finding import Finding
from moorings_gate.verdict.judge import PREVIEW_FAILED, REFUSED, WARNING, Verdict
from moorings_gate.verdict.pack_config import STALE_WAIVER, STALE_WAIVER_SUMMARY
from moorings_gate.verdict.steps import Step
from moorings_gate.verdict.wording import details_of, why
from moorings_policy.rules import RULES

HEADING = "## Moorings check"

_FOLD_PAST = 8
"""More steps than this that do the same thing are listed as one."""
_ROWS_SHOWN = 20
_LONGEST_MESSAGE = 4000
_HOW_TO_APPROVE = "If the step is meant, approve it:"
_WRAPPING: dict[str, Any] = {
    "initial_indent": " " * 12,
    "subsequent_indent": " " * 14,
    "break_long_words": False,
    "break_on_hyphens": False,
}
_FINDING_COLUMNS = ("Level", "Rule", "Resource", "Where", "Finding")
_SARIF_LEVELS = {"mandatory": "error", "advisory": "warning"}
_GITLAB_SEVERITIES = {"mandatory": "blocker", "advisory": "minor"}


def as_text(verdict: Verdict) -> str:
    lines = list(_totals(verdict))
    for steps in _grouped(verdict.steps):
        if len(steps) <= _FOLD_PAST:
            lines += [f"  {step.operation:8}{step.label}{details_of(step)}" for step in steps]
        else:
            lines.append(f"  {steps[0].operation:8}{len(steps)} resources{details_of(steps[0])}")
            for names in _by_type(steps):
                lines += textwrap.wrap(names, 100, **_WRAPPING)
    for finding in verdict.reported:
        lines += ["", f"{finding.level}: {finding.rule}: {finding.title} ({finding.place})"]
        message = _explained(finding, "\n").expandtabs(4)
        lines += [f"  {line}" for line in message.splitlines()]
    lines += ["", *verdict.not_checked, _conclusion(verdict)]
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", line) for line in lines)


def as_markdown(verdict: Verdict) -> str:
    lines = [heading(verdict.stack), "", f"**{_conclusion(verdict)}**"]
    lines += [f"\n{inert(line)}" for line in (*_totals(verdict), *verdict.not_checked)]
    failing = [finding for finding in verdict.findings if finding.level == "mandatory"]
    lines += _table("findings that fail", _FINDING_COLUMNS, map(_finding_cells, failing))
    groups = _grouped(verdict.steps)
    rows = [row for steps in groups for row in _step_rows(steps)]
    lines += _table("steps", ("Step", "Resource", "Why", "Cost"), rows)
    for steps in (group for group in groups if len(group) > _FOLD_PAST):
        names = [f"- {inert(line)}" for line in _by_type(steps)]
        lines += _folded(f"The {len(steps)} to {steps[0].operation}", ["", *names])
    return "\n".join([*lines, *_passing_findings(verdict)])


def heading(stack: str) -> str:
    return f"{HEADING}: {inert(stack)}" if stack else HEADING


def _passing_findings(verdict: Verdict) -> list[str]:
    """A waived finding is only counted, unless this plan changes its resource."""
    changed = {step.urn for step in verdict.steps}
    shown, waived = [], Counter[str]()
    for finding in verdict.reported:
        if finding.level == "waived" and finding.urn not in changed:
            waived[finding.rule] += 1
        elif finding.level != "mandatory":
            shown.append(finding)
    counts = ", ".join(f"{count} of {rule}" for rule, count in waived.items())
    summary = ["", inert(f"Waived, on resources that do not change: {counts}.")] if waived else []
    return [*_table("findings", _FINDING_COLUMNS, map(_finding_cells, shown)), *summary]


def _finding_cells(finding: Finding) -> Sequence[str]:
    message = finding.message
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]} (The log has the rest.)"
    how = f" {_HOW_TO_APPROVE} {as_code(finding.approve)}" if finding.approve else ""
    plain = (finding.level, finding.rule, finding.title, finding.place)
    return (*map(inert, plain), inert(message, has_code=True) + how)


def _step_rows(steps: Sequence[Step]) -> list[Sequence[str]]:
    is_folded = len(steps) > _FOLD_PAST
    labels = [f"{len(steps)} resources"] if is_folded else [step.label for step in steps]
    rows = ((steps[0].operation, label, why(steps[0]), steps[0].cost) for label in labels)
    return [[inert(cell) for cell in row] for row in rows]


def _table(what: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    head = ["", f"| {' | '.join(columns)} |", f"|{'---|' * len(columns)}"]
    lines = [f"| {' | '.join(cells)} |" for cells in rows]
    shown, rest = lines[:_ROWS_SHOWN], lines[_ROWS_SHOWN:]
    folded = _folded(f"{len(rest)} more {what}", [*head, *rest]) if rest else []
    return [*head, *shown, *folded] if lines else []


def _folded(summary: str, lines: Sequence[str]) -> list[str]:
    return ["", f"<details><summary>{summary}</summary>", *lines, "", "</details>"]


def as_json(verdict: Verdict) -> str:
    report = {
        "passed": verdict.exit_code == FINE,
        "findings": [vars(finding) for finding in verdict.findings],
        "warnings": [vars(warning) for warning in verdict.warnings],
        "steps": [
            {key: value for key, value in vars(step).items() if key != "label"}
            for step in verdict.steps
        ],
        "stopped": [step.as_json() for step in verdict.stopped],
        "notChecked": verdict.not_checked,
    }
    return json.dumps(report, indent=2)


def as_sarif(verdict: Verdict) -> str:
    summaries = {rule.id: rule.summary for rules in (RULES, GATE_RULES) for rule in rules}
    summaries[PREVIEW_FAILED] = "The preview ran to its end."
    summaries[REFUSED] = "Neither the program nor a protected resource refuses the update."
    summaries[STALE_WAIVER] = STALE_WAIVER_SUMMARY
    summaries[WARNING] = "The program warns of nothing."
    # The rules of a team's own packs.
    summaries |= {
        found.rule: found.rule for found in verdict.findings if found.rule not in summaries
    }
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in summaries.items()]
    invocation = {
        "executionSuccessful": verdict.exit_code in (FINE, FINDINGS),
        "toolExecutionNotifications": [
            {"level": "note", "message": {"text": note}} for note in verdict.not_checked
        ],
    }
    run = {
        "tool": {"driver": {"name": "Moorings", "version": version("moorings"), "rules": rules}},
        "invocations": [invocation],
        "results": [_sarif_result(finding) for finding in verdict.reported],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(finding: Finding) -> dict[str, Any]:
    file, region = {"uri": quote(finding.path)}, {"startLine": finding.line}
    # In SARIF, brackets make a link.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", f"{finding.title}: {_explained(finding)}")
    return {
        "ruleId": finding.rule,
        "level": _SARIF_LEVELS.get(finding.level, "note"),
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"moorings/v1": finding.fingerprint},
        "properties": {"codes": finding.codes},
        "suppressions": [] if finding.level in _SARIF_LEVELS else [{"kind": "external"}],
    }


def as_code_quality(verdict: Verdict) -> str:
    entries = [
        {
            "description": f"{finding.title}: {_explained(finding)}",
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": _GITLAB_SEVERITIES.get(finding.level, "info"),
            "location": {"path": finding.path, "lines": {"begin": finding.line}},
        }
        for finding in verdict.reported
    ]
    return json.dumps(entries, indent=2)


FORMATS: dict[str, Callable[[Verdict], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "sarif": as_sarif,
    "gitlab": as_code_quality,
}


def _totals(verdict: Verdict) -> Iterator[str]:
    counts = Counter(step.operation for step in verdict.steps)
    totals = ", ".join(f"{count} to {operation}" for operation, count in counts.items())
    stopped = any(
        found.codes or found.rule in (PREVIEW_FAILED, REFUSED) for found in verdict.findings
    )
    if totals or not stopped:
        yield f"Plan: {totals or 'no changes'}."


def _grouped(steps: Iterable[Step]) -> list[list[Step]]:
    groups = defaultdict(list)
    for step in steps:
        groups[step.operation, step.cause, step.values, step.cost].append(step)
    return list(groups.values())


def _by_type(steps: Sequence[Step]) -> Iterator[str]:
    names = defaultdict(list)
    for step in steps:
        names[type_of(step.urn).rpartition(":")[2]].append(name_of(step.urn))
    if steps[0].urn.startswith(TERRAFORM):  # An address already holds its type.
        return (", ".join(names[kind]) for kind in sorted(names))
    return (f"{kind}: {', '.join(names[kind])}" for kind in sorted(names))


def _explained(finding: Finding, separator: str = " ") -> str:
    how = f"{separator}{_HOW_TO_APPROVE} {finding.approve}"
    return finding.message + how if finding.approve else finding.message


def _conclusion(verdict: Verdict) -> str:
    if verdict.exit_code not in (FINE, FINDINGS):
        return "The preview failed, so the update was not checked."
    count = sum(finding.level == "mandatory" for finding in verdict.findings)
    return f"Failed, with {count} finding{'s' * (count > 1)}." if count else "Passed."
