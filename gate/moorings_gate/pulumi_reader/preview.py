"""Reads the output of a preview: its plan, the pack's findings, and any errors."""

import gc
import json
import re
from collections.abc import Sequence
from typing import Any

from moorings.problems import codes_in, means_could_not_run
from moorings_gate.model.plan import Plan
from moorings_gate.model.preview import PackFinding, Preview
from moorings_gate.pulumi_reader.digest import read_plan
from moorings_gate.pulumi_reader.phrases import Phrase
from moorings_policy.model import PACK_NAME, case_in

_COLOUR = re.compile(r"<\{%.*?%\}>|\x1b\[[0-9;]*m")
_NOTICE = re.compile(r"^warning: .*\n?", re.MULTILINE)
_AFTER_A_ROTATION = (
    "The refresh uses the provider settings that the last update stored. If those credentials "
    "have been replaced, store the new ones, which touches no cloud resource:\n"
    "pulumi up --refresh=false --target '**pulumi:providers:**'"
)
_PAST_PROTECTION = (
    "No approval lifts that protection. If the step is meant, drop the option for this stack, and "
    "approve what `moorings check` then stops. A delete needs that as an update of its own."
)
_SECRET_TRIGGER = (
    "Pulumi crashed while it printed the plan, as it does when a replacement trigger is a secret. "
    "Use a trigger that is not secret, such as a version number, and deploy that first."
)


def read_preview(
    code: int, stdout: str, stderr: str, events: Sequence[dict[str, Any]], cli: tuple[int, ...]
) -> Preview:
    gc.set_threshold(1_000_000)  # The collector would walk the whole plan, again and again.
    findings = [_pack_finding(event["policyEvent"]) for event in events if "policyEvent" in event]
    stderr = _NOTICE.sub("", _plain(stderr)).removeprefix("error: ")
    try:
        digest = json.loads(stdout)
        plan = read_plan(digest, cli)
        # The YAML host reports a mistake in a program as plain output.
        printed = [entry["message"] for entry in _diagnostics(digest, "info#err")]
        stderr += _NOTICE.sub("", _plain("".join(printed)))
        failures, warnings = _messages(digest, "error"), _messages(digest, "warning")
    except (ValueError, LookupError, TypeError, AttributeError):
        reason = _SECRET_TRIGGER if Phrase.SECRET_TRIGGER_PANIC.is_in(stderr) else stderr
        return Preview(Plan({}), findings, [reason or "The engine's output cannot be read."])

    errors = list(dict.fromkeys(text for _, text in failures))
    program_exited = Phrase.PROGRAM_EXITED.is_in(*errors)
    causes = [
        error
        for error in errors
        if not (Phrase.PREVIEW_FAILED.is_in(error) or Phrase.PROGRAM_EXITED.is_in(error))
    ]
    # A program that logs an error and exits, as it does for a RunError, stops on purpose.
    gave_a_reason = program_exited and bool(causes)
    stopped_by_pack = not all(finding.is_advisory for finding in findings)
    unexplained = code != 0 and (program_exited or not stopped_by_pack)
    if not causes and (unexplained or not plan.changes):
        causes = [stderr or "; ".join(errors) or "It has no steps."]
    refused = _is_refusal(causes, gave_a_reason)
    causes = [re.sub(Phrase.COMPONENT_PROBLEM.value, r"\1: ", cause) for cause in causes]
    causes = [
        f"{cause}\n{_PAST_PROTECTION}" if Phrase.PROTECTED.is_in(cause) else cause
        for cause in causes
    ]
    if causes and _provider_failed_in_refresh(plan, [urn for urn, _ in failures], stderr):
        return Preview(plan, findings, [f"{causes[0]}\n{_AFTER_A_ROTATION}", *causes[1:]])
    notable = {(urn, text) for urn, text in warnings if not Phrase.ROUTINE_WARNING.is_in(text)}
    return Preview(plan, findings, causes, refused, sorted(notable))


def _is_refusal(errors: Sequence[str], program_gave_a_reason: bool) -> bool:
    """Our errors are judged by their codes. Pulumi's and the program's own have none."""
    uncoded = [error for error in errors if not codes_in(error)]
    if any(map(means_could_not_run, errors)) or Phrase.PROGRAM_CRASHED.is_in(*uncoded):
        return False
    return any(map(codes_in, errors)) or program_gave_a_reason or Phrase.PROTECTED.is_in(*uncoded)


def _pack_finding(event: dict[str, Any]) -> PackFinding:
    heading, _, message = _plain(event["message"]).partition("\n")
    urn, is_advisory = event.get("resourceUrn", ""), event["enforcementLevel"] == "advisory"
    if (pack := event["policyPackName"]) != PACK_NAME:
        # Its pack's name keeps a team's rule apart from one of ours with the same id.
        text = f"{heading}\n{message}".strip()
        return PackFinding(urn, f"{pack}/{event['policyName']}", "", text, is_advisory)
    return PackFinding(urn, event["policyName"], case_in(heading), message or heading, is_advisory)


def _diagnostics(digest: dict[str, Any], severity: str) -> list[dict[str, Any]]:
    return [entry for entry in digest.get("diagnostics") or [] if entry["severity"] == severity]


def _messages(digest: dict[str, Any], severity: str) -> list[tuple[str, str]]:
    return [
        (entry.get("urn") or "", _plain(entry["message"]).removeprefix(f"{severity}: "))
        for entry in _diagnostics(digest, severity)
    ]


def _provider_failed_in_refresh(plan: Plan, failed_urns: list[str], stderr: str) -> bool:
    program_ran = any(change.new for change in plan.by_urn.values())
    by_provider = any(change.stored.get("custom") for change in plan.named(failed_urns))
    return not program_ran and (by_provider or Phrase.PROVIDER_NOT_LOADED.is_in(stderr))


def _plain(message: str) -> str:
    return _COLOUR.sub("", message).strip()
