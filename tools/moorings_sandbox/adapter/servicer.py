"""Pulumi's resource provider protocol."""

import functools
from collections.abc import Callable
from typing import Any

import grpc
from google.protobuf import any_pb2, empty_pb2
from google.protobuf.json_format import MessageToDict
from google.rpc import status_pb2
from pulumi.runtime.proto import plugin_pb2, provider_pb2_grpc
from pulumi.runtime.proto import provider_pb2 as protocol

from moorings.properties import format_path, revealed
from moorings_sandbox.adapter import AdapterError, inputs, values
from moorings_sandbox.adapter.catalogue import PROVIDER, Catalogue
from moorings_sandbox.adapter.plugin import TerraformPlugin, pack, unpack
from moorings_sandbox.adapter.resource import Plan, Properties, Resource

_Method = Callable[["Servicer", Any, grpc.ServicerContext], Any]
_ENGINE_SETTINGS = ("version", "pluginDownloadURL")


def _reporting_errors(method: _Method) -> _Method:
    @functools.wraps(method)
    def serve(self: "Servicer", request: Any, context: grpc.ServicerContext) -> Any:
        try:
            return method(self, request, context)
        except AdapterError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))

    return serve


class Servicer(provider_pb2_grpc.ResourceProviderServicer):
    def __init__(self, plugin: TerraformPlugin, catalogue: Catalogue) -> None:
        self._plugin = plugin
        self._catalogue = catalogue

    def GetPluginInfo(self, request: Any, context: Any) -> Any:
        return plugin_pb2.PluginInfo(version=self._catalogue.sdk_version)

    def Cancel(self, request: Any, context: Any) -> Any:
        return empty_pb2.Empty()

    def CheckConfig(self, request: Any, context: Any) -> Any:
        return protocol.CheckResponse(inputs=request.news)

    @_reporting_errors
    def Configure(self, request: Any, context: Any) -> Any:
        given = MessageToDict(request.args)
        settings = {key: revealed(given[key]) for key in given if key not in _ENGINE_SETTINGS}
        config = pack(values.to_terraform(settings, self._catalogue[PROVIDER].shape))
        self._plugin.call("PrepareProviderConfig", config=config)
        self._plugin.call("Configure", terraform_version="1.11.0", config=config)
        # By not accepting secrets, this leaves the engine to carry them from inputs to outputs.
        return protocol.ConfigureResponse(supportsPreview=True)

    @_reporting_errors
    def Invoke(self, request: Any, context: Any) -> Any:
        binding = self._catalogue[request.tok]
        config = pack(values.to_terraform(MessageToDict(request.args), binding.shape))
        self._plugin.call("ValidateDataSourceConfig", type_name=binding.type_name, config=config)
        response = self._plugin.call("ReadDataSource", type_name=binding.type_name, config=config)
        return protocol.InvokeResponse(
            **{"return": values.to_pulumi(unpack(response.state), binding.shape)}
        )

    @_reporting_errors
    def Check(self, request: Any, context: Any) -> Any:
        resource = self._resource(request)
        news, olds = MessageToDict(request.news), MessageToDict(request.olds)
        name = request.urn.split("::", 3)[3]
        news = inputs.auto_named(news, olds, resource.shape, name, request.randomSeed)
        return protocol.CheckResponse(
            inputs=values.with_secrets(news, resource.shape),
            failures=[protocol.CheckFailure(reason=problem) for problem in resource.problems(news)],
        )

    @_reporting_errors
    def Diff(self, request: Any, context: Any) -> Any:
        resource = self._resource(request)
        changes = resource.diff(_plan_update(resource, request))
        replaces = {str(path[0]) for path, kind in changes.items() if kind.endswith("_REPLACE")}
        return protocol.DiffResponse(
            changes=protocol.DiffResponse.DIFF_SOME if changes else protocol.DiffResponse.DIFF_NONE,
            diffs=sorted({str(path[0]) for path in changes}),
            replaces=sorted(replaces),
            detailedDiff={
                format_path(path): protocol.PropertyDiff(
                    kind=protocol.PropertyDiff.Kind.Value(kind)
                )
                for path, kind in changes.items()
            },
            hasDetailedDiff=True,
            # Two resources of one name cannot stand side by side.
            deleteBeforeReplace=bool(replaces)
            and "name" not in replaces
            and inputs.has_fixed_name(MessageToDict(request.news)),
        )

    @_reporting_errors
    def Create(self, request: Any, context: Any) -> Any:
        resource = self._resource(request)
        plan = resource.plan(None, MessageToDict(request.properties), request.timeout)
        state = _carry_out(resource, plan, request.preview, context)
        return protocol.CreateResponse(
            id="" if request.preview else _id(state),
            properties=values.with_secrets(state, resource.shape),
        )

    @_reporting_errors
    def Update(self, request: Any, context: Any) -> Any:
        resource = self._resource(request)
        plan = _plan_update(resource, request, request.timeout)
        state = _carry_out(resource, plan, request.preview, context)
        return protocol.UpdateResponse(properties=values.with_secrets(state, resource.shape))

    @_reporting_errors
    def Delete(self, request: Any, context: Any) -> Any:
        resource = self._resource(request)
        _, problems = resource.apply(resource.plan_deletion(MessageToDict(request.properties)))
        if problems:
            raise AdapterError("; ".join(problems))
        return empty_pb2.Empty()

    @_reporting_errors
    def Read(self, request: Any, context: Any) -> Any:
        resource = self._resource(request)
        stored = MessageToDict(request.properties)
        state = resource.read({"id": request.id, **stored}) if stored else resource.find(request.id)
        if state is None:
            return protocol.ReadResponse()
        if stored:
            implied = inputs.refreshed(MessageToDict(request.inputs), state)
        else:
            implied = inputs.imported(state, resource.shape)
            implied.pop("id", None)
        return protocol.ReadResponse(
            id=_id(state),
            properties=values.with_secrets(state, resource.shape),
            inputs=values.with_secrets(implied, resource.shape),
        )

    def _resource(self, request: Any) -> Resource:
        token = request.urn.split("::")[2].rpartition("$")[2]
        return Resource(self._plugin, self._catalogue[token])


def _plan_update(resource: Resource, request: Any, timeout: float = 0) -> Plan:
    state = MessageToDict(request.olds)
    plan = resource.plan(state, MessageToDict(request.news), timeout)
    return resource.ignoring(plan, state, request.ignoreChanges)


def _carry_out(resource: Resource, plan: Plan, preview: bool, context: Any) -> Properties:
    if preview:
        planned: Properties = values.to_pulumi(plan.planned, resource.shape)
        return planned
    state, problems = resource.apply(plan)
    message = "; ".join(problems)
    if state is None:
        raise AdapterError(message)
    if problems:
        # The resource exists, so the engine must record it although the step failed.
        detail = any_pb2.Any()
        detail.Pack(
            protocol.ErrorResourceInitFailed(
                id=_id(state),
                properties=values.with_secrets(state, resource.shape),
                reasons=problems,
            )
        )
        code = grpc.StatusCode.UNKNOWN.value[0]
        status = status_pb2.Status(code=code, message=message, details=[detail])
        context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        raise AdapterError(message)
    return state


def _id(state: Properties) -> str:
    return str(state.get("id") or state.get("arn") or state.get("name") or "missing ID")
