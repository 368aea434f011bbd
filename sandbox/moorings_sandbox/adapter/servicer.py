"""Pulumi's resource provider protocol."""

from collections.abc import Callable
from typing import Any

import grpc
from google.protobuf import any_pb2, empty_pb2
from google.protobuf.json_format import MessageToDict, ParseDict
from google.rpc import status_pb2

from moorings.lifecycle.properties import revealed
from moorings_sandbox.adapter import AdapterError, assets, planning, schema, values
from moorings_sandbox.adapter.bridge import Bridge
from moorings_sandbox.adapter.catalogue import PROVIDER, Catalogue
from moorings_sandbox.adapter.plugin import TerraformPlugin, pack, unpack
from moorings_sandbox.adapter.proto import plugin_pb2, provider_pb2_grpc
from moorings_sandbox.adapter.proto import provider_pb2 as protocol
from moorings_sandbox.adapter.resource_type import Properties, ProviderPlan, ResourceType
from moorings_sandbox.adapter.traits import ScratchProvider, Traits

_ENGINE_SETTINGS = ("version", "pluginDownloadURL")


def register(servicer: "Servicer", server: grpc.Server) -> None:
    """Serve every method of the protocol, so that each failure names the call."""
    served = provider_pb2_grpc.ResourceProviderServicer()
    for name in protocol.DESCRIPTOR.services_by_name["ResourceProvider"].methods_by_name:
        setattr(served, name, _naming_failures(name, getattr(servicer, name, None)))
    provider_pb2_grpc.add_ResourceProviderServicer_to_server(served, server)


def _naming_failures(
    name: str, method: Callable[[Any, Any], Any] | None
) -> Callable[[Any, Any], Any]:
    def serve(request: Any, context: grpc.ServicerContext) -> Any:
        if method is None:
            context.abort(grpc.StatusCode.UNIMPLEMENTED, f"the sandbox does not serve {name}")
        try:
            return method(request, context)
        except AdapterError as error:
            context.abort(grpc.StatusCode.UNKNOWN, str(error))
        except Exception as error:
            context.abort(grpc.StatusCode.UNKNOWN, f"the sandbox failed in {name}: {error!r}")

    return serve


class Servicer:
    def __init__(self, plugin: TerraformPlugin, catalogue: Catalogue) -> None:
        self._plugin = plugin
        self._catalogue = catalogue
        self._settings: Properties = {}
        self._scratch: ScratchProvider | None = None
        self._owes_validation = False

    def GetPluginInfo(self, request: Any, context: Any) -> Any:
        return plugin_pb2.PluginInfo(version=self._catalogue.sdk_version)

    def GetSchema(self, request: Any, context: Any) -> Any:
        package = self._catalogue.package
        text = self._catalogue.cached("schema", lambda: schema.of_package(package))
        return protocol.GetSchemaResponse(schema=text)

    def Cancel(self, request: Any, context: Any) -> Any:
        return empty_pb2.Empty()

    def CheckConfig(self, request: Any, context: Any) -> Any:
        """The bridge validates here, and so never validates settings that come from the state.

        This leaves it to `Configure`, since the engine needs no provider for unchanged settings.
        """
        self._owes_validation = True
        return protocol.CheckResponse(inputs=request.news)

    def DiffConfig(self, request: Any, context: Any) -> Any:
        """No setting replaces a provider. In pulumi-aws 7, each resource has its own `region`."""
        olds = MessageToDict(request.old_inputs)
        news = planning.ignoring(MessageToDict(request.news), olds, request.ignoreChanges)
        kinds = {
            key: "ADD" if key not in olds else "UPDATE" if key in news else "DELETE"
            for key in sorted(olds | news)
            if revealed(olds.get(key)) != revealed(news.get(key))
        }
        answer = {
            "changes": "DIFF_SOME" if kinds else "DIFF_UNKNOWN",
            "diffs": list(kinds),
            "detailedDiff": {key: {"kind": kind, "inputDiff": True} for key, kind in kinds.items()},
        }
        return ParseDict(answer, protocol.DiffResponse())

    def Configure(self, request: Any, context: Any) -> Any:
        given, shape = MessageToDict(request.args), self._catalogue[PROVIDER].shape
        settings = {key: revealed(given[key]) for key in given if key not in _ENGINE_SETTINGS}
        config = values.to_terraform(settings, shape)
        if self._owes_validation:
            self._plugin.validate(config)
        self._plugin.configure(config)
        self._settings = values.to_pulumi(config, shape)
        self._scratch = ScratchProvider(self._plugin, config)
        # By not accepting secrets, this leaves the engine to carry them from inputs to outputs.
        return protocol.ConfigureResponse(supportsPreview=True)

    def Invoke(self, request: Any, context: Any) -> Any:
        binding = self._catalogue[request.tok]
        config = pack(values.to_terraform(MessageToDict(request.args), binding.shape))
        self._plugin.call("ValidateDataSourceConfig", type_name=binding.type_name, config=config)
        response = self._plugin.call("ReadDataSource", type_name=binding.type_name, config=config)
        return protocol.InvokeResponse(
            **{"return": values.to_pulumi(unpack(response.state), binding.shape)}
        )

    def Check(self, request: Any, context: Any) -> Any:
        bridge = self._bridge(request)
        news, olds = MessageToDict(request.news), MessageToDict(request.olds)
        name = request.urn.split("::", 3)[3]
        checked, problems = bridge.check(news, olds, name, request.randomSeed)
        return protocol.CheckResponse(
            inputs=_outgoing(checked, bridge.resource, {}),
            failures=[protocol.CheckFailure(reason=problem) for problem in problems],
        )

    def Diff(self, request: Any, context: Any) -> Any:
        state, news = MessageToDict(request.olds), MessageToDict(request.news)
        answer = self._bridge(request).diff(state, news, request.ignoreChanges)
        return ParseDict(answer, protocol.DiffResponse())

    def Create(self, request: Any, context: Any) -> Any:
        resource, news = self._bridge(request).resource, MessageToDict(request.properties)
        plan = resource.plan(None, news, timeout=request.timeout)
        state = _apply(resource, plan, news, request.preview, context)
        return protocol.CreateResponse(
            id="" if request.preview else _id(state), properties=_outgoing(state, resource, news)
        )

    def Update(self, request: Any, context: Any) -> Any:
        bridge = self._bridge(request)
        olds, news = MessageToDict(request.olds), MessageToDict(request.news)
        plan = bridge.plan_update(olds, news, request.ignoreChanges, request.timeout)
        state = _apply(bridge.resource, plan, news, request.preview, context)
        return protocol.UpdateResponse(properties=_outgoing(state, bridge.resource, news))

    def Delete(self, request: Any, context: Any) -> Any:
        resource = self._bridge(request).resource
        _, problems = resource.apply(resource.plan_deletion(MessageToDict(request.properties)))
        if problems:
            raise AdapterError("; ".join(problems))
        return empty_pb2.Empty()

    def Read(self, request: Any, context: Any) -> Any:
        bridge = self._bridge(request)
        resource, stored = bridge.resource, MessageToDict(request.properties)
        state = resource.read({"id": request.id, **stored}) if stored else resource.find(request.id)
        if state is None:
            return protocol.ReadResponse()
        olds = MessageToDict(request.inputs)
        implied = bridge.refreshed(olds, state) if stored else bridge.imported(state)
        return protocol.ReadResponse(
            id=_id(state),
            properties=_outgoing(state, resource, stored),
            inputs=_outgoing(implied, resource, {}),
        )

    def _bridge(self, request: Any) -> Bridge:
        if self._scratch is None:
            raise AdapterError("the provider has not been configured")
        binding = self._catalogue[request.urn.split("::")[2].rpartition("$")[2]]
        traits = Traits(self._scratch, self._catalogue, binding)
        return Bridge(ResourceType(self._plugin, binding), traits, binding, self._settings)


def _outgoing(properties: Properties, resource: ResourceType, given: Properties) -> Any:
    return values.with_secrets(assets.with_assets(properties, given), resource.shape)


def _apply(
    resource: ResourceType, plan: ProviderPlan, news: Properties, preview: bool, context: Any
) -> Properties:
    if preview:
        planned: Properties = values.to_pulumi(plan.planned, resource.shape)
        return planned
    assets.write(news)  # Not earlier: Diff gets only the assets' hashes.
    state, problems = resource.apply(plan)
    message = "; ".join(problems)
    if state is None:
        raise AdapterError(message)
    if problems:
        # The resource exists, so the engine must record it although the step failed.
        detail = any_pb2.Any()
        detail.Pack(
            protocol.ErrorResourceInitFailed(
                id=_id(state), properties=_outgoing(state, resource, news), reasons=problems
            )
        )
        code = grpc.StatusCode.UNKNOWN.value[0]
        status = status_pb2.Status(code=code, message=message, details=[detail])
        context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
        raise AdapterError(message)
    return state


def _id(state: Properties) -> str:
    return str(state.get("id") or state.get("arn") or state.get("name") or "missing ID")
