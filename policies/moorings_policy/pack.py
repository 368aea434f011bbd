"""Serves the rules to the engine through the CrossGuard SDK."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pulumi_policy as sdk
from pulumi_policy.proxy import UnknownValueError

from moorings.lifecycle.properties import UNKNOWN
from moorings_policy import waivers
from moorings_policy.model import Resource, Rule, Stack
from moorings_policy.rules import RULES

_Judge = Callable[[Any, sdk.ReportViolation], None]
_WHOLE_STACK = ""
_CUSTOM_WITHOUT_PROVIDER = ("aws:", "command:", "oci:", "pulumi:")


def _policy(
    name: str, summary: str, level: str, resource: _Judge | None, stack: _Judge | None
) -> sdk.Policy:
    # The waivers' shape is checked by `waivers.read`, which can name the nearest right key.
    common = (sdk.EnforcementLevel(level), sdk.PolicyConfigSchema({"waive": {}}))
    if resource and stack:
        return _BothKinds(name, summary, resource, stack, *common)
    if resource:
        return sdk.ResourceValidationPolicy(name, summary, resource, *common)
    return sdk.StackValidationPolicy(name, summary, stack, *common)


class _BothKinds(sdk.ResourceValidationPolicy, sdk.StackValidationPolicy):
    """One id and one config for a rule that judges both single resources and the stack."""

    def __init__(
        self, name: str, summary: str, resource: _Judge, stack: _Judge, *common: Any
    ) -> None:
        sdk.Policy.__init__(self, name, summary, *common)
        self._resource, self._stack = resource, stack

    def has_validation(self) -> bool:
        return True

    def has_remediation(self) -> bool:
        return False

    def validate(self, args: Any, report_violation: sdk.ReportViolation) -> None:
        judge = self._stack if isinstance(args, sdk.StackValidationArgs) else self._resource
        judge(args, report_violation)


class Pack:
    """The SDK calls each policy in turn. The last reports what was waived, and tidies up."""

    def __init__(self) -> None:
        self._in_hand: dict[str, Resource] = {}
        # The engine shows stack rules only outputs, so each resource's inputs are kept for them.
        self._declared: dict[str, Resource] = {}
        self._stack: Stack | None = None
        self._waived: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._misconfigured: set[str] = set()

    def policies(self) -> list[sdk.Policy]:
        rules = [
            _policy(
                rule.id,
                rule.summary,
                rule.level,
                partial(self._judge_resource, rule) if rule.resource else None,
                partial(self._judge_stack, rule) if rule.stack else None,
            )
            for rule in RULES
        ]
        summary = "A finding that a waiver covers."
        return [
            *rules,
            _policy(waivers.REPORTER, summary, "advisory", self._end_resource, self._end_stack),
        ]

    def _judge_resource(
        self, rule: Rule, args: sdk.ResourceValidationArgs, report: sdk.ReportViolation
    ) -> None:
        assert rule.resource is not None
        if args.urn not in self._in_hand:
            self._in_hand[args.urn] = self._declared[args.urn] = _resource(args)
        resource = self._in_hand[args.urn]
        findings = [(resource, message) for message in rule.resource(resource)]
        self._report(rule, args.urn, findings, args.get_config(), report)

    def _judge_stack(
        self, rule: Rule, args: sdk.StackValidationArgs, report: sdk.ReportViolation
    ) -> None:
        assert rule.stack is not None
        self._stack = self._stack or Stack(map(self._related, args.resources))
        self._report(rule, _WHOLE_STACK, rule.stack(self._stack), args.get_config(), report)

    def _report(
        self,
        rule: Rule,
        call: str,
        findings: Iterable[tuple[Resource, str]],
        config: Mapping[str, Any],
        report: sdk.ReportViolation,
    ) -> None:
        try:
            given = waivers.read(rule.id, config)
        except waivers.BadConfig as error:
            given = []
            if rule.id not in self._misconfigured:
                self._misconfigured.add(rule.id)
                report(str(error), None)
        for resource, message in findings:
            waiver = waivers.find(given, resource.name, resource.urn)
            if waiver is None:
                report(message, resource.urn)
            elif waiver.expired:
                report(f"{message} Its waiver expired on {waiver.until}.", resource.urn)
            else:
                self._waived[call].append((f"{rule.id}: {message} {waiver}", resource.urn))

    def _end_resource(self, args: sdk.ResourceValidationArgs, report: sdk.ReportViolation) -> None:
        self._in_hand.pop(args.urn, None)
        for message, urn in self._waived.pop(args.urn, []):
            report(message, urn)

    def _end_stack(self, args: sdk.StackValidationArgs, report: sdk.ReportViolation) -> None:
        self._stack = None
        self._declared.clear()
        for message, urn in self._waived.pop(_WHOLE_STACK, []):
            report(message, urn)

    def _related(self, resource: sdk.PolicyResource) -> Resource:
        return replace(
            self._declared.get(resource.urn) or _resource(resource),
            id=_read(resource.props, "id") if "id" in list(resource.props) else None,
            parent=resource.parent.urn if resource.parent else None,
            sources={
                key: [source.urn for source in sources]
                for key, sources in resource.property_dependencies.items()
            },
        )


def _resource(args: sdk.ResourceValidationArgs | sdk.PolicyResource) -> Resource:
    return Resource(
        urn=args.urn,
        type=args.resource_type,
        name=args.name,
        inputs=_plain(args.props),
        protect=args.opts.protect,
        delete_before_replace=bool(args.opts.delete_before_replace),
        ignore_changes=tuple(args.opts.ignore_changes),
        is_component=args.provider is None
        and not args.resource_type.startswith(_CUSTOM_WITHOUT_PROVIDER),
    )


def _plain(value: Any) -> Any:
    """The SDK's proxies abandon a rule at the first unknown value. Plain values do not."""
    if isinstance(value, Mapping):
        return {key: _read(value, key) for key in value}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_read(value, index) for index in range(len(value))]
    return value


def _read(container: Any, key: str | int) -> Any:
    try:
        return _plain(container[key])
    except UnknownValueError:
        return UNKNOWN


def serve() -> None:
    # The SDK rebuilds the whole stack for each rule, and the collector would walk it as it grows.
    gc.set_threshold(100_000)
    sdk.PolicyPack("moorings", Pack().policies())
