"""The tuned runtime runs lookups together, and loses no message that someone asked for."""

import json
from pathlib import Path

import pytest

from moorings.component.running_cli import RunningCli

PROGRAM = """
import asyncio, threading, pulumi
from moorings.arguments.outputs import wait
from moorings.program.runtime import tune_runtime

tune_runtime()
together = threading.Barrier(30, timeout=20)
wait(asyncio.gather(*(asyncio.to_thread(together.wait) for _ in range(30))))
pulumi.ComponentResource("test:index:Thing", "thing")
"""


@pytest.mark.engine
@pytest.mark.both_clis
def test_calls_overlap_and_debug_messages_are_sent_only_on_request(program):
    project = program(PROGRAM)
    log = project.directory / "events"

    def debug_messages(*options):
        preview = ("pulumi", "preview", "--parallel=2", f"--event-log={log}", *options)
        project.run("env", "PULUMI_DEBUG_COMMANDS=true", *preview)
        events = (json.loads(line).get("diagnosticEvent") for line in log.read_text().splitlines())
        return [event for event in events if event and "name=thing" in event["message"]]

    assert debug_messages("--debug")
    assert debug_messages() == []


@pytest.mark.parametrize(
    ("command", "variables", "shows"),
    [
        ("pulumi up --yes --diff --stack dev -s dev --target-dependents", {}, False),
        ("pulumi up --debug=true", {}, True),
        ("pulumi up -yd", {}, True),
        ("pulumi -v=9 --logtostderr up", {}, True),
        ("pulumi --verbose 3 up", {}, True),
        ("pulumi up", {"PULUMI_OPTION_DEBUG": "true"}, True),
        ("", {}, True),
    ],
)
def test_each_way_to_ask_for_debug_messages_counts(command, variables, shows):
    assert RunningCli("pulumi", command.split(), Path(), variables).shows_debug_messages() == shows
