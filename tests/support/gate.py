"""`moorings check` on the engine."""

import json

EXPLICIT = "replace-on-changes-is-explicit"


def check(project, *options):
    """The exit code, and the report with its findings also as {"rule name": level}."""
    result = project.moorings("check", "--format", "json", *options, check=False)
    assert result.stdout, result.stderr
    assert "__meta" not in result.output
    report = json.loads(result.stdout)
    named = {f"{each['rule']} {name_of(each)}": each for each in report["findings"]}
    report["messages"] = {key: each["message"] for key, each in named.items()}
    # Only the current CLI finds that one.
    report["levels"] = {key: each["level"] for key, each in named.items() if EXPLICIT not in key}
    report["causes"] = {name_of(each): each["cause"] for each in report["steps"]}
    return result.returncode, report


def name_of(entry):
    return entry["urn"].rpartition("::")[2]
