"""Runs the pack's rules on a plan's declarations, with no engine."""

from collections.abc import Collection, Iterator, Sequence

from moorings_gate.model.preview import PackFinding
from moorings_policy.model import Declaration, Fault, Rule, Stack, crash_message
from moorings_policy.rules import RULES

NOT_FOR_TERRAFORM = {
    # `prevent_destroy` goes with its block, so it stops no removal or rename. The gate does.
    "data-is-protected",
    # Terraform rejects a path that its schema lacks.
    "ignore-path-is-effective",
    # These are about Pulumi's commands, and an update that was not refreshed.
    "no-destroy-hook-on-replace",
    "ignored-security-list-is-frozen",
    # These are the gate's, about Pulumi's options, stored inputs and applies.
    "replace-on-changes-is-explicit",
    "edit-makes-a-step",
    "delete-is-real",
}
READ_LIFECYCLE = {
    "boot-data-not-ignored",
    "scaled-capacity-is-ignored",
    "field-has-one-owner",
    "security-list-rules-are-ignored",
    "ignored-list-is-not-declared",
    "attached-host-deletes-first",
}
"""The rules that go by `lifecycle` blocks, which only the files show."""


def pack_findings(
    declarations: Sequence[Declaration],
    disabled: Collection[str],
    without_files: Collection[str],
    latent: Collection[str],
) -> Iterator[PackFinding]:
    """`without_files` and `latent` hold URNs. Findings on the latter only advise."""
    subjects: list[Declaration | Stack] = [*declarations, Stack(declarations)]
    for rule in RULES:
        if rule.id in NOT_FOR_TERRAFORM or rule.id in disabled:
            continue
        for urn, message, crashed in _run(rule, subjects):
            if crashed or not (rule.id in READ_LIFECYCLE and urn in without_files):
                case = message.case if isinstance(message, Fault) else ""
                yield PackFinding(urn, rule.id, case, str(message), not crashed, urn in latent)


def _run(rule: Rule, subjects: Sequence[Declaration | Stack]) -> list[tuple[str, str, bool]]:
    try:
        found = (finding for subject in subjects for finding in rule.check(subject))
        return [(resource.urn, message, False) for resource, message in found]
    except Exception as error:
        return [("", crash_message(rule.id, error), True)]
