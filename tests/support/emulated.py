"""The emulator in the test's own process, with no socket and a clock that the test winds."""

import io
from functools import cache

import boto3
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from werkzeug import Request

from moorings_sandbox import api_log
from moorings_sandbox.errors import SandboxError


@cache
def _session():
    """Shared, since it holds the services' models."""
    return boto3.Session("sandbox", "sandbox")


class _Body(io.BytesIO):
    def stream(self, **_):
        yield self.read()


class Emulated:
    def __init__(self, directory):
        self.directory = directory
        self.client = cache(self._client)
        self.restart()

    def restart(self):
        """As a new process would: with what was saved, and nothing else."""
        # Slow to import, so not while tests are collected.
        from moto.core.base_backend import BackendDict
        from moto.s3.models import s3_backends

        from moorings_sandbox.emulator import Emulator

        BackendDict.reset()
        s3_backends.bucket_accounts.clear()
        self.emulator = Emulator(self.directory)

    def tick(self, times=1):
        for _ in range(times):
            self.emulator.tick()

    def order(self, order, **details):
        request = Request.from_values(f"/sandbox/{order}", method="POST", json=details)
        response = self.emulator.answer(request)
        if response.status_code != 200:
            raise SandboxError(response.data.decode())

    def calls(self):
        return api_log.read(self.directory)

    def _client(self, service, region="us-east-1"):
        config = Config(inject_host_prefix=False, request_checksum_calculation="when_required")
        client = _session().client(service, region, endpoint_url="http://127.0.0.1", config=config)
        client.meta.events.register("before-send", self._deliver)
        return client

    def _deliver(self, request, **_):
        from moto.core.request import Request as MotoRequest

        body = request.body.read() if hasattr(request.body, "read") else request.body
        sent = MotoRequest.from_primitives(request.method, request.url, request.headers, body)
        answer = self.emulator.answer(Request(sent.environ))
        return AWSResponse(
            request.url, answer.status_code, dict(answer.headers), _Body(answer.data)
        )
