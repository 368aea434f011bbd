"""Finds steps that need a name, an address or the like that another cloud object still has."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from ipaddress import ip_network

from moorings.lifecycle.properties import holds_unknown, parse_path, value_at, values_at
from moorings.lifecycle.tables import Claim
from moorings_gate.model import entries
from moorings_gate.model.identity import location_of, references, type_family
from moorings_gate.model.plan import Plan, PlannedChange, State
from moorings_gate.model.values import holds_secret, is_empty


@dataclass(frozen=True)
class Clash:
    new: PlannedChange
    old: PlannedChange
    """The same change as `new`, in a replacement that creates first."""
    what: str


def clashes(plan: Plan) -> Iterator[Clash]:
    """At most one for each new object, or update."""
    yield from _claimed_twice(plan)
    yield from _entered_twice(plan)


def _claimed_twice(plan: Plan) -> Iterator[Clash]:
    holders: dict[Hashable, list[PlannedChange]] = defaultdict(list)
    rows: dict[str, list[Claim]] = defaultdict(list)
    for old in plan.by_urn.values():
        for row in _rows_for(old) if _goes_last(old) else _updated_rows(old):
            known = rows[type_family(old)]
            known += [] if row in known else [row]
            for key in _keys(old, row, {**old.live, **old.stored_inputs}, is_new=False):
                holders[key].append(old)
    for new in plan.by_urn.values() if holders else ():
        is_made = new.operation in ("create", "replace")
        found = (
            Clash(new, old, row.what)
            for row in (rows.get(type_family(new), ()) if is_made else _updated_rows(new))
            for key in _keys(new, row, new.inputs, is_new=True)
            for old in holders.get(key, ())
            if _is_in_the_way(plan, old, new)
        )
        if clash := next(found, None):
            yield clash


def _goes_last(change: PlannedChange) -> bool:
    is_gone_first = change.deletes_first or change.resumed or change.old.get("external")
    return change.operation in ("replace", "delete") and not is_gone_first


def _updated_rows(change: PlannedChange) -> Sequence[Claim]:
    rows = Claim.about(change.type) if change.operation == "update" else ()
    return [row for row in rows if change.touches(row.paths)]


def _is_in_the_way(plan: Plan, old: PlannedChange, new: PlannedChange) -> bool:
    """An update gives way in time only to a step that waits for it."""
    gives_way = old is new or old.urn in (new.new.get("dependencies") or ())
    if old.operation == "update" and gives_way:
        return False
    return not location_of(plan, old, False).differs_from(location_of(plan, new, True))


def _entered_twice(plan: Plan) -> Iterator[Clash]:
    standalone = plan.of_type(*entries.STANDALONE)
    made = [change for change in standalone if change.operation in ("create", "replace")]
    if not made:
        return
    holders = {
        entry: owner
        for owner in plan.of_type(entries.GROUP, entries.TABLE)
        if owner.stays
        for entry in entries.inline_entries(owner)
    } | {
        entry: old
        for old in filter(_goes_last, standalone)
        for entry in entries.standalone_entries(old, old.stored_inputs)
    }
    for new in (change for change in made if not change.is_missing):
        wanted = entries.standalone_entries(new, new.inputs)
        if old := next(filter(None, map(holders.get, wanted)), None):
            yield Clash(new, old, entries.noun_for(new))


def _rows_for(old: PlannedChange) -> Sequence[Claim]:
    """The table's rows, and one for a name that the object's ARN or id shows to be unique."""
    rows, name = Claim.about(old.type), old.stored_inputs.get("name")
    if not (old.type.startswith("aws:") and isinstance(name, str) and name):
        return rows
    arn = str(old.live.get("arn"))
    has_revisions = re.search(r"[:/]\d{1,6}$|/\d+\.\d+\.\d+", arn)
    is_unique = old.old.get("id") == name or name in re.split("[:/]", arn)[6:]
    if has_revisions or not is_unique:
        return rows
    within = sorted(references(old.stored_inputs)) if old.kind != "TargetGroup" else []
    return [*rows, Claim(types=(), source="", what="name", paths=["name"], within=within)]


def _keys(change: PlannedChange, row: Claim, inputs: State, is_new: bool) -> Iterator[Hashable]:
    """An old and a new object clash if they have a key in common."""
    scope = [value_at(inputs, parse_path(path)) or None for path in row.within]
    if holds_unknown(scope) or holds_secret(scope) or any(map(inputs.get, row.unless)):
        return
    if not all(map(inputs.get, row.only_with)):
        return
    has_it = all(inputs.get(key) == value for key, value in row.one_has.items())
    side = has_it == is_new if row.one_has else None
    for path in row.paths:
        for value in values_at(inputs, parse_path(path)):
            if not (is_empty(value) or holds_unknown(value) or holds_secret(value)):
                text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
                for form in _forms(text, is_new):
                    yield type_family(change), row.what, str(scope), side, form


def _forms(text: str, is_new: bool) -> Iterator[Hashable]:
    """Two ranges overlap if one is the other, or among the other's supernets."""
    try:
        network = ip_network(text if "/" in text else "", strict=False)
    except ValueError:
        yield text.lower().rstrip(".") if "." in text else text
        return
    yield network
    for length in range(network.prefixlen):
        yield ("inside", not is_new), network.supernet(new_prefix=length)
    yield ("inside", is_new), network
