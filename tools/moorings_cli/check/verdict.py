"""Brings the pack's findings and the gate's together, with waivers and allowances."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Literal

from moorings_cli.check.causes import explain
from moorings_cli.check.pack_config import PackConfig
from moorings_cli.check.plan import Plan
from moorings_cli.check.preview import Preview, plain
from moorings_cli.check.rules import GATE_RULES, GateRule
from moorings_cli.check.source import Source
from moorings_cli.engine import name_of
from moorings_cli.exits import COULD_NOT_RUN, FINDINGS, FINE, CouldNotRun
from moorings_policy import waivers

PREVIEW_FAILED = "preview-failed"

Level = Literal["mandatory", "advisory", "waived", "allowed"]


@dataclass(frozen=True, order=True)
class Finding:
    urn: str
    rule: str
    level: Level
    message: str
    path: str = ""
    line: int = 1
    fingerprint: str = ""

    @property
    def title(self) -> str:
        return name_of(self.urn) or "the stack"


@dataclass(frozen=True)
class Step:
    urn: str
    label: str
    operation: str
    cause: str
    """For a replacement or an update."""


@dataclass(frozen=True)
class Verdict:
    findings: Sequence[Finding]
    steps: Sequence[Step]
    not_checked: Sequence[str]
    exit_code: int


def judge(
    preview: Preview, source: Source, config: PackConfig, allowed: Sequence[str] = ()
) -> Verdict:
    plan = preview.plan
    rules = [rule for rule in GATE_RULES if rule.reads_option not in plan.hidden_options]
    from_gate = [each for rule in rules for each in _gate_findings(rule, preview, config)]
    if not preview.errors:
        from_gate = _allowing(from_gate, allowed)
    judged = sorted({*map(_pack_finding, preview.policy_events), *from_gate})
    findings = [replace(each, message=_spelled(each.message, source)) for each in judged]
    findings += [Finding("", PREVIEW_FAILED, "mandatory", error) for error in preview.errors]

    exit_code = FINDINGS if any(each.level == "mandatory" for each in findings) else FINE
    if preview.errors and not preview.refused:
        exit_code = COULD_NOT_RUN
    changes = [each for each in plan.by_urn.values() if each.operation != "same"]
    return Verdict(
        findings=list(_located(findings, plan, source)),
        steps=[
            Step(
                each.urn,
                each.label,
                each.operation,
                source.spelled(explain(plan, each))
                if each.operation in ("replace", "update")
                else "",
            )
            for each in changes
        ],
        not_checked=[
            f"{rule.id}: not checked, since it needs Pulumi {version}."
            for rule in GATE_RULES
            if (version := plan.hidden_options.get(rule.reads_option))
        ],
        exit_code=exit_code,
    )


def _spelled(message: str, source: Source) -> str:
    ours, waived, users_reason = message.partition(" Waived")
    return source.spelled(ours) + waived + users_reason


def _located(findings: Sequence[Finding], plan: Plan, source: Source) -> Iterator[Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    for each in findings:
        # Neither the wording nor the line is in it, so an edit elsewhere makes no new finding.
        seen[each.rule, each.urn] += 1
        identity = f"{each.rule} {each.urn} {seen[each.rule, each.urn]}"
        path, line = source.position(plan, each.urn)
        yield replace(each, path=path, line=line, fingerprint=sha256(identity.encode()).hexdigest())


def _pack_finding(event: dict[str, Any]) -> Finding:
    # The SDK puts the rule's summary on a line before the message.
    summary, _, message = plain(event["message"]).partition("\n")
    urn, rule = event.get("resourceUrn", ""), event["policyName"]
    if rule == waivers.REPORTER:
        rule, _, message = message.partition(": ")
        return Finding(urn, rule, "waived", message)
    level: Level = "advisory" if event["enforcementLevel"] == "advisory" else "mandatory"
    return Finding(urn, rule, level, message or summary)


def _gate_findings(rule: GateRule, preview: Preview, config: PackConfig) -> Iterator[Finding]:
    given = [waiver for twin in rule.waived_with for waiver in config.waivers_by_rule.get(twin, [])]
    for change, message in rule.check(preview.plan):
        waiver = waivers.find(given, change.name, change.urn)
        if waiver and not waiver.expired:
            yield Finding(change.urn, rule.id, "waived", f"{message} {waiver}")
        else:
            yield Finding(change.urn, rule.id, "mandatory", message)


def _allowing(findings: list[Finding], names: Sequence[str]) -> list[Finding]:
    """Each name must accept exactly one step, so that none can be left in a pipeline."""
    stopped = {each.urn for each in findings if each.level == "mandatory"}
    accepted = set()
    for name in names:
        urns = sorted(urn for urn in stopped if name in (urn, name_of(urn)))
        if not urns:
            raise CouldNotRun(f"--allow {name} names no step that the gate stops. Remove it.")
        if len(urns) > 1:
            raise CouldNotRun(
                "\n  ".join([f"--allow {name} names several steps. Give one URN:", *urns])
            )
        accepted |= set(urns)
    return [replace(each, level="allowed") if each.urn in accepted else each for each in findings]
