"""Writes the files that make Terraform stop managing what was adopted. It edits no state."""

import shlex
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from moorings_cli.migrate.dangling import dangling
from moorings_cli.migrate.plan import Migration
from moorings_cli.migrate.terraform_state import without_keys

_REMOVED_HEADER = "# Delete the block of each address below, and apply this.\n"
_REMOVED = "removed {{\n  from = {}\n\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"
_SCRIPT_HEADER = "#!/bin/sh\n# For Terraform before 1.7, in place of removed.tf.\nset -eu\n"
_STATE_RM = '"${TERRAFORM:-terraform}" state rm'


def write_release(migration: Migration, folder: Path) -> list[str]:
    """Returns the addresses that only `state rm` can release."""
    addresses = sorted(_released_addresses(migration))
    staying = {
        start
        for decision in migration.decisions
        if not decision.released
        for start in accumulate(decision.resource.block.split("."), "{}.{}".format)
    }
    # A `removed` block takes no key, so it would release the other instances too.
    state_rm_only = [address for address in addresses if without_keys(address) in staying]
    removable = [block for block in map(without_keys, addresses) if block not in staying]
    blocks = [_REMOVED.format(address) for address in dict.fromkeys(removable)]
    unmanaged = [
        f"{decision.resource.address}\n  {decision.reason}\n"
        for decision in migration.decisions
        if decision.verdict == "leave" and decision.released
    ]
    commands = [f"{_STATE_RM} {shlex.quote(address)}\n" for address in addresses]
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {
        "removed.tf": "\n".join([_REMOVED_HEADER, *blocks]),
        "state-rm.sh": "".join([_SCRIPT_HEADER, *commands]),
        "unmanaged.txt": "".join(unmanaged),
        "dangling.txt": "".join(f"{line}\n" for line in dangling(migration)),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    return state_rm_only


def _released_addresses(migration: Migration) -> Iterator[str]:
    staying = [decision.resource for decision in migration.decisions if not decision.released]
    modules = [
        module
        for module in (system.released_module for system in migration.systems)
        if module and not any(resource.is_within(module) for resource in staying)
    ]
    yield from (".".join(module) for module in modules)
    for decision in migration.decisions:
        if decision.released and not any(decision.resource.is_within(module) for module in modules):
            yield decision.resource.address
