"""Which SDKs each `moorings` command loads."""

import json
import re

from bench.figures import Figure
from support import terraform_states
from support.project import Project

SDKS = {"boto3", "botocore", "grpc", "moto", "pulumi", "pulumi_aws", "pulumi_oci", "pulumi_policy"}
USED = {
    ("--help",): set(),
    ("rules",): set(),
    ("rules", "--path"): set(),
    ("check",): set(),
    ("status",): {"boto3", "botocore"},
    ("migrate", "state.json", "--dry-run"): set(),
    ("sandbox", "run", "--", "true"): set(),
    ("sandbox", "log"): set(),
}


def unused_by_command(project):
    state = terraform_states.document(terraform_states.gitlab_server())
    (project.directory / "state.json").write_text(json.dumps(state))
    for command, used in USED.items():
        run = "from moorings_cli.main import main; main()"
        log = project.run("python", "-X", "importtime", "-c", run, *command).stderr
        loaded = set(re.findall(r"^import time:.*\| +(\w+)", log, re.M))
        assert "typer" in loaded
        yield " ".join(command), sorted(loaded & SDKS - used)


def unused_sdks(folder):
    project = Project.of_systems(folder, "network", "runners")
    try:
        project.up()
        unused = {command: sdks for command, sdks in unused_by_command(project) if sdks}
    finally:
        project.sandbox.reset()
    basis = str(unused) if unused else f"over {len(USED)} commands"
    yield Figure("Commands that import an SDK and do not use it", len(unused), 0, basis, "")
