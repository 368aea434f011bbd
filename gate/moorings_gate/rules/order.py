"""The rule against a replacement, or a delete, in an order that the cloud refuses."""

from moorings_gate.model.claims import Clash, clashes
from moorings_gate.model.identity import KeptResources
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.users import Users, users_of
from moorings_gate.rules.data import holds_data
from moorings_gate.rules.model import Findings


def replacement_order_works(plan: Plan) -> Findings:
    users = users_of(plan)
    for held in plan.named(users):
        refused = f"while {users[held.urn].label} still uses it, so the cloud will refuse"
        if held.operation == "delete":
            yield held, f"This will be deleted {refused}. Keep it, or stop using it."
        elif held.deletes_first:
            yield (
                held,
                f"The old one is deleted first, {refused}. Have the new one created first: give it "
                "a new name or none, and remove `deleteBeforeReplace`.",
            )
    kept = None
    for clash in clashes(plan):
        kept = kept or KeptResources(plan)
        # Other rules report the loss of data, and two resources that are one object.
        loses_data = clash.old.destroys and holds_data(clash.old)
        if not (loses_data or (clash.old.destroys and kept.same_object_as(clash.old))):
            yield clash.new, _clash_message(clash, users)


def way_to_make_room(change: PlannedChange, what: str, users: Users) -> str:
    """The advice for a replacement that creates first, and cannot."""
    if user := users.get(change.urn):
        return f"Give it another {what}. It cannot be deleted first, since {user.label} uses it."
    if not change.destroys:
        return f"Give it another {what}, since the old one is kept."
    return "Set the option `deleteBeforeReplace: true`."


def _clash_message(clash: Clash, users: Users) -> str:
    if clash.new is clash.old:
        return (
            f"The new one is created first, while the old one still holds its {clash.what}, so "
            f"the cloud will refuse. {way_to_make_room(clash.new, clash.what, users)}"
        )
    if clash.old.stays and clash.what in ("rule", "route"):
        return (
            f"{clash.old.label} still holds this {clash.what}, so the cloud will refuse it as a "
            "duplicate. Import it, or first set that list to an empty one."
        )
    way_out = "Move that one out of the way in an earlier update."
    if "update" in (clash.new.operation, clash.old.operation):
        return (
            f"This takes the {clash.what} that {clash.old.label} may not have given up yet, so the "
            f"cloud will refuse. {way_out}"
        )
    if clash.old.operation == "delete" and clash.old.type != clash.new.type:
        way_out = "Remove that one in an earlier update, or retain it and import this."
    elif clash.old.operation == "delete":
        way_out = (
            "If this succeeds it, give this an alias. Otherwise, remove it in an earlier update."
        )
    return (
        f"This is created before {clash.old.label} goes, which still holds its {clash.what}, so "
        f"the cloud will refuse. {way_out}"
    )
