"""Runs the one preview, and reads what the engine made of it."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moorings_cli.check.pack_config import PackConfig
from moorings_cli.check.plan import Plan
from moorings_cli.engine import Engine
from moorings_cli.pack_folder import pack_folder

_COLOUR = re.compile(r"<\{%.*?%\}>")
_CONSEQUENCES = ("preview failed", "an unhandled error occurred: program exited with non-zero exit")


@dataclass(frozen=True)
class Preview:
    plan: Plan
    policy_events: Sequence[dict[str, Any]]
    errors: Sequence[str]
    """Why it did not run to its end. A finding of the pack is not among these."""
    refused: bool = False
    """The program, or a protected resource, said no on purpose."""


def run_preview(engine: Engine, config: PackConfig, save_plan: Path | None) -> Preview:
    with tempfile.TemporaryDirectory() as folder:
        # Written afresh, since the engine reads only UTF-8 with no byte-order mark.
        clean_config = Path(folder, "config.json")
        clean_config.write_text(json.dumps(config.content))
        result, events = engine.events(
            *("preview", "--json", "--refresh", "--show-sames", "--show-replacement-steps"),
            *("--policy-pack", pack_folder(), "--policy-pack-config", clean_config),
            *(("--save-plan", save_plan.resolve()) if save_plan else ()),
            variables={
                "PULUMI_ENABLE_STREAMING_JSON_PREVIEW": "false",
                **({"PULUMI_EXPERIMENTAL": "true"} if save_plan else {}),
            },
        )
    return read_preview(result.returncode, result.stdout, result.stderr, events)


def read_preview(code: int, stdout: str, stderr: str, events: Sequence[dict[str, Any]]) -> Preview:
    policy_events = [each["policyEvent"] for each in events if "policyEvent" in each]
    try:
        digest = json.loads(stdout)
        warnings: dict[str, str] = defaultdict(str)
        errors = []
        for each in digest.get("diagnostics") or []:
            message = plain(each["message"]).removeprefix("error: ")
            if each["severity"] == "error":
                errors.append(message)
            else:
                warnings[each.get("urn", "")] += message
        plan = Plan(digest.get("steps") or [], warnings)
    except (ValueError, LookupError, TypeError, AttributeError):
        return Preview(
            Plan([]), policy_events, [plain(stderr) or "The engine's output cannot be read."]
        )

    causes = [each for each in dict.fromkeys(errors) if not each.lower().startswith(_CONSEQUENCES)]
    stopped_by_pack = any(each["enforcementLevel"] == "mandatory" for each in policy_events)
    program_exited = any(each.lower().startswith(_CONSEQUENCES[1]) for each in errors)
    unexplained = code != 0 and (program_exited or not stopped_by_pack)
    if not causes and (unexplained or not plan.by_urn):
        return Preview(
            plan, policy_events, [plain(stderr) or "; ".join(errors) or "It has no steps."]
        )
    deliberate = program_exited or any("protect" in each for each in causes)
    crashed = any("Traceback" in each or each.startswith("The lookup ") for each in causes)
    return Preview(plan, policy_events, causes, refused=deliberate and not crashed)


def plain(message: str) -> str:
    return _COLOUR.sub("", message).strip()
