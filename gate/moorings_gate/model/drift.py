"""Finds drift: what changed in the cloud and not in the program. `status` uses this too."""

import re
from collections.abc import Iterator
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import (
    PropertyPath,
    format_path,
    holds_unknown,
    parse_path,
    value_at,
)
from moorings_gate.model.plan import PlannedChange, once_per_change
from moorings_gate.model.values import (
    SECRET,
    TAGS,
    above_lists,
    differences,
    holds_secret,
    is_empty,
    is_free_form,
    is_older,
    last_name,
    members,
    number,
    satisfies,
)

_CAPACITY = re.compile(
    r"(?i)capacity|count|size|storage|iops|throughput|replica|node|shard|cpu|memory|concurren"
    r"|^num|desired"
)
_MAPS = (*TAGS, "environment", "metadata")
_VERSION = re.compile(
    r"(?i).*((version|revision)(Number|Arn)?|releaseLabel|runtime|layers|platformArn"
    r"|solutionStackName)"
)
# These name a release, and need not have an order.
_RELEASE = re.compile(r"image(Uri|Url|Identifier)?|taskDefinition|functionVersion|versionLabel")
# These have no order. A deployment, a renewal or a failover moves them.
_POINTER = re.compile(
    r"(?i).*(objectVersion|versionId|imageId|imageDigest|certificate(Arn|Ids?|Name)|commit(Id|Hash))"
    r"|sourceCodeHash|versionStages|launchConfiguration|instanceConfigurationId|deployment(Id)?"
    r"|(alternate)?targetGroupArn|defaultBackendSetName|weight|networkInterfaceId|privateIpId"
    r"|instance(Id)?"
)
_CREDENTIAL = re.compile(
    r"(?i).*(password|passphrase|secret(String|Binary)?|token|insecureValue"
    r"|(private|api|secret|access|shared|auth)Key(Pem)?)"
)
# An output that moves when a secret's value does, and not by itself.
_VALUE_STAMP = re.compile(r"version|versionId|currentVersionNumber|etag|sha|.*Hash|updatedAt")
_LABELS = (*TAGS, "description", "comment", "displayName")


def paths(change: PlannedChange) -> list[PropertyPath]:
    """The inputs that a step will put back, though nobody edited them."""
    return [path for path in _unedited(change) if not _is_reread(change, path)]


def reread(change: PlannedChange) -> list[PropertyPath]:
    """The inputs that change only because a new provider reads the old one's state."""
    return [path for path in _unedited(change) if _is_reread(change, path)]


def _is_reread(change: PlannedChange, path: PropertyPath) -> bool:
    if not change.upgrades_provider:
        return False
    top = above_lists(path)
    live = value_at(change.live, top)
    has_moved = live != value_at(change.stored, ("outputs", *top)) or _secret_moved(change, path)
    # An earlier refresh may have stored a capacity or a version that had drifted.
    return not has_moved and not _can_be_lowered(path)


def _can_be_lowered(path: PropertyPath) -> bool:
    return bool(_CAPACITY.search(last_name(path)) or _VERSION.fullmatch(last_name(path)))


@once_per_change
def _unedited(change: PlannedChange) -> list[PropertyPath]:
    changed = sorted(change.changed, key=str)
    unedited = [
        path for path in changed if not change.is_edited(path) or _secret_moved(change, path)
    ]
    if len(unedited) == len(change.changed):
        return unedited
    # Beside an edit, a provider also lists the outputs that it will work out again.
    return [path for path in unedited if path in change.replacing or _differs_live(change, path)]


def lost_capacities(change: PlannedChange) -> Iterator[tuple[PropertyPath, float, float]]:
    """Each capacity that the update would lower: its path, live value and declared value."""
    for path, *values in _drifted_leaves(change):
        live, declared = map(number, values)
        is_capacity = path[0] not in _MAPS and _CAPACITY.search(str(path[-1]))
        if is_capacity and live is not None and declared is not None and live > declared:
            yield path, live, declared


def lost_members(change: PlannedChange) -> Iterator[tuple[PropertyPath, int]]:
    """Each list that would lose members which something else added, and how many."""
    drifted = {above_lists(path) for path in paths(change)}
    for top in sorted({above_lists(path) for path in change.changed}, key=format_path):
        for path in differences(change.live, change.inputs, top):
            is_nested = path != top and value_at(change.inputs, path) is None
            if not is_nested and (count := _foreign_members(change, path, top in drifted)) > 0:
                yield path, count


def lost_releases(change: PlannedChange) -> Iterator[tuple[PropertyPath, Any, Any]]:
    """Each version or release that would be rolled back: its path, live and declared value."""
    for path, live, declared in _drifted_leaves(change):
        is_set = not (is_free_form(path) or is_empty(live) or is_empty(declared))
        if is_set and _rolls_back(last_name(path), live, declared):
            yield path, live, declared


def _rolls_back(name: str, live: Any, declared: Any) -> bool:
    # A cloud may spell out what was declared, as `web:3` for `web`.
    is_respelled = str(declared) in str(live) or str(live) in str(declared)
    if _POINTER.fullmatch(name):
        return not satisfies(live, declared) and not (is_respelled and isinstance(live, str))
    if _RELEASE.fullmatch(name) and not is_respelled:
        return not is_older(live, than=declared)
    is_versioned = _VERSION.fullmatch(name) or _RELEASE.fullmatch(name)
    return bool(is_versioned) and is_older(declared, than=live)


def lost_secrets(change: PlannedChange) -> Iterator[PropertyPath]:
    """Each secret that something else set, and that the update would overwrite."""
    if any(map(_VALUE_STAMP.fullmatch, _moved_outputs(change))):
        yield from (path for path in paths(change) if value_at(change.inputs, path[:1]) == SECRET)
    for path, live, declared in _drifted_leaves(change):
        if live and declared and isinstance(live, str) and _CREDENTIAL.fullmatch(last_name(path)):
            yield path


def lost_settings(change: PlannedChange) -> Iterator[PropertyPath]:
    """Each field that something else set, that the program never declared, and that would go."""
    # A host reports its template's boot data as its own.
    boot_data = set(map(parse_path, lifecycle.of(change.type).boot_data))
    for top in (path for path in paths(change) if path not in change.recomputed):
        for path in differences(change.live, change.inputs, top):
            live, declared = (value_at(side, path) for side in (change.live, change.inputs))
            is_undeclared = is_empty(declared) or (path[0] in change.defaulted and not declared)
            was_set_since = live != value_at(change.stored, ("outputs", *path))
            is_setting = path[0] not in _LABELS and path not in boot_data and not members(live)
            if live and is_undeclared and was_set_since and is_setting:
                yield path


def _drifted_leaves(change: PlannedChange) -> Iterator[tuple[PropertyPath, Any, Any]]:
    drifted = {above_lists(path) for path in paths(change)}
    for path, live, declared in change.changed_leaves(change.live) if drifted else ():
        if any(path[: length + 1] in drifted for length in range(len(path))):
            yield path, live, declared


def entries(count: int, path: PropertyPath) -> str:
    return f"{count} {'entry' if count == 1 else 'entries'} of {format_path(path)}"


def _foreign_members(change: PlannedChange, path: PropertyPath, is_drifted: bool) -> int:
    declared = value_at(change.inputs, path)
    if not change.stored or holds_secret(declared) or (is_drifted and holds_unknown(declared)):
        return 0
    live, earlier = (members(value_at(side, path)) for side in (change.live, change.stored_inputs))
    ours = [*earlier, *members(declared)]
    if not is_drifted:  # A cloud may always have listed more than was declared.
        earlier = members(value_at(change.stored, ("outputs", *path)))
        ours += earlier
    foreign = [member for member in live if not any(satisfies(member, own) for own in ours)]
    # An altered member is ordinary drift, so count no more than the list has grown by.
    return min(len(foreign), len(live) - len(earlier))


def _secret_moved(change: PlannedChange, path: PropertyPath) -> bool:
    """Whether a secret drifted. A plan hides its values, but another output may have changed."""
    if change.operation != "update" or value_at(change.inputs, path[:1]) != SECRET:
        return False
    return bool(_moved_outputs(change))


def _moved_outputs(change: PlannedChange) -> list[str]:
    earlier = change.stored.get("outputs") or {}
    return [key for key, old in earlier.items() if old and not satisfies(change.live.get(key), old)]


def _differs_live(change: PlannedChange, path: PropertyPath) -> bool:
    path = above_lists(path)
    live, declared = value_at(change.live, path), value_at(change.inputs, path)
    earlier = value_at(change.stored, ("outputs", *path))
    return not satisfies(live, earlier if declared is None else declared)
