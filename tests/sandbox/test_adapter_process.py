"""The adapter and its provider end with the command that started them."""

import os
import signal
import subprocess
import sys
import time

import grpc
import psutil
import pytest
from pulumi.runtime.proto import provider_pb2, provider_pb2_grpc

from moorings_sandbox.toolchain import Toolchain

pytestmark = pytest.mark.engine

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


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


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
        assert any(each.name().startswith("terraform") for each in started)

        ENDINGS[ending](engine, adapter)

        deadline = time.monotonic() + 10
        while (left := list(filter(alive, started))) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in left:
            process.kill()
        assert left == []
