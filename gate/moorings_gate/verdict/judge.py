"""Runs the gate's rules, adds the pack's findings, and applies the config and `--allow`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from hashlib import sha256
from typing import get_args

from moorings.exits import COULD_NOT_RUN, FINDINGS, FINE, CouldNotRun
from moorings.lifecycle.urns import name_of, stack_of
from moorings.problems import codes_in
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.preview import PackFinding, Preview
from moorings_gate.model.source import SourceCode
from moorings_gate.rules import GATE_RULES
from moorings_gate.rules.model import GateRule
from moorings_gate.verdict.approving import Approving, command_for
from moorings_gate.verdict.finding import Finding, Level
from moorings_gate.verdict.pack_config import STALE_WAIVER, PackConfig
from moorings_gate.verdict.step_id import step_id
from moorings_gate.verdict.steps import Step, steps_of
from moorings_policy import team_rows
from moorings_policy.approvals import StoppedStep
from moorings_policy.model import crash_message
from moorings_policy.rules import RULES
from moorings_policy.waivers import Case, Waiver, outcome, pack_cases

PREVIEW_FAILED = "preview-failed"
REFUSED = "update-refused"
WARNING = "program-warning"

_LEVELS = get_args(Level)
_PACK_RULES = {rule.id for rule in RULES}


@dataclass(frozen=True)
class Verdict:
    findings: Sequence[Finding]
    steps: Sequence[Step]
    not_checked: Sequence[str]
    exit_code: int
    warnings: Sequence[Finding] = ()
    """The program's own warnings, which never fail the check."""
    stopped: Sequence[StoppedStep] = ()
    """The steps that `moorings approve` can approve."""
    stack: str = ""
    """The stack's name. It is empty if the preview failed before it listed a resource."""

    @property
    def reported(self) -> list[Finding]:
        return [*self.findings, *self.warnings]


def judge(
    preview: Preview,
    source: SourceCode,
    config: PackConfig,
    allowed: Sequence[str] = (),
    options: Sequence[str] = (),
) -> Verdict:
    """`options` are those that `moorings approve` needs to find the same project and config."""
    with team_rows.added(config.rows):
        return _verdict(preview, source, config, allowed, options)


def _verdict(
    preview: Preview,
    source: SourceCode,
    config: PackConfig,
    allowed: Sequence[str],
    options: Sequence[str],
) -> Verdict:
    plan = preview.plan
    rules = [
        rule
        for rule in GATE_RULES
        if config.level(rule.id) != "disabled" and rule.id not in preview.inapplicable
    ]
    not_checked = {
        rule: reason
        for rule, reason in preview.not_checked.items()
        if config.level(rule) != "disabled"
    }
    unchecked = [rule for rule in rules if rule.reads_option in plan.hidden_options]
    not_checked |= {
        rule.id: f"not checked, since it needs Pulumi {plan.hidden_options[rule.reads_option]}."
        for rule in unchecked
    }
    waiving = _Waiving(config, source)
    heading = REFUSED if preview.refused else PREVIEW_FAILED
    failures = [_failure("", heading, error) for error in preview.errors]
    from_gate = []
    for rule in (rule for rule in rules if rule not in unchecked):
        try:
            for change, message in rule.check(plan):
                case = _case(rule, plan, change)
                from_gate += [waiving.finding(change.urn, rule.id, message, case, rule.waived_with)]
        except Exception as error:
            failures.append(_failure("", rule.id, crash_message(rule.id, error)))
    found = set(_pack_findings(preview.pack_findings, waiving))
    approving = Approving(plan, config.approvals, from_gate)
    # After a failure or a crash, findings are missing, so an unused waiver proves nothing.
    if not failures and not any(finding.codes for finding in found):
        from_gate = _allowing(from_gate, allowed)
        found.update(waiving.stale(plan, [*not_checked, *preview.inapplicable]))
        found.update(approving.spent() if config.level(STALE_WAIVER) != "disabled" else ())
    findings = approving.applied([*found.union(from_gate)])
    findings.sort(key=lambda entry: (_LEVELS.index(entry.level), entry))
    steps = [] if failures else steps_of(plan, source)
    stopped = {} if failures else approving.stopped(findings, steps)
    findings = [
        replace(finding, approve=command_for(stopped[finding], options))
        if finding in stopped
        else finding
        for finding in findings
    ]
    findings += failures
    warnings = [Finding(urn, WARNING, "advisory", text) for urn, text in preview.warnings]

    exit_code = FINDINGS if any(finding.level == "mandatory" for finding in findings) else FINE
    return Verdict(
        findings=list(_located(findings, plan, source)),
        steps=steps,
        not_checked=_by_reason(not_checked),
        exit_code=COULD_NOT_RUN if preview.errors and not preview.refused else exit_code,
        warnings=list(_located(warnings, plan, source)),
        stopped=list({step.step: step for step in stopped.values()}.values()),
        stack=next((stack_of(urn).rpartition("/")[2] for urn in plan.by_urn), ""),
    )


def _by_reason(not_checked: Mapping[str, str]) -> list[str]:
    return [
        f"{', '.join(rule for rule in not_checked if not_checked[rule] == reason)}: {reason}"
        for reason in dict.fromkeys(not_checked.values())
    ]


def _failure(urn: str, rule: str, message: str) -> Finding:
    return Finding(urn, rule, "mandatory", message, codes=tuple(dict.fromkeys(codes_in(message))))


def _case(rule: GateRule, plan: Plan, change: PlannedChange) -> Case:
    if not rule.judges_a_step:
        return Case()
    return Case(change.operation, step_id(plan, change), change.operation in rule.grave_operations)


class _Waiving:
    """Gives each finding its level, and notes which waivers were needed."""

    def __init__(self, config: PackConfig, source: SourceCode) -> None:
        self._config, self._source = config, source
        self._needed: set[tuple[str, Waiver]] = set()

    def finding(
        self, urn: str, rule: str, message: str, case: Case, pack_rules: Sequence[str] = ()
    ) -> Finding:
        # A pack rule's waiver names one of the pack's cases, so its case is not compared.
        usable = {(rule, waiver): waiver for waiver in self._matching(rule, urn)} | {
            (pack_rule, waiver): replace(waiver, case="")
            for pack_rule in pack_rules
            for waiver in self._matching(pack_rule, urn)
            if not (waiver.is_baseline or case.must_be_named)
        }
        self._needed.update(key for key, waiver in usable.items() if waiver.covers(case))
        is_waived, note = outcome(list(usable.values()), case)
        level: Level = "waived" if is_waived else self._level(rule)
        message = self._source.spelled(message, urn) + note
        return Finding(urn, rule, level, message, case=case.name, step=case.step)

    def _matching(self, rule: str, urn: str) -> list[Waiver]:
        given = self._config.waivers_by_rule.get(rule)
        return given.matching(name_of(urn), urn) if given else []

    def stale(self, plan: Plan, unchecked: Sequence[str]) -> Iterator[Finding]:
        stack = next(iter(plan.by_urn), "").partition("::")[0]
        for rule, given in self._config.waivers_by_rule.items():
            if rule in unchecked or "disabled" in map(self._config.level, (STALE_WAIVER, rule)):
                continue
            for waiver in given.entries:
                # One file may serve several stacks.
                named_stack = waiver.resource.partition("::")[0]
                is_here = not named_stack.startswith("urn:") or fnmatchcase(stack, named_stack)
                if is_here and (rule, waiver) not in self._needed:
                    message = (
                        f"The waiver of {rule} for {waiver.resource} covers no finding. Remove it, "
                        "unless another stack needs it."
                    )
                    yield Finding("", STALE_WAIVER, self._level(STALE_WAIVER), message)

    def _level(self, rule: str) -> Level:
        return "mandatory" if self._config.level(rule) == "mandatory" else "advisory"


def _located(findings: Sequence[Finding], plan: Plan, source: SourceCode) -> Iterator[Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        # The fingerprint omits the message and the line, so an edit elsewhere leaves it alone.
        seen[finding.rule, finding.urn] += 1
        identity = f"{finding.rule} {finding.urn} {seen[finding.rule, finding.urn]}"
        path, line = source.position(plan, finding.urn)
        fingerprint = sha256(identity.encode()).hexdigest()
        label = _label(plan, finding.urn)
        yield replace(finding, path=path, line=line, fingerprint=fingerprint, label=label)


def _label(plan: Plan, urn: str) -> str:
    change = plan.by_urn.get(urn)
    return plan.distinct_label(change) if change and len(plan.namesakes(change)) > 1 else ""


def _pack_findings(reported: Sequence[PackFinding], waiving: _Waiving) -> Iterator[Finding]:
    cases = pack_cases(((found.urn, found.rule), found.case) for found in reported)
    for found, case in zip(reported, cases, strict=True):
        if not found.is_advisory:  # A crashed rule, or a mandatory rule of another pack.
            yield _failure(found.urn, found.rule, found.message)
        elif found.rule in _PACK_RULES:
            finding = waiving.finding(found.urn, found.rule, found.message, case)
            only_advises = found.is_latent and finding.level == "mandatory"
            yield replace(finding, level="advisory") if only_advises else finding
        else:
            yield Finding(found.urn, found.rule, "advisory", found.message)


def _allowing(findings: list[Finding], names: Sequence[str]) -> list[Finding]:
    """Each name must accept exactly one step, so that none can be left in a pipeline."""
    stopped = {finding.urn for finding in findings if finding.level == "mandatory"}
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
        replace(finding, level="allowed")
        if finding.urn in accepted and finding.level == "mandatory"
        else finding
        for finding in findings
    ]
