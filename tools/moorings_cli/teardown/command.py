"""The order of a teardown. The state is emptied last, so one that was cut short can run again."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moorings.component.stored import StoredResource
from moorings_cli.asking import YesOption, confirm
from moorings_cli.engine import CwdOption, Engine, StackOption, name_of, stack_of
from moorings_cli.exits import CouldNotRun, asking_aws

if TYPE_CHECKING:
    from moorings_cli.teardown.leftovers import Leftover

_DESTROY = ("destroy", "--yes", "--skip-preview", "--refresh=false", "--suppress-outputs")


def teardown(
    cwd: CwdOption = Path(),
    stack: StackOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list what would be deleted.")
    ] = False,
    yes: YesOption = False,
) -> None:
    """Delete a stack's resources and all their data: volumes, snapshots, buckets and backups."""
    from moorings_cli.teardown.leftovers import Leftovers
    from moorings_cli.teardown.load_balancers import require_no_load_balancers

    if yes and not stack:
        raise CouldNotRun("With --yes, name the stack with --stack. Another one may be selected.")
    engine = Engine(cwd, stack)
    stored = engine.stored_resources()
    if not stored:
        print("This stack has nothing deployed.")
        return
    name = stack_of(stored[0]["urn"]).partition("/")[2]
    with asking_aws(), ThreadPoolExecutor() as pool:
        checked = pool.submit(require_no_load_balancers, engine, stored)
        leftovers = Leftovers(stored)
        marks = list(leftovers.marks())
        print(_description(name, stored, [*leftovers.data(), *marks]), flush=True)
        checked.result()
        if dry_run:
            return
        if not yes:
            confirm(f"This cannot be undone. To continue, type {name}", name)
        _delete(marks)
        # By itself, since a destroy that spares some resources trips over those that are gone.
        engine.run("refresh", "--yes", "--skip-preview")
        engine.run(*_DESTROY, "--exclude-protected", shown=True)
        # Asked again, now that nothing writes, snapshots or backs up any more.
        _delete(list(leftovers.data()))
    if engine.stored_resources():
        engine.run("state", "unprotect", "--all", "--yes")
        engine.run(*_DESTROY, shown=True)
    print(f"The stack {name} is empty. `pulumi up` deploys it afresh.")


def _description(
    name: str, stored: Sequence[StoredResource], leftovers: Sequence["Leftover"]
) -> str:
    real = [each for each in stored if each.get("custom") and "providers:" not in each["type"]]
    listed = {each.id for each in leftovers}
    others = [each for each in real if each.get("id") not in listed]

    def label(resource: StoredResource) -> str:
        return f"  {resource['type'].rpartition(':')[2]} {name_of(resource['urn'])}"

    protected = (each for each in others if each.get("protect") and not each.get("retainOnDelete"))
    data = [*(f"  {each.words}" for each in leftovers), *map(label, protected)]
    start = f"This deletes the {len(real)} resources of the stack {name}"
    return "\n".join([f"{start}, and this data for good:", *data]) if data else f"{start}."


def _delete(leftovers: Sequence["Leftover"]) -> None:
    for each in leftovers:
        print(f"Deleting {each.words}", flush=True)
        each.delete()
