"""Rules against destroying data, or anything else that the program cannot recreate."""

from moorings.lifecycle.tables import Holder
from moorings_gate.model import service
from moorings_gate.model.causes import explain
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.scratch import is_scratch
from moorings_gate.rules.model import Findings
from moorings_policy.rules.data import protection_flag

_UNPROTECT = (
    " To go ahead, its protection must come off in an earlier update, so also waive "
    "data-is-protected for that update."
)


def data_is_not_destroyed(plan: Plan) -> Findings:
    for change in plan.changes:
        if (row := data_held(change)) is None or row.shared:
            continue
        if change.operation == "replace":
            old_one = f"lose {row.loses}" if change.destroys else "leave the old one behind"
            yield (
                change,
                f"This will be replaced by a new one, and {old_one}, because "
                f"{explain(plan, change)}. Undo that change." + (_UNPROTECT if row.protect else ""),
            )
        elif change.destroys:
            way_out = "Declare it again, or give it an alias if it was renamed."
            way_out = "Check that it is not needed." if change.is_leftover else way_out
            yield change, f"This will be deleted, with {row.loses}. {way_out}"


def shared_resource_stays(plan: Plan) -> Findings:
    reported = service.swept(plan)
    for change in plan.by_urn.values():
        if change.urn in reported:
            continue
        if change.destroys and (row := data_held(change)) and row.shared:
            fate = "deleted"
            if change.operation == "replace":
                fate = f"replaced, because {explain(plan, change)}"
            yield (
                change,
                f"This will be {fate}. It loses {row.loses}, which other stacks may depend on. "
                "Check that nothing outside this stack uses it.",
            )


def protection_is_dropped_first(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        if not change.destroys:
            continue
        drops_protect = change.old.get("protect") and not change.new.get("protect")
        if change.operation == "replace" and drops_protect:
            yield (
                change,
                "This loses `protect` in the very update that replaces it, because "
                f"{explain(plan, change)}. Undo that, or drop the protection in an update of its "
                "own.",
            )
        elif flag := protection_flag(change.live):
            yield (
                change,
                f"The cloud will refuse to delete this, since `{flag}` is on, and the update will "
                "stop halfway. Undo the change, or turn that off in an update of its own.",
            )


def data_held(change: PlannedChange) -> Holder | None:
    """The table's row on the data that a resource holds. None for a replica or scratch data.

    Only a stored scratch tag counts, so one update cannot both tag and destroy a resource.
    """
    rows = () if is_scratch(change.stored_inputs) else Holder.about(change.type)
    is_primary = (row for row in rows if not any(map(change.stored_inputs.get, row.unless)))
    return next(is_primary, None)


def holds_data(change: PlannedChange) -> bool:
    """False for what is only shared with other stacks, such as a network."""
    row = data_held(change)
    return row is not None and not row.shared
