"""Large inputs, each worked through in a process of its own, which prints what that took.

python -m bench.workloads WORKLOAD SIZE
"""

import io
import json
import resource
import subprocess
import sys
import time
from contextlib import redirect_stdout

import grpc
from pulumi.runtime.proto.analyzer_pb2_grpc import AnalyzerStub

from moorings import lifecycle
from moorings_cli.check import reports
from moorings_cli.migrate.command import migrate
from moorings_sandbox.adapter.plugin import NO_SIZE_LIMITS
from support import analyzer, plans, terraform_states


def judging(size):
    """Sets of five resources, each with findings from the pack and from the gate."""
    resources, steps = [], []
    for number in range(size // 5):
        name = f"app-{number}"
        script = {"userData": f"#!/bin/sh\n{f'echo {number}' * 100}"}
        host = analyzer.resource(lifecycle.EC2_INSTANCE, name, script)
        volume = analyzer.resource(lifecycle.EBS_VOLUME, name, sources={"size": [host]})
        group = analyzer.resource(lifecycle.SCALING_GROUP, name, {"desiredCapacity": 2})
        attachment = analyzer.resource(
            "aws:ec2/volumeAttachment:VolumeAttachment",
            name,
            sources={"instanceId": [host], "volumeId": [volume]},
        )
        scaler = analyzer.resource(
            "aws:autoscaling/policy:Policy", name, sources={"autoscalingGroupName": [group]}
        )
        for each in (host, volume, group, attachment, scaler):
            resources.append(each)
            state = {"inputs": script}
            steps.append(plans.step("update", each.type, name, state, state, diffReasons=[*script]))

    serve = "from moorings_policy.pack import serve; serve()"
    pack = subprocess.Popen([sys.executable, "-u", "-c", serve], stdout=subprocess.PIPE)
    port = int(pack.stdout.readline())
    channel = grpc.insecure_channel(f"127.0.0.1:{port}", NO_SIZE_LIMITS)

    def work():
        try:
            found = analyzer.judged_by(AnalyzerStub(channel), resources)
        finally:
            pack.kill()
            pack.wait()
        assert len(found) == 6 * (size // 5)
        verdict = plans.verdict(*steps)
        assert len(verdict.findings) == size // 5
        reports.as_json(verdict)

    return work


def dry_run(size):
    """A GitLab server and a runner module, among resources of 2 kB that each need a verdict."""
    blocks = terraform_states.gitlab_server() + terraform_states.runner_module("module.runner")
    attributes = {f"attribute_{number}": "value " * 5 for number in range(40)}
    for number in range(size - len(blocks)):
        kind = ("aws_iam_policy", "aws_instance", "aws_subnet", "null_resource")[number % 4]
        module = "module.runner" if number % 2 == 0 else f"module.app_{number // 50}"
        blocks.append(
            terraform_states.block(kind, f"r{number}", attributes, module, ["aws_instance.host"])
        )
    state = io.BytesIO(json.dumps(terraform_states.document(blocks)).encode())
    state.name = "the state"

    def work():
        with redirect_stdout(io.StringIO()) as printed:
            migrate(state, dry_run=True, as_json=True)
        assert printed.getvalue().count('"verdict"') == size

    return work


if __name__ == "__main__":
    work = {"judging": judging, "dry_run": dry_run}[sys.argv[1]](int(sys.argv[2]))
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(seconds, sum(each.ru_maxrss for each in peaks) * 1024 / 1e6)
