"""Serves the rules to the engine through the CrossGuard SDK."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pulumi_policy as sdk
from pulumi_policy.proxy import UnknownValueError

from moorings.properties import UNKNOWN
from moorings_policy.model import Resource, ResourceRule, Rule, Stack, StackRule
from moorings_policy.rules import RULES


class Pack:
    def __init__(self) -> None:
        # The engine shows stack rules only outputs, so the inputs are kept from resource rules.
        self._declared: dict[str, Resource] = {}

    def policies(self) -> list[sdk.Policy]:
        return [self._policy(rule) for rule in RULES]

    def _policy(self, rule: Rule) -> sdk.Policy:
        level = sdk.EnforcementLevel(rule.level)

        def judge_resource(args: sdk.ResourceValidationArgs, report: sdk.ReportViolation) -> None:
            assert isinstance(rule, ResourceRule)
            for message in rule.check(self._resource(args)):
                report(message, None)

        def judge_stack(args: sdk.StackValidationArgs, report: sdk.ReportViolation) -> None:
            assert isinstance(rule, StackRule)
            for resource, message in rule.check(Stack(map(self._related, args.resources))):
                report(message, resource.urn)

        if isinstance(rule, ResourceRule):
            return sdk.ResourceValidationPolicy(rule.id, rule.summary, judge_resource, level)
        return sdk.StackValidationPolicy(rule.id, rule.summary, judge_stack, level)

    def _resource(self, args: sdk.ResourceValidationArgs | sdk.PolicyResource) -> Resource:
        if args.urn not in self._declared:
            self._declared[args.urn] = Resource(
                urn=args.urn,
                type=args.resource_type,
                name=args.name,
                inputs=_plain(args.props),
                protect=args.opts.protect,
                delete_before_replace=bool(args.opts.delete_before_replace),
                ignore_changes=tuple(args.opts.ignore_changes),
            )
        return self._declared[args.urn]

    def _related(self, resource: sdk.PolicyResource) -> Resource:
        return replace(
            self._resource(resource),
            outputs=_plain(resource.props),
            parent=resource.parent.urn if resource.parent else None,
            sources={
                key: [source.urn for source in sources]
                for key, sources in resource.property_dependencies.items()
            },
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
    sdk.PolicyPack("moorings", Pack().policies())
