"""Rules against deletes that remove more than the plan shows."""

import re
from collections import defaultdict
from collections.abc import Iterator

from moorings import lifecycle
from moorings.lifecycle.properties import texts_in, value_at
from moorings.lifecycle.tables import Capacity, Identity
from moorings_gate.model.causes import explain
from moorings_gate.model.identity import KeptResources, identifying_inputs, location_of
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.users import users_of
from moorings_gate.rules.data import data_held
from moorings_gate.rules.model import Findings
from moorings_gate.rules.order import way_to_make_room

_INSIDE_AN_APPLY = re.compile(r"pulumi/output\.(py|[jt]s)#")
_SHORTEST_ID = 12


def delete_spares_what_is_kept(plan: Plan) -> Findings:
    doomed = [change for change in plan.changes if change.destroys]
    kept, users = KeptResources(plan), users_of(plan)
    for change in doomed:
        found = kept.same_object_as(change)
        if other := next((match for match in found if match is not change), None):
            yield change, _shared_with(change, other)
        # Deleting first is no fix for a resource that holds data.
        elif found and not (change.deletes_first or data_held(change)):
            yield (
                change,
                "The new one is the same cloud object as the old, and is made first. Either it "
                "fails as a duplicate, or deleting the old one removes it. "
                + way_to_make_room(change, "name", users),
            )


def _shared_with(change: PlannedChange, other: PlannedChange) -> str:
    same = f"This is the same cloud object as {other.label}"
    if other.operation in ("create", "replace"):
        return (
            f"{same}, which will be made. Either that fails as a duplicate, or this delete then "
            "removes it. After a rename or a move, give the new resource an alias. In a list, name "
            "each resource after its value, and not its position."
        )
    return (
        f"{same}, which the plan keeps, and this delete would remove it. After a rename, give "
        f"{other.name} an alias. Otherwise, first deploy this with `retainOnDelete: true`."
    )


def parts_follow_their_owner(plan: Plan) -> Findings:
    doomed = defaultdict(list)
    for owner in plan.by_urn.values():
        names = (owner.old.get("id"), *map(owner.live.get, ("name", "arn", "url")))
        for name in set(texts_in(list(names))) if owner.destroys else ():
            doomed[name].append(owner)
    for part in plan.by_urn.values() if doomed else ():
        if not part.stays:
            continue
        owners = (
            (key, owner)
            for key, value in part.inputs.items()
            if isinstance(value, str)
            for owner in doomed.get(value.rpartition("/")[2] if key == "resourceId" else value, ())
            if _belongs_to(plan, part, key, owner)
        )
        if found := next(owners, None):
            yield part, _goes_with(plan, part, *found)


def _goes_with(plan: Plan, part: PlannedChange, key: str, owner: PlannedChange) -> str:
    if owner.operation == "delete":
        return f"This belongs to {owner.label}, which will be deleted. Keep both, or remove both."
    fix = f"take its `{key}` from that resource's output"
    if owner in plan.sources(part, key):
        fix = f'give this the option `replaceOnChanges: ["{key}"]`'
    return (
        f"This is deleted along with {owner.label}, which will be replaced, and the plan does not "
        f"make it again. In an update before this one, {fix}, or give it the option `deletedWith`."
    )


def _belongs_to(plan: Plan, part: PlannedChange, key: str, owner: PlannedChange) -> bool:
    """Whether the cloud deletes `part` with `owner`. Using it or sharing its name is not enough."""
    here, there = (location_of(plan, change, is_new=False) for change in (part, owner))
    if part.type == owner.type or here.differs_from(there):
        return False
    if any(row.by.get(part.type) == key for row in Capacity.about(owner.type)):
        return True  # What scales a resource is deleted with it.
    (service, part_kind), (owners_service, kind) = (
        (change.type.partition("/")[0], change.type.rpartition(":")[2]) for change in (part, owner)
    )
    noun = re.split("(?=[A-Z])", kind.removesuffix("V2"))[-1].lower()
    is_near = service == owners_service and (noun in key.lower() or key in ("arn", "resourceArn"))
    if not (is_near or owner in plan.sources(part, key)):
        return False
    if rows := Identity.about(part.type):
        return key == rows[0].part_of
    is_named_for_it = is_near and part_kind.startswith(kind)
    return is_named_for_it or (key != "name" and key in (identifying_inputs(part) or ()))


def delete_is_real(plan: Plan) -> Findings:
    """A preview skips an apply whose value is unknown, and so misses what is declared in it."""
    moving = [
        change
        for change in plan.by_urn.values()
        if change.operation in ("create", "replace", "update")
    ]
    replaced = {
        name: change
        for change in moving
        if change.operation == "replace"
        for name in texts_in([change.old.get("id"), change.live.get("arn")])
        if len(name) >= _SHORTEST_ID
    }
    for change in plan.by_urn.values() if moving else ():
        if change.operation != "delete":
            continue
        words = {word for text in texts_in(change.inputs) for word in re.split(r'[\s",]+', text)}
        # Had it taken the value as an input, the engine would know of that dependency.
        known = change.old.get("dependencies") or []
        others = (words & replaced.keys()) - {change.old.get("id")}
        hides_a_source = any(replaced[word].urn not in known for word in others)
        if hides_a_source or _INSIDE_AN_APPLY.search(str(change.old.get("stackTrace"))):
            yield (
                change,
                "This seems to be declared inside an apply, which a preview may skip. The update "
                "would then keep or change it, unseen by this plan. Declare it outside the apply.",
            )


def destroy_hook_does_not_fire(plan: Plan) -> Findings:
    for change in plan.changes:
        if change.operation not in ("replace", "delete"):
            continue
        for hook, way_out in _delete_hooks(change):
            why = "it is being removed"
            if change.operation == "replace":
                why = f"it will be replaced, because {explain(plan, change)}"
            yield change, f"{hook} will run, since {why}. To avoid that, first deploy {way_out}."


def _delete_hooks(change: PlannedChange) -> Iterator[tuple[str, str]]:
    """The stored hooks and scripts, which run whatever the program says now, and a way out."""
    has_script = change.type in lifecycle.COMMANDS and value_at(change.old, ("inputs", "delete"))
    if has_script and not change.old.get("retainOnDelete"):
        yield "The stored delete script", "the command with `retainOnDelete: true`"
    # These run even for a resource that is retained.
    hooks = change.old.get("resourceHooks") or {}
    for name in dict.fromkeys([*hooks.get("BeforeDelete", []), *hooks.get("AfterDelete", [])]):
        yield f"The delete hook {name}", "the resource without the hook"
