"""The adapter and its provider end with the command that started them, and fail aloud."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
import pytest
from pulumi.runtime.proto import provider_pb2, provider_pb2_grpc

from moorings_sandbox.adapter import AdapterError
from moorings_sandbox.adapter.catalogue import Catalogue
from moorings_sandbox.adapter.plugin import TerraformPlugin
from moorings_sandbox.adapter.servicer import Servicer, register
from moorings_sandbox.toolchain import Toolchain

# Like the engine, this starts the plugin in a process group of its own.
ENGINE = """
import subprocess, sys
subprocess.Popen([sys.executable, "-m", "moorings_sandbox.adapter", "oci"], process_group=0)
sys.stdin.read()
"""
ENDINGS = {
    "interrupted": lambda engine, adapter: adapter.send_signal(signal.SIGINT),
    "interrupted as a group": lambda engine, adapter: os.killpg(adapter.pid, signal.SIGINT),
    "killed": lambda engine, adapter: adapter.kill(),
    "orphaned": lambda engine, adapter: engine.kill(),
}


def test_the_adapter_starts_without_loading_pulumis_sdk():
    look = "import sys, moorings_sandbox.adapter.servicer; print('pulumi' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", look], text=True) == "False\n"


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.engine
@pytest.mark.parametrize("ending", ENDINGS)
def test_nothing_outlives_the_adapter(ending, tmp_path):
    toolchain = Toolchain.for_user()
    toolchain.install()
    environment = {
        "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
        "HOME": str(tmp_path),
        "MOORINGS_CACHE_DIR": str(toolchain.cache),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", ENGINE], env=environment, **pipes) as engine:
        with grpc.insecure_channel(f"127.0.0.1:{int(engine.stdout.readline())}") as channel:
            request = provider_pb2.InvokeRequest(tok="oci:Core/getVcn:getVcn")
            with pytest.raises(grpc.RpcError, match="vcn_id"):
                provider_pb2_grpc.ResourceProviderStub(channel).Invoke(request, timeout=120)
        (adapter,) = engine.children()
        started = engine.children(recursive=True)
        assert any(process.name().startswith("terraform") for process in started)

        ENDINGS[ending](engine, adapter)

        deadline = time.monotonic() + 10
        while (left := list(filter(alive, started))) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in left:
            process.kill()
        assert left == []


@pytest.mark.engine
def test_new_settings_are_validated_and_stored_ones_are_not(monkeypatch):
    toolchain = Toolchain.for_user()
    toolchain.install()
    plugin = TerraformPlugin(toolchain.provider("oci"))
    servicer = Servicer(plugin, Catalogue("oci", plugin, toolchain.prefix))
    monkeypatch.setattr(plugin, "configure", (configured := []).append)
    request = provider_pb2.ConfigureRequest(args={"auth": "Mistyped"})
    try:
        servicer.Configure(request, None)
        servicer.CheckConfig(provider_pb2.CheckRequest(news=request.args), None)
        with pytest.raises(AdapterError, match="Mistyped"):
            servicer.Configure(request, None)
    finally:
        plugin.kill()
    assert len(configured) == 1


@pytest.mark.parametrize(
    ("method", "request_", "said"),
    [
        ("Construct", provider_pb2.ConstructRequest(), "does not serve Construct"),
        ("Invoke", provider_pb2.InvokeRequest(tok="oci:Core/getVcn:getVcn"), "gone did not start"),
        ("Invoke", provider_pb2.InvokeRequest(tok="nonsense"), "failed in Invoke: ValueError"),
        ("Invoke", provider_pb2.InvokeRequest(tok="oci:No/no:No"), "pulumi_oci has no No.No"),
    ],
)
def test_a_call_that_cannot_be_served_fails_by_name(method, request_, said, tmp_path):
    plugin = TerraformPlugin(tmp_path / "gone")
    server = grpc.server(ThreadPoolExecutor(1))
    register(Servicer(plugin, Catalogue("oci", plugin, tmp_path)), server)
    with grpc.insecure_channel(f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}") as channel:
        server.start()
        with pytest.raises(grpc.RpcError, match=said):
            getattr(provider_pb2_grpc.ResourceProviderStub(channel), method)(request_, timeout=30)
    server.stop(None)
