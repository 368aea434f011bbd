"""Renovate's patterns find each version in a project's files, and nothing else.

This follows the documented matching of its regex manager. Renovate itself does not run here.
"""

import json
import re

import pytest

from moorings_cli.init.pinning import Pin
from moorings_cli.init.pipelines import pipeline_files
from moorings_cli.init.rendering import program_files, template

MANAGERS = json.loads(template("renovate.json.in"))["customManagers"]
STACK = """\
config:
  infra:gitlab:
    adopted:
      host:
        settings:
          version: 1.1.1

# A comment at the margin.
    version: "18.11.7"
  infra:oke:
    version: 2.2.2
  moorings:runners:
    adopted:
      host:
        version: 3.3.3
    fleets:
      large:
        version: 18.10.1
      small:
        # version: 4.4.4
        version: 18.9.1
    pluginVersion: 5.5.5
    version: 18.11.2
  infra:cache:
    version: 6.6.6
"""


def found(name, text):
    """Each dependency, as its name and its version or commit."""
    for manager in MANAGERS:
        if any(re.search(pattern[1:-1], name) for pattern in manager["managerFilePatterns"]):
            parts = [text]
            for pattern in manager["matchStrings"]:
                search = re.compile(pattern.replace("(?<", "(?P<"))
                matches = [match for part in parts for match in search.finditer(part)]
                parts = [match[0] for match in matches]
            for groups in (match.groupdict() for match in matches):
                version = groups.get("currentDigest") or groups["currentValue"]
                yield groups.get("depName") or manager["depNameTemplate"], version


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_it_finds_gitlab_and_each_fleet_and_leaves_what_a_migration_recorded(line_end):
    assert list(found("Pulumi.prod.yaml", STACK.replace("\n", line_end))) == [
        ("GitLab", "18.11.7"),
        *(("gitlab-runner", version) for version in ("18.11.2", "18.10.1", "18.9.1")),
    ]


@pytest.mark.parametrize("ci", ["gitlab", "github"])
def test_it_finds_everything_in_a_new_project(ci):
    pin = Pin(f"moorings[] @ git+ssh://git@git.test/m.git@{'a' * 40}  # v1.0.0")
    files = program_files("infra") | pipeline_files(ci, "moorings", ["dev"])
    files["requirements.txt"] = pin.requirements()
    versions = dict(pair for name, text in files.items() for pair in found(name, text))
    pulumis = {"pulumi", "pulumi-aws", "pulumi-cli", "pulumi-oci"}
    assert set(versions) == {"GitLab", "gitlab-runner", "Moorings", *pulumis}
    assert versions["Moorings"] == "a" * 40
