"""The rule against losing a whole service. One finding stands for all of its resources."""

from collections.abc import Sequence

from moorings_gate.model import service
from moorings_gate.model.identity import provider_of
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.rules.model import Findings

_STACK = "pulumi:pulumi:Stack"


def service_stays(plan: Plan) -> Findings:
    """Blames the stack or the provider, so that an approval lapses if any step changes."""
    if deleted := service.mass_deleted(plan):
        first = _foremost(deleted)
        yield (
            next(iter(plan.of_type(_STACK)), first),
            f"This plan deletes {len(deleted)} of the stack's {len(service.deployed(plan))} "
            f"resources, {first.label} among them. Check that the program ran to its end, with "
            "this stack's settings. After a rename, add an alias.",
        )
    if missing := service.vanished(plan):
        first = _foremost(missing)
        yield (
            next(iter(plan.of_type(_STACK)), first),
            f"{len(missing)} of the stack's {len(missing) + len(service.deployed(plan))} resources "
            f"were not found, {first.label} among them, and will be made again, empty and at new "
            "addresses. Check the credentials and the region.",
        )
    if moved := service.moved(plan):
        first = _foremost(moved)
        before, after = service.regions(plan, first)
        others = f" and {len(moved) - 1} more" if len(moved) > 1 else ""
        yield (
            provider_of(plan, first, is_new=True) or first,
            f"A provider's region changes from {before} to {after}, so {first.label}{others} will "
            "be made again there, empty and at new addresses. Put the region back, and use a new "
            "stack for the other.",
        )


def _foremost(changes: Sequence[PlannedChange]) -> PlannedChange:
    return min(changes, key=lambda change: (not service.serves_traffic(change), change.urn))
