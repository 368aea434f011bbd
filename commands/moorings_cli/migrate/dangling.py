"""What in Terraform's configuration will refer to nothing once the released blocks are deleted."""

import re
from collections.abc import Iterator

from moorings.lifecycle.properties import texts_in
from moorings_cli.migrate.plan import Migration

# A shorter value, such as a port or "true", could come from anywhere.
_SHORTEST_TRACED = 4


def dangling(migration: Migration) -> Iterator[str]:
    """A state does not say what an output refers to, so that is judged by its value."""
    released = [decision.resource for decision in migration.decisions if decision.released]
    blocks = {resource.block for resource in released}
    staying = [decision.resource for decision in migration.decisions if not decision.released]
    for resource in (*staying, *(migration.state.data_sources if staying else ())):
        if needed := sorted(blocks.intersection(resource.dependencies)):
            yield (
                f"{resource.address} depends on {', '.join(needed)}. "
                "Give it the id, or a data source, instead."
            )
    if migration.plain:
        for name in migration.state.outputs:
            yield (
                f"output.{name} becomes a stack output. Delete it, and give whatever reads it "
                "the stack's."
            )
    elif migration.state.outputs:
        yield from _outputs(migration)


def _outputs(migration: Migration) -> Iterator[str]:
    # A value comes from the resource whose id it is, or else from the one that depends on least.
    decisions = sorted(migration.decisions, key=lambda one: len(one.resource.dependencies))
    held = [(decision.resource.id, decision) for decision in decisions]
    held += [(text, one) for one in decisions for text in texts_in(one.resource.attributes)]
    holders = {text: decision for text, decision in reversed(held) if len(text) >= _SHORTEST_TRACED}
    released = {text: one.resource.address for text, one in holders.items() if one.released}
    for name, output in migration.state.outputs.items():
        values = list(texts_in(output.value))
        exact = {released[value] for value in values if value in released}
        # Such as a URL that is built around a host name.
        within = {
            released[word]
            for value in values
            if value not in holders
            for word in re.findall(r"[\w.-]{8,}", value)
            if word in released
        }
        if sources := sorted(exact | within):
            yield (
                f"output.{name} comes from {', '.join(sources)}. Delete it, or use a data source."
            )
