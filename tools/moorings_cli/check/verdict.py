"""Brings the pack's findings and the gate's together, with waivers and allowances."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from hashlib import sha256
from typing import Any, Literal, get_args

from moorings_cli.check.pack_config import STALE_WAIVER, PackConfig
from moorings_cli.check.plan import Plan
from moorings_cli.check.preview import Preview, plain
from moorings_cli.check.rules import GATE_RULES
from moorings_cli.check.source import Source
from moorings_cli.check.steps import Step, steps_of
from moorings_cli.engine import name_of
from moorings_cli.exits import COULD_NOT_RUN, FINDINGS, FINE, CouldNotRun
from moorings_policy.rules import RULES
from moorings_policy.waivers import Waiver

PREVIEW_FAILED = "preview-failed"
REFUSED = "update-refused"

Level = Literal["mandatory", "advisory", "waived", "allowed"]

_LEVELS = get_args(Level)
_PACK_RULES = {rule.id for rule in RULES}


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
class Verdict:
    findings: Sequence[Finding]
    steps: Sequence[Step]
    not_checked: Sequence[str]
    exit_code: int


def judge(
    preview: Preview, source: Source, config: PackConfig, allowed: Sequence[str] = ()
) -> Verdict:
    plan = preview.plan
    rules = [rule for rule in GATE_RULES if config.level(rule.id) != "disabled"]
    unchecked = [rule for rule in rules if rule.reads_option in plan.hidden_options]
    waiving = _Waiving(config, source)
    from_gate = [
        waiving.finding(change.urn, rule.id, message, rule.waived_with)
        for rule in rules
        if rule not in unchecked
        for change, message in rule.check(plan)
    ]
    found = {_pack_finding(each, waiving) for each in preview.policy_events}
    if preview.errors:
        heading = REFUSED if preview.refused else PREVIEW_FAILED
        failures = [Finding("", heading, "mandatory", error) for error in preview.errors]
    else:
        from_gate, failures = _allowing(from_gate, allowed), []
        found.update(waiving.stale(plan, [rule.id for rule in unchecked]))
    findings = sorted({*found, *from_gate}, key=lambda each: (_LEVELS.index(each.level), each))
    findings += failures

    exit_code = FINDINGS if any(each.level == "mandatory" for each in findings) else FINE
    return Verdict(
        findings=list(_located(findings, plan, source)),
        steps=[] if preview.errors else steps_of(plan, source),
        not_checked=[
            f"{rule.id}: not checked, since it needs Pulumi "
            f"{plan.hidden_options[rule.reads_option]}."
            for rule in unchecked
        ],
        exit_code=COULD_NOT_RUN if preview.errors and not preview.refused else exit_code,
    )


class _Waiving:
    """Gives each finding its level, and notes which waivers were needed."""

    def __init__(self, config: PackConfig, source: Source) -> None:
        self._config, self._source = config, source
        self._needed: set[tuple[str, Waiver]] = set()

    def finding(self, urn: str, rule: str, message: str, twins: Sequence[str] = ()) -> Finding:
        message = self._source.spelled(message)
        named = [
            (key, each)
            for key in (rule, *twins)
            if key in self._config.waivers_by_rule
            for each in self._config.waivers_by_rule[key].naming(name_of(urn), urn)
            if key == rule or not each.is_baseline
        ]
        self._needed.update(named)
        waiver = min((each for _, each in named), key=lambda each: each.expired, default=None)
        level: Level = "waived" if waiver and not waiver.expired else self._level(rule)
        return Finding(urn, rule, level, f"{message} {waiver}" if waiver else message)

    def stale(self, plan: Plan, unchecked: Sequence[str]) -> Iterator[Finding]:
        stack = next(iter(plan.by_urn), "").partition("::")[0]
        for rule, given in self._config.waivers_by_rule.items():
            if rule in unchecked or "disabled" in map(self._config.level, (STALE_WAIVER, rule)):
                continue
            for each in given.entries:
                # One file may serve several stacks.
                named_stack = each.resource.partition("::")[0]
                is_elsewhere = named_stack.startswith("urn:") and not fnmatchcase(
                    stack, named_stack
                )
                if (rule, each) not in self._needed and not is_elsewhere:
                    message = (
                        f"The waiver of {rule} for {each.resource} covers no finding. Remove it, "
                        "unless another stack needs it."
                    )
                    yield Finding("", STALE_WAIVER, self._level(STALE_WAIVER), message)

    def _level(self, rule: str) -> Level:
        return "mandatory" if self._config.level(rule) == "mandatory" else "advisory"


def _located(findings: Sequence[Finding], plan: Plan, source: Source) -> Iterator[Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    for each in findings:
        # Neither the wording nor the line is in it, so an edit elsewhere makes no new finding.
        seen[each.rule, each.urn] += 1
        identity = f"{each.rule} {each.urn} {seen[each.rule, each.urn]}"
        path, line = source.position(plan, each.urn)
        yield replace(each, path=path, line=line, fingerprint=sha256(identity.encode()).hexdigest())


def _pack_finding(event: dict[str, Any], waiving: _Waiving) -> Finding:
    # A pack puts the rule's summary on a line before the message.
    summary, _, message = plain(event["message"]).partition("\n")
    urn, rule = event.get("resourceUrn", ""), event["policyName"]
    if rule in _PACK_RULES and event["enforcementLevel"] == "advisory":
        return waiving.finding(urn, rule, message or summary)
    # An organisation enforces this one, and only it can waive it.
    level: Level = "advisory" if event["enforcementLevel"] == "advisory" else "mandatory"
    return Finding(urn, rule, level, message or summary)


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
    return [
        replace(each, level="allowed")
        if each.urn in accepted and each.level == "mandatory"
        else each
        for each in findings
    ]
