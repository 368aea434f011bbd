"""Runs a migration: writes settings, imports, checks a preview, then writes Terraform's files."""

from collections.abc import Mapping
from pathlib import Path

from moorings.exits import FINDINGS, FINE
from moorings_cli.migrate import proof, throwaway
from moorings_cli.migrate.importing import import_all
from moorings_cli.migrate.plain.moving import Move
from moorings_cli.migrate.plan import Migration
from moorings_cli.migrate.progress import say, working
from moorings_cli.migrate.pulumi_state import has_stack, urn_prefix
from moorings_cli.migrate.recognised import imports_of
from moorings_cli.migrate.release import write_release
from moorings_cli.migrate.stack_settings import SettingsFile
from moorings_cli.shared.asking import confirm
from moorings_cli.shared.engine import Engine
from moorings_cli.shared.preview import run_preview
from moorings_gate import reports
from moorings_gate.pulumi_reader.source import Source
from moorings_gate.verdict.judge import judge
from moorings_gate.verdict.pack_config import PackConfig

_PROVED = "Nothing will be replaced, deleted, restarted or rolled, and no tag will be lost."


def rehearse(
    migration: Migration, engine: Engine, given: Mapping[str, str], pack_config: Path | None
) -> int:
    with throwaway.copy_of(engine) as copy:
        exit_code = _import_and_check(migration, copy, given, True, pack_config)
    outcome = "The migration would fail its check." if exit_code else _PROVED
    say(f"{outcome} This was a rehearsal: no file, stack or cloud resource has changed.")
    return exit_code


def carry_out(
    migration: Migration,
    engine: Engine,
    given: Mapping[str, str],
    yes: bool,
    folder: Path,
    pack_config: Path | None,
) -> int:
    if exit_code := _import_and_check(migration, engine, given, yes, pack_config):
        written = f"{SettingsFile(engine).file.name}{' or the code' if migration.plain else ''}"
        say(
            "Nothing in the cloud was changed, and Terraform still has it all. "
            f"Fix {written}, and run this again."
        )
        return exit_code

    state_rm_only = write_release(migration, folder)
    say(
        f"{_PROVED} Terraform's files are in {folder}.",
        "1. Keep a copy of the Terraform state: it is the way back.",
        "2. In Terraform, delete the blocks that removed.tf names, and mend what dangling.txt "
        "lists. Add removed.tf, and apply.",
        *(
            f"   {address} shares its block with others. Release it as state-rm.sh does."
            for address in state_rm_only
        ),
        f"3. Run `pulumi up --stack {engine.stack}`.",
    )
    return FINE


def _import_and_check(
    migration: Migration,
    engine: Engine,
    given: Mapping[str, str],
    yes: bool,
    pack_config: Path | None,
) -> int:
    config = PackConfig.read(pack_config) if pack_config else PackConfig()
    settings = SettingsFile(engine, migration.plain)
    move = Move(engine, migration.plain) if migration.plain else None
    unwritten = settings.still_to_write(migration.systems)
    answers = settings.ask(unwritten, given)
    if not yes:
        code = f" and {move.package.folder}" if move else ""
        confirm(f"Write {settings.file.name}{code}, and import? [y/N]", "y", "yes")

    if not has_stack(engine):
        engine.run("stack", "init", "--no-select")
    settings.write(unwritten, answers)
    if imports := imports_of(migration.systems):
        import_all(engine, imports)
    listed = move.carry_out().updates(urn_prefix(engine)) if move else {}
    return _check_preview(engine, config, listed)


def _check_preview(engine: Engine, config: PackConfig, listed: proof.Listed) -> int:
    with working("Checking what the first update would do"):
        preview = run_preview(engine, config, None)
    verdict = judge(preview, Source(engine.cwd), config)
    disruptions = list(proof.disruptions(preview.plan, listed))
    say(*proof.pending_changes(preview.plan, listed), *disruptions)
    if verdict.findings:
        say(reports.as_text(verdict))
    return verdict.exit_code or (FINDINGS if disruptions else FINE)
