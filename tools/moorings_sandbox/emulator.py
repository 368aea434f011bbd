"""The process that plays the clouds, on loopback."""

import gc
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
from moto.moto_server.werkzeug_app import MotoRequestHandler
from werkzeug import Request, Response
from werkzeug.serving import make_server

from moorings_sandbox import api_log, environment
from moorings_sandbox.aws.cloud import AwsCloud
from moorings_sandbox.errors import SandboxError
from moorings_sandbox.faults import Faults
from moorings_sandbox.oci import credentials, kubernetes
from moorings_sandbox.oci.cloud import OciCloud


class Emulator:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._saved = directory / "cloud.pickle"
        saved = cloudpickle.loads(self._saved.read_bytes()) if self._saved.exists() else {}
        self._aws = AwsCloud(saved.get("aws"))
        self._oci = OciCloud(saved.get("oci"))
        self._faults = Faults()
        self._done: dict[str, Response] = {}
        # moto is not safe for threads, and one call at a time also makes the log's order true.
        self._one_at_a_time = threading.Lock()
        self._orders: dict[str, Callable[..., Any]] = {
            "save": self._save,
            "fail": self._faults.fail,
            "hang": self._faults.hang,
            "add-load-balancer": partial(kubernetes.add_load_balancer, self._oci.store),
        }

    def answer(self, request: Request) -> Response:
        if request.method == "CONNECT":
            return Response("Nothing leaves the sandbox.", 403)
        if request.path.startswith("/sandbox/"):
            return self._obey(request.path.removeprefix("/sandbox/"), json.loads(request.data))
        cloud = self._oci if request.is_secure else self._aws
        call = cloud.describe(request)
        # AWS's Go SDK can lose an answer that comes this fast. Its retry must not act again.
        invocation = request.headers.get("Amz-Sdk-Invocation-Id")
        with self._one_at_a_time:
            if invocation in self._done:
                return self._done[invocation]
            fails = self._faults.fails(call.action)
            response = cloud.failure("Failed as ordered.") if fails else cloud.answer(request)
            api_log.append(self._directory, replace(call, status=response.status_code))
            if invocation and call.mutating and response.status_code < 400:
                self._done[invocation] = response
            hangs = self._faults.hangs(call.action)
        if hangs:
            threading.Event().wait()
        return response

    def keep_time(self) -> None:
        """Move on what a cloud does by itself."""
        while True:
            time.sleep(0.5)
            with self._one_at_a_time:
                self._aws.tick(self._faults)

    def _obey(self, order: str, details: dict[str, Any]) -> Response:
        with self._one_at_a_time:
            try:
                return Response(json.dumps(self._orders[order](**details)))
            except SandboxError as error:
                return Response(str(error), 400)

    def _save(self) -> None:
        try:
            cloud = cloudpickle.dumps({"aws": self._aws.state(), "oci": self._oci.store})
        except TypeError as error:
            raise SandboxError(
                f"This cloud cannot be saved ({error}), so it keeps running. "
                "`moorings sandbox reset` ends it."
            ) from error
        self._saved.write_bytes(cloud)


def main(directory: Path) -> None:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    emulator = Emulator(directory)
    threading.Thread(target=emulator.keep_time, daemon=True).start()
    application = Request.application(emulator.answer)
    gc.freeze()  # Spares every later collection the walk over all that was just loaded.
    key, certificate = environment.oci_credentials(directory)
    credentials.write(key, certificate)
    listen = partial(make_server, "127.0.0.1", 0, application, threaded=True)
    aws = listen(request_handler=MotoRequestHandler)
    oci = listen(ssl_context=(str(certificate), str(key)))
    threading.Thread(target=oci.serve_forever, daemon=True).start()
    print(json.dumps({"port": aws.port, "ociPort": oci.port}), flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads the pipe after the greeting.
    aws.serve_forever()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
