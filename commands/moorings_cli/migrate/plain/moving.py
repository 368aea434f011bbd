"""Moves the plain resources into a stack: reads them, then writes their config, code and state."""

from collections.abc import Iterator, Mapping

from moorings.exits import CouldNotRun
from moorings_cli.migrate.plain.naming import identifier, words
from moorings_cli.migrate.plain.package import Package, config_key
from moorings_cli.migrate.plain.program import Program
from moorings_cli.migrate.plain.selection import Selection
from moorings_cli.migrate.plain.source import files_of
from moorings_cli.migrate.plain.stored import read_cloud, store, translated
from moorings_cli.migrate.progress import say, working
from moorings_cli.migrate.pulumi_state import has_stack, urn_prefix
from moorings_cli.migrate.stack_settings import SettingsFile
from moorings_cli.shared.engine import Engine
from moorings_gate.model.values import satisfies


class Move:
    """The constructor refuses what it can, before anything is written."""

    def __init__(self, engine: Engine, selection: Selection) -> None:
        self._engine = engine
        self._selection = selection
        self._prefix = urn_prefix(engine)
        # A stack that was renamed keeps its package.
        named = SettingsFile(engine).config().get(config_key("package"))
        name = identifier(words(named or engine.stack_name), "stack")
        self.package = Package(engine.project().file.parent, name)
        stored = engine.stored_resources() if has_stack(engine) else []
        self._stored_ids = {entry["urn"]: entry.get("id") for entry in stored}

    def carry_out(self) -> Program:
        """Each write is skipped if an interrupted run made it."""
        engine, settings = self._engine, SettingsFile(self._engine)
        resources, config = list(self._selection.resources.values()), settings.values()
        with working(f"Reading the plain resources, {len(resources)} in all, from the cloud"):
            readings = read_cloud(engine, resources, config)
        with working(f"Writing {self.package.folder}"):
            program = Program(self._selection, readings)
            files, entries = files_of(program), program.entries(self._prefix)
        ids = {resource.urn(self._prefix): entry["id"] for resource, entry in entries.items()}
        self._refuse_another_state(ids, files)

        secrets = {config_key(key): text for key, text in program.assets.secrets.items()}
        missing = [key for key in secrets if key not in config]
        for number, key in enumerate(missing, 1):
            say(f"Encrypting {key}, {number} of {len(missing)}...")
            settings.set_secret(key, secrets[key])
        # The code comes before the state: an update without it would delete every resource.
        self.package.write(files)
        kept = {**program.assets.config, "package": self.package.name}
        settings.add({config_key(key): value for key, value in kept.items()})
        with working("Storing them in the stack"):
            store(engine, entries, config)
        say(*_remarks(program))
        return program

    def _refuse_another_state(self, ids: Mapping[str, str], files: Mapping[str, bytes]) -> None:
        if taken := [urn for urn in ids if self._stored_ids.get(urn, ids[urn]) != ids[urn]]:
            raise CouldNotRun(
                f"The stack already has another {taken[0].partition(self._prefix)[2]}. "
                "Migrate into a new stack."
            )
        is_stored = bool(ids) and ids.keys() <= self._stored_ids.keys()
        if self.package.folder.exists() and not (is_stored or self.package.holds(files)):
            raise CouldNotRun(
                f"{self.package.folder} is not what this state gives. Migrate each Terraform root "
                "into a stack of its own. If no stack uses that folder, delete it."
            )


def _remarks(program: Program) -> Iterator[str]:
    for statement in program.statements:
        resource, live = statement.resource, statement.target.outputs
        address, before = resource.terraform.address, translated(resource.terraform, resource.kind)
        yield from (f"{address}: {note}" for note in statement.declaration.notes)
        drifted = [
            key
            for key in statement.inputs
            if before.get(key) and live.get(key) and not satisfies(live[key], before[key])
        ]
        if drifted:
            yield (
                f"{address}: the cloud differs from Terraform's state in {', '.join(drifted)}. "
                "The code has the cloud's values."
            )
    for name in program.selection.state.outputs.keys() - program.outputs.keys():
        yield f"The output {name} is now terraform_{name}, since a component's has that name."
