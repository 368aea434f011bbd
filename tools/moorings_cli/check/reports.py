"""A verdict in each format. Names and messages are users' text, and stay text."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from moorings_cli.check.rules import GATE_RULES
from moorings_cli.check.verdict import PREVIEW_FAILED, Finding, Verdict
from moorings_cli.exits import FINDINGS, FINE
from moorings_policy.rules import RULES

_SARIF_LEVELS = {"mandatory": "error", "advisory": "warning"}
_GITLAB_SEVERITIES = {"mandatory": "blocker", "advisory": "minor"}


def as_text(verdict: Verdict) -> str:
    lines = list(_plan_in_words(verdict))
    for each in verdict.findings:
        lines += ["", f"{each.level}: {each.rule}: {each.title} ({each.path}:{each.line})"]
        lines += [f"  {line}" for line in each.message.splitlines()]
    lines += ["", *verdict.not_checked, _conclusion(verdict)]
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", line) for line in lines)


def as_markdown(verdict: Verdict) -> str:
    lines = [f"## Moorings check\n\n**{_conclusion(verdict)}**\n"]
    lines += [f"- {_escaped(line)}" for line in (*_plan_in_words(verdict), *verdict.not_checked)]
    if verdict.findings:
        lines += ["", "| Level | Rule | Resource | Where | Finding |", "|---|---|---|---|---|"]
    for each in verdict.findings:
        cells = (each.level, each.rule, each.title, f"{each.path}:{each.line}", each.message)
        lines.append(f"| {' | '.join(map(_escaped, cells))} |")
    return "\n".join(lines)


def as_json(verdict: Verdict) -> str:
    report = {
        "passed": verdict.exit_code == FINE,
        "findings": [asdict(each) for each in verdict.findings],
        "steps": [
            {"urn": each.urn, "operation": each.operation, "cause": each.cause}
            for each in verdict.steps
        ],
        "notChecked": verdict.not_checked,
    }
    return json.dumps(report, indent=2)


def as_sarif(verdict: Verdict) -> str:
    summaries = {rule.id: rule.summary for rule in RULES} | {
        rule.id: rule.summary for rule in GATE_RULES
    }
    summaries[PREVIEW_FAILED] = "The preview ran to its end."
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in summaries.items()]
    invocation = {
        "executionSuccessful": verdict.exit_code in (FINE, FINDINGS),
        "toolExecutionNotifications": [
            {"level": "note", "message": {"text": each}} for each in verdict.not_checked
        ],
    }
    run = {
        "tool": {"driver": {"name": "Moorings", "version": version("moorings"), "rules": rules}},
        "invocations": [invocation],
        "results": [_sarif_result(each) for each in verdict.findings],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(each: Finding) -> dict[str, Any]:
    place = {"artifactLocation": {"uri": quote(each.path)}, "region": {"startLine": each.line}}
    # In SARIF, brackets make a link.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", f"{each.title}: {each.message}")
    return {
        "ruleId": each.rule,
        "level": _SARIF_LEVELS.get(each.level, "note"),
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"moorings/v1": each.fingerprint},
        "suppressions": [] if each.level in _SARIF_LEVELS else [{"kind": "external"}],
    }


def as_code_quality(verdict: Verdict) -> str:
    entries = [
        {
            "description": f"{each.title}: {each.message}",
            "check_name": each.rule,
            "fingerprint": each.fingerprint,
            "severity": _GITLAB_SEVERITIES.get(each.level, "info"),
            "location": {"path": each.path, "lines": {"begin": each.line}},
        }
        for each in verdict.findings
    ]
    return json.dumps(entries, indent=2)


FORMATS: dict[str, Callable[[Verdict], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
    "sarif": as_sarif,
    "gitlab": as_code_quality,
}


def _plan_in_words(verdict: Verdict) -> Iterator[str]:
    counts = Counter(each.operation for each in verdict.steps)
    totals = ", ".join(f"{count} to {operation}" for operation, count in sorted(counts.items()))
    if not any(each.rule == PREVIEW_FAILED for each in verdict.findings):
        yield f"Plan: {totals or 'no changes'}."
    for each in verdict.steps:
        if each.operation == "replace":
            yield f"{each.label} will be replaced, because {each.cause}."
        elif each.operation == "delete":
            yield f"{each.label} will be deleted."


def _conclusion(verdict: Verdict) -> str:
    if verdict.exit_code not in (FINE, FINDINGS):
        return "The preview failed, so nothing is vouched for."
    count = sum(each.level == "mandatory" for each in verdict.findings)
    return f"Failed, with {count} finding{'s' * (count > 1)}." if count else "Passed."


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>#+!|~&@$%^]", r"\\\g<0>", " ".join(text.split()))
