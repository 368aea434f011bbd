"""The rule against an update that destroys data, or the means to get it back."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from moorings import lifecycle
from moorings.lifecycle.properties import WILDCARD, texts_in, value_at, values_at
from moorings_gate.model import drift, retention
from moorings_gate.model.causes import ignoring
from moorings_gate.model.expiry import OLD_VERSIONS, Expiry, expiries, harsher
from moorings_gate.model.identity import type_family
from moorings_gate.model.plan import Plan, PlannedChange, State
from moorings_gate.model.retention import Loss
from moorings_gate.model.scratch import is_scratch
from moorings_gate.model.values import leaves
from moorings_gate.rules.data import data_held, holds_data
from moorings_gate.rules.model import Findings

# Deleting one of these turns it off for the resource that it names.
_SAFEGUARD = re.compile(
    r".*:(BucketVersioning(V2)?|BucketReplicationConfig|BackupPolicy|VolumeBackupPolicyAssignment"
    r"|InstanceAutomatedBackupsReplication|SnapshotScheduleAssociation|ReplicationPolicy)"
    r"|aws:(backup/selection|redshift/snapshotCopy|efs/replicationConfiguration):\w+"
    r"|oci:FileStorage/replication:\w+|aws:dlm/\S+"
)
_ALREADY_OFF = frozenset(["Disabled", "Suspended", "DISABLED"])
_STORE_KEYS = ("bucket", "repository")


def update_keeps_data(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        for loss in data_losses(plan, change):
            way_out = "Put the old value back."
            if loss.path and drift.paths(change) and not change.is_edited(loss.path):
                way_out = f"Something else set the old value, so add {ignoring([loss.path])}."
            yield (
                change,
                f"This update {loss.words}, so data may be lost for good. {way_out}",
            )
    yield from _new_expiries(plan)
    yield from _removed_safeguards(plan)


def data_losses(plan: Plan, change: PlannedChange) -> list[Loss]:
    if not _is_edited_in_effect(change):
        return []
    before = [
        rule for side in (change.live, change.stored_inputs) for rule in expiries(change.type, side)
    ]
    after = expiries(change.type, change.inputs)
    losses = [*retention.losses(change), *_expiry_losses(before, after)]
    return [] if losses and _is_disposable(plan, change) else losses


def _is_edited_in_effect(change: PlannedChange) -> bool:
    """A provider replaces some policies, such as a registry's, to edit them."""
    if change.operation != "replace":
        return change.operation == "update"
    is_for_the_same_store = _store_of(change.inputs) == _store_of(change.stored_inputs)
    return is_for_the_same_store and not change.moves_provider and not data_held(change)


def _expiry_losses(before: list[Expiry], after: list[Expiry]) -> Iterator[Loss]:
    for new, old in harsher(before, after):
        yield Loss(f"expires {new}, and before it expired {old}")


def _is_disposable(plan: Plan, change: PlannedChange) -> bool:
    owners = [source for key in _STORE_KEYS for source in plan.sources(change, key)]
    # A Moorings component sets `forceDestroy` only on a cache.
    is_cache = plan.component_of(change) and any(owner.declares("forceDestroy") for owner in owners)
    return bool(is_cache) or any(is_scratch(owner.stored_inputs) for owner in (change, *owners))


def _store_of(properties: State) -> str:
    return next((str(properties[key]) for key in _STORE_KEYS if properties.get(key)), "")


def _new_expiries(plan: Plan) -> Findings:
    """A new resource may bring rules to a store that is full, or take over its old ones."""
    arriving = [
        (change, rules)
        for change in plan.by_urn.values()
        if change.operation in ("create", "replace")
        and (rules := expiries(change.type, change.inputs))
        and not (change.is_missing or _is_edited_in_effect(change) or _is_disposable(plan, change))
    ]
    earlier: dict[str, list[Expiry]] = defaultdict(list)
    stores: dict[tuple[str, str], PlannedChange] = {}
    for change in plan.by_urn.values() if arriving else ():
        earlier[_store_of(change.live)] += expiries(change.type, change.live)
        if change.stays and holds_data(change):
            name = str(change.live.get("bucket") or change.live.get("name"))
            stores[change.type.partition("/")[0], name] = change
    for change, rules in arriving:
        name = _store_of(change.inputs)
        if store := stores.get((change.type.partition("/")[0], name)):
            current = [rule for rule in rules if rule.target != OLD_VERSIONS]
            noun = "repository" if "repository" in change.inputs else "bucket"
            for loss in _expiry_losses(earlier[name], current):
                yield change, f"In the {noun} {store.name}, this {loss.words}. Narrow the rule."


def _removed_safeguards(plan: Plan) -> Findings:
    made = {type_family(change) for change in plan.changes if change.operation == "create"}
    removed = [
        change
        for change in plan.by_urn.values()
        if change.operation == "delete"
        and change.destroys
        and _SAFEGUARD.fullmatch(change.type)
        and type_family(change) not in made
        and not _ALREADY_OFF.intersection(texts_in(change.inputs))
    ]
    guarded = {
        handle: change
        for change in (plan.by_urn.values() if removed else ())
        if _can_be_guarded(change)
        for handle in _handles_of(change)
    }
    for change in removed:
        if owner := next(filter(None, map(guarded.get, _selected_by(change))), None):
            yield (
                change,
                f"Deleting this turns off the backups or versions of {owner.label}, which "
                f"stays. Keep it, or first deploy it with `retainOnDelete: true`.",
            )


def _can_be_guarded(change: PlannedChange) -> bool:
    """A safeguard also depends on its key and its vault, which it does not guard."""
    has_data = holds_data(change) or change.type in lifecycle.HOSTS
    return change.stays and has_data and change.kind not in ("Key", "Vault")


def _handles_of(owner: PlannedChange) -> Iterator[Hashable]:
    """What a safeguard may know a resource by: its URN, its id, its ARN or a tag."""
    yield from texts_in([owner.urn, owner.old.get("id"), owner.live.get("arn")])
    yield from leaves(owner.live.get("tags") or {})


def _selected_by(safeguard: PlannedChange) -> Iterator[Hashable]:
    yield from safeguard.old.get("dependencies") or ()
    yield from texts_in(safeguard.inputs)
    yield from leaves(safeguard.declares("policyDetails.targetTags") or {})
    for tag in values_at(safeguard.inputs, ("selectionTags", WILDCARD)):
        yield (value_at(tag, ("key",)),), value_at(tag, ("value",))
