"""A running Terraform provider, spoken to over plugin protocol 5."""

import os
import select
import subprocess
import threading
from pathlib import Path
from typing import Any

import grpc
import msgpack
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from moorings_sandbox.adapter import AdapterError

NO_SIZE_LIMITS = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
UNKNOWN = msgpack.ExtType(0, b"\0")

_HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5",
}
# Terraform filters the provider's logs; left on, writing them takes much of its time.
_QUIET = dict.fromkeys(("TF_LOG_SDK", "TF_LOG_PROVIDER_AWS", "TF_LOG_PROVIDER_OCI"), "off")
_ERROR = 1
_SECONDS_TO_START = 120
# Kills the provider when this process ends, even by SIGKILL: that closes the shell's input, which a
# subshell waits for. `exec` gives the provider the shell's process id, so `$$` names it.
_TETHERED = """
exec 3<&0
(trap '' HUP INT TERM; read -r _ <&3; kill -KILL $$) >/dev/null 2>&1 &
exec "$0" </dev/null 3<&-
"""


class TerraformPlugin:
    """Starts on first use: the engine also launches plugins just to ask for their version."""

    def __init__(self, executable: Path) -> None:
        self.executable = executable
        self._process: subprocess.Popen[str] | None = None
        self._connecting = threading.Lock()
        self._methods: dict[str, Any] = {}

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()

    def validate(self, config: Any) -> None:
        self.call("PrepareProviderConfig", config=pack(config))

    def configure(self, config: Any) -> None:
        self.call("Configure", terraform_version="1.11.0", config=pack(config))

    def ask(self, method: str, **fields: Any) -> Any:
        """Call a method, and leave its diagnostics for the caller to read."""
        with self._connecting:
            self._methods = self._methods or self._connect()
        request_type, call = self._methods[method]
        try:
            return call(request_type(**fields))
        except grpc.RpcError as error:
            raise AdapterError(f"the provider crashed in {method}: {error.details()}") from error

    def call(self, method: str, **fields: Any) -> Any:
        response = self.ask(method, **fields)
        if problems := errors(response):
            raise AdapterError("; ".join(problems))
        return response

    def _connect(self) -> dict[str, Any]:
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _TETHERED, self.executable],
            env={**os.environ, **_HANDSHAKE, **_QUIET},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert self._process.stdout is not None
        is_ready = select.select([self._process.stdout], [], [], _SECONDS_TO_START)[0]
        greeting = self._process.stdout.readline().split("|") if is_ready else []
        if len(greeting) < 4:
            self.kill()
            raise AdapterError(f"{self.executable} did not start")
        socket = Path(greeting[3])
        never_idle = ("grpc.client_idle_timeout_ms", 2**31 - 1)
        channel = grpc.insecure_channel(f"unix:{socket}", [*NO_SIZE_LIMITS, never_idle])
        # The provider describes its own protocol, so no copy of it is kept here.
        pool = DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
        methods = {}
        for method in pool.FindServiceByName("tfplugin5.Provider").methods:
            request_type = GetMessageClass(method.input_type)
            methods[method.name] = (
                request_type,
                channel.unary_unary(
                    f"/tfplugin5.Provider/{method.name}",
                    request_type.SerializeToString,
                    GetMessageClass(method.output_type).FromString,
                ),
            )
        socket.unlink()  # The provider ends by being killed, and would leave it behind.
        return methods


def errors(response: Any) -> list[str]:
    found = []
    for diagnostic in response.diagnostics:
        if diagnostic.severity == _ERROR:
            place = ".".join(
                step.attribute_name for step in diagnostic.attribute.steps if step.attribute_name
            )
            found.append(": ".join(filter(None, [place, diagnostic.summary, diagnostic.detail])))
    return found


def pack(value: Any) -> dict[str, bytes]:
    return {"msgpack": msgpack.packb(value)}


def unpack(value: Any) -> Any:
    return msgpack.unpackb(value.msgpack, ext_hook=lambda *_: UNKNOWN) if value.msgpack else None
