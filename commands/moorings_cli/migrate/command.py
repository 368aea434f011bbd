"""The options of `moorings migrate`, and its plan as text or JSON."""

import gc
import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from moorings.exits import FINDINGS, CouldNotRun
from moorings.lifecycle.properties import format_path
from moorings_cli.migrate import terraform_state
from moorings_cli.migrate.dangling import dangling
from moorings_cli.migrate.plan import Migration, plan
from moorings_cli.shared.asking import YesOption
from moorings_cli.shared.engine import CwdOption, Engine
from moorings_cli.shared.printing import say


def migrate(
    source: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="STATE", help="A state, `show -json` output, or -."),
    ],
    stack: Annotated[
        str | None, typer.Option("--stack", "-s", help="The stack to migrate into.")
    ] = None,
    cwd: CwdOption = Path(),
    everything: Annotated[
        bool, typer.Option("--all", help="Also move all else, as plain resources in Python.")
    ] = False,
    no_components: Annotated[
        bool, typer.Option("--no-components", help="With --all, make every resource a plain one.")
    ] = False,
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Import and check in a throwaway backend.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the plan.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Show the plan as JSON.")] = False,
    module: Annotated[list[str] | None, typer.Option(help="Choose among several systems.")] = None,
    fleet: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The runner fleet's name, or '' for the unnamed fleet."),
    ] = None,
    answers: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Answer a question.")
    ] = None,
    yes: YesOption = False,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="For Terraform's files. Default: release-STACK."),
    ] = None,
    policy_pack_config: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="As for `check`.")
    ] = None,
) -> None:
    """Adopt what Terraform built, and prove that nothing will be replaced."""
    if not dry_run and stack is None:
        raise CouldNotRun("Pass --stack NAME to migrate, or --dry-run to see the plan.")
    if any("=" not in answer for answer in answers or []):
        raise CouldNotRun("Write each answer as --set NAME=VALUE.")
    # All of a large state stays in use, so collecting garbage among it is wasted time.
    gc.set_threshold(1_000_000)
    migration = plan(
        terraform_state.read(source, source.name),
        module or [],
        fleet,
        everything,
        not no_components,
    )
    say(_as_json(migration) if as_json else _as_text(migration))
    if migration.blocked:
        raise typer.Exit(FINDINGS)
    if not dry_run:
        from moorings_cli.migrate import steps

        given = dict(answer.split("=", 1) for answer in answers or [])
        engine = Engine(cwd, stack)
        if rehearse:
            raise typer.Exit(steps.rehearse(migration, engine, given, policy_pack_config))
        folder = out or cwd / f"release-{engine.stack_name}"
        raise typer.Exit(steps.carry_out(migration, engine, given, yes, folder, policy_pack_config))


def _as_json(migration: Migration) -> str:
    resources = [
        {
            "address": decision.resource.address,
            "verdict": decision.verdict,
            "reason": decision.reason,
            "importId": decision.import_id,
            "released": decision.released,
        }
        for decision in migration.decisions
    ]
    systems = [
        {
            "kind": system.key,
            "settings": format_path(system.path),
            "address": system.anchor.address,
            "questions": system.questions,
        }
        for system in migration.systems
    ]
    document = {
        "systems": systems,
        "nearMisses": migration.near_misses,
        "resources": resources,
        "questions": migration.questions,
        "dangling": list(dangling(migration)),
    }
    return json.dumps(document, indent=2)


def _as_text(migration: Migration) -> str:
    lines = [
        f"Found the {system.title} at {system.anchor.address}." for system in migration.systems
    ]
    lines += migration.near_misses
    by_verdict = sorted(migration.decisions, key=lambda decision: decision.verdict == "blocked")
    lines += [
        f"{decision.verdict:10}{decision.resource.address}\n{'':10}  {decision.reason}"
        for decision in by_verdict
    ]
    if migration.systems:
        lines.append(
            "The first update adds tags to what is adopted, and creates Moorings' own roles, "
            "alarms and rules beside it."
        )
    lines += dangling(migration)
    lines += [f"To be asked: {path}. {text}" for path, text in migration.questions.items()]
    counts = Counter(decision.verdict for decision in migration.decisions)
    return "\n".join(
        [*lines, ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))]
    )
