"""Serves the rules to the engine, over CrossGuard's analyzer protocol.

The policy SDK would decode every resource again for each rule, and abandon a rule at the first
unknown value. Here each is decoded once, into plain values.
"""

import gc
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from typing import Any

import grpc
from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import ParseDict
from pulumi.runtime.proto import analyzer_pb2 as wire
from pulumi.runtime.proto.analyzer_pb2_grpc import AnalyzerServicer, add_AnalyzerServicer_to_server
from pulumi.runtime.proto.plugin_pb2 import PluginInfo

from moorings.lifecycle import tables
from moorings.lifecycle.properties import UNKNOWN, is_unknown, revealed
from moorings_policy import approvals, team_rows, waivers
from moorings_policy.model import PACK_NAME, Declaration, Fault, Rule, Stack, crash_message
from moorings_policy.rules import RULES

# An exported pack is not installed, and the engine reads its version from its PulumiPolicy.yaml.
_VERSION = next((package.version for package in metadata.distributions(name=PACK_NAME)), "")
_REPORTER = Rule(waivers.REPORTER, "A finding that a waiver covers.", level="advisory")
_GATE_ONLY_RULES = [
    Rule(rule_id, "Only `moorings check` judges this.", level="advisory")
    for rule_id in waivers.GATE_RULE_IDS
]
# The engine passes on only the config of a policy, so each section of the file is listed as one.
_APPROVED = Rule(approvals.SECTION, "The steps that a team has approved.", level="advisory")
_TABLES = Rule(team_rows.SECTION, "A team's own rows for the tables.", level="advisory")
_LEVELS = {"advisory": wire.ADVISORY, "mandatory": wire.MANDATORY}
_CUSTOM_WITHOUT_PROVIDER = ("aws:", "command:", "oci:", "pulumi:")


class Pack(AnalyzerServicer):
    def __init__(self) -> None:
        self._levels = {rule.id: _LEVELS[rule.level] for rule in (*RULES, _REPORTER)}
        self._waivers: dict[str, waivers.Waivers] = {}
        self._approvals: dict[tuple[str, str, str], approvals.Approval] = {}
        self._config_errors: list[Any] = []
        # The engine shows stack rules only outputs, so each resource's inputs are kept for them.
        self._declared: dict[str, Declaration] = {}

    def GetAnalyzerInfo(self, _request: Any, _context: Any) -> Any:
        policies = [
            wire.PolicyInfo(
                name=rule.id,
                description=rule.summary,
                enforcementLevel=_LEVELS[rule.level],
                # `waivers.read` checks the shape, since it can name the nearest right key.
                configSchema=ParseDict({"properties": {"waive": {}}}, wire.PolicyConfigSchema()),
                policy_type=wire.POLICY_TYPE_RESOURCE if rule.resource else wire.POLICY_TYPE_STACK,
            )
            for rule in (*RULES, _REPORTER, _APPROVED, _TABLES, *_GATE_ONLY_RULES)
        ]
        return wire.AnalyzerInfo(
            name=PACK_NAME, version=_VERSION, supportsConfig=True, policies=policies
        )

    def GetPluginInfo(self, _request: Any, _context: Any) -> Any:
        return PluginInfo()

    def ConfigureStack(self, _request: Any, _context: Any) -> Any:
        return wire.AnalyzerStackConfigureResponse()

    def Remediate(self, _request: Any, _context: Any) -> Any:
        return wire.RemediateResponse()

    def Configure(self, request: Any, _context: Any) -> Any:
        for rule in (known for known in (*RULES, _REPORTER) if known.id in request.policyConfig):
            config = request.policyConfig[rule.id]
            remediates = config.enforcementLevel == wire.REMEDIATE
            self._levels[rule.id] = wire.MANDATORY if remediates else config.enforcementLevel
            try:
                self._waivers[rule.id] = waivers.read(rule.id, _plain_map(config.properties))
            except waivers.BadConfig as error:
                self._config_errors += self._unless_disabled(rule, "", str(error))
        for section, read in ((_APPROVED, self._read_approvals), (_TABLES, _add_rows)):
            try:
                read(_plain_map(request.policyConfig[section.id].properties))
            except waivers.BadConfig as error:
                self._config_errors.append(_diagnostic(section, wire.MANDATORY, "", str(error)))
        return Empty()

    def _read_approvals(self, config: Any) -> None:
        self._approvals = {
            (finding.rule, finding.resource, finding.case): approval
            for approval in sorted(approvals.read(config), key=lambda approval: approval.until)
            for finding in approval.of.findings
        }

    def Analyze(self, request: Any, _context: Any) -> Any:
        resource = self._declared[request.urn] = _resource(request)
        errors, self._config_errors = self._config_errors, []
        return wire.AnalyzeResponse(diagnostics=[*errors, *self._run(resource, resource.urn)])

    def AnalyzeStack(self, request: Any, _context: Any) -> Any:
        stack = Stack(self._with_relations(request.resources))
        return wire.AnalyzeResponse(diagnostics=list(self._run(stack)))

    def _with_relations(self, resources: Iterable[Any]) -> Iterator[Declaration]:
        """After a refresh, the engine also lists what the program no longer declares."""
        for stored in resources:
            if declared := self._declared.pop(stored.urn, None):
                outputs, dependencies = (
                    stored.properties.fields,
                    stored.propertyDependencies.items(),
                )
                yield replace(
                    declared,
                    id=_plain(outputs["id"]) if "id" in outputs else None,
                    parent=stored.parent or None,
                    sources={key: list(origins.urns) for key, origins in dependencies},
                )

    def _run(self, subject: Declaration | Stack, urn: str = "") -> Iterator[Any]:
        """A rule that crashes fails, whatever its level and waivers, and the others still run."""
        for rule in RULES:
            try:
                if self._levels[rule.id] != wire.DISABLED and (found := rule.check(subject)):
                    yield from self._findings(rule, found)
            except Exception as error:
                yield _diagnostic(rule, wire.MANDATORY, urn, crash_message(rule.id, error))

    def _findings(self, rule: Rule, found: list[tuple[Declaration, str]]) -> Iterator[Any]:
        given = self._waivers.get(rule.id)
        cases = waivers.pack_cases(
            (resource.urn, text.case if isinstance(text, Fault) else "") for resource, text in found
        )
        for (resource, message), case in zip(found, cases, strict=True):
            named = given.matching(resource.name, resource.urn) if given else []
            is_waived, note = waivers.outcome(named, case)
            approval = self._approvals.get((rule.id, resource.urn, case.name.lower()))
            if approval and not is_waived:
                is_waived, note = not approval.expired, f" {approval}"
            reporter, prefix = (_REPORTER, f"{rule.id}: ") if is_waived else (rule, "")
            yield from self._unless_disabled(
                reporter, resource.urn, prefix + message + note, case.name
            )

    def _unless_disabled(self, rule: Rule, urn: str, message: str, case: str = "") -> list[Any]:
        level = self._levels[rule.id]
        return [] if level == wire.DISABLED else [_diagnostic(rule, level, urn, message, case)]


def _diagnostic(rule: Rule, level: Any, urn: str, message: str, case: str = "") -> Any:
    return wire.AnalyzeDiagnostic(
        policyName=rule.id,
        policyPackName=PACK_NAME,
        policyPackVersion=_VERSION,
        description=rule.summary,
        message=f"{rule.heading(case)}\n{message}",
        urn=urn,
        enforcementLevel=level,
    )


def _add_rows(config: Any) -> None:
    tables.add_rows(team_rows.read(config))


def _resource(request: Any) -> Declaration:
    has_provider = request.HasField("provider")
    return Declaration(
        urn=request.urn,
        type=request.type,
        name=request.name,
        inputs=_plain_map(request.properties),
        protect=request.options.protect,
        delete_before_replace=request.options.deleteBeforeReplace,
        ignore_changes=tuple(request.options.ignoreChanges),
        provider=request.provider.urn,
        is_component=not (has_provider or request.type.startswith(_CUSTOM_WITHOUT_PROVIDER)),
    )


def _plain_map(struct: Any) -> Any:
    return revealed({key: _plain(value) for key, value in struct.fields.items()})


def _plain(value: Any) -> Any:
    match value.WhichOneof("kind"):
        case "struct_value":
            return _plain_map(value.struct_value)
        case "list_value":
            return list(map(_plain, value.list_value.values))
        case "null_value" | None:
            return None
        case kind:
            scalar = getattr(value, kind)
            return UNKNOWN if is_unknown(scalar) else scalar


def serve() -> None:
    gc.set_threshold(1_000_000)  # The collector would walk every resource as the stack grows.
    server = grpc.server(ThreadPoolExecutor(1), options=[("grpc.max_receive_message_length", -1)])
    add_AnalyzerServicer_to_server(Pack(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    with suppress(KeyboardInterrupt):  # That is how the engine ends it.
        server.wait_for_termination()
    server.stop(0)
