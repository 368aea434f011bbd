"""Routes AWS calls to moto or to the services that it lacks."""

import io
import re
import traceback
from typing import Any
from urllib.parse import parse_qs

from moto.backends import get_backend
from moto.core.base_backend import BackendDict
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response

from moorings_sandbox.api_log import Call
from moorings_sandbox.aws import instance_refresh, mends, seed  # noqa: F401  (the mends apply on import)
from moorings_sandbox.aws.lifecycle_manager import LifecycleManager
from moorings_sandbox.faults import Faults

_SIGNED_FOR = re.compile(r"Credential=[^/]+/\d+/[^/]+/([^/]+)/")
_RESOURCE_ID = re.compile(r"\b(?:ami|eni|i|lt|sg|snap|subnet|vol|vpc)-[0-9a-f]{8,17}\b")
_READING = ("Describe", "Get", "List", "GET ", "HEAD ")


class AwsCloud:
    def __init__(self, saved: Any) -> None:
        self._moto = DomainDispatcherApplication(create_backend_app)
        if saved is None:
            self._lifecycle_manager = LifecycleManager()
            seed.new_account()
            return
        self._lifecycle_manager, backends = saved
        for service, account, region, backend in backends:
            get_backend(service)[account][region] = backend

    def state(self) -> Any:
        backends = [
            (backend.__module__.split(".")[1], account, region, backend)
            for service in BackendDict._instances
            for account, region, backend in service.iter_backends()
        ]
        return self._lifecycle_manager, backends

    def describe(self, request: Request) -> Call:
        query = {}
        if request.mimetype == "application/x-www-form-urlencoded":
            query = parse_qs(request.get_data(as_text=True))
        action = (
            query.get("Action", [""])[0]
            or request.headers.get("X-Amz-Target", "").rpartition(".")[2]
            or request.path.partition("/operation/")[2]
            or " ".join([request.method, request.path, *request.args])
        )
        ids = [value for values in query.values() for value in values]
        return Call(
            service=_service(request),
            action=action,
            mutating=not action.startswith(_READING),
            resources=list(dict.fromkeys(filter(_RESOURCE_ID.fullmatch, ids))),
            status=0,
        )

    def answer(self, request: Request) -> Response:
        if _service(request) == "dlm":
            return self._lifecycle_manager.answer(request)
        body = request.get_data()
        environ = {**request.environ, "wsgi.input": io.BytesIO(body)}
        try:
            return Response.from_app(self._moto, environ, buffered=True)
        except Exception:
            traceback.print_exc()
            return self.failure("The emulator failed on this call: see emulator.log.")

    def tick(self, faults: Faults) -> None:
        instance_refresh.tick(lambda: faults.fails("InstanceRefresh"))

    def failure(self, message: str) -> Response:
        """A client error, since the provider would retry a server error for an hour."""
        error = f"<Error><Code>SandboxFault</Code><Message>{message}</Message></Error>"
        return Response(f"<Response><Errors>{error}</Errors></Response>", 400)


def _service(request: Request) -> str:
    signature = _SIGNED_FOR.search(request.headers.get("Authorization", ""))
    return signature[1] if signature else "unsigned"
