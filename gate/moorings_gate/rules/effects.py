"""Rules against edits that never reach what is running."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import (
    camel_case,
    covers,
    holds_unknown,
    overlap,
    parse_path,
    texts_in,
    value_at,
)
from moorings.lifecycle.tables import Consumer, Deployment
from moorings_gate.model import service
from moorings_gate.model.causes import listed
from moorings_gate.model.identity import location_of
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.values import differences, holds_secret, is_empty, satisfies
from moorings_gate.rules.model import Findings
from moorings_policy.model import lenient_path
from moorings_policy.rules.groups import chooses_not_to_roll

Names = Mapping[tuple[str, str], PlannedChange]

NODE_INPUTS = (
    *("kubernetesVersion", "nodeMetadata", "nodeShape", "nodeShapeConfig", "nodeSourceDetails"),
    *("initialNodeLabels", "sshPublicKey"),
)
"""The inputs of an OKE node pool that reach only new nodes."""

LAUNCH_INPUTS = ("launchTemplate", "mixedInstancesPolicy", "launchConfiguration")
# Inputs whose change means nothing to the resources that use this one.
_NOT_PASSED_ON = {
    *("tags", "tagsAll", "freeformTags", "definedTags", "description", "displayName"),
    *("latestVersion", "defaultVersion", "updateDefaultVersion"),
}
_FILLED_BY_PROVIDER = ("region", "tagsAll")
_IF_MEANT = f"tag it {lifecycle.ROLLOUT_TAG}=none if that is meant."


def change_takes_effect(plan: Plan) -> Findings:
    names = _by_name(plan)
    yield from _boot_data_runs(plan)
    yield from _pools_follow(plan)
    yield from _groups_roll(plan, names)
    yield from _consumers_follow(plan, names)
    yield from _apis_are_deployed(plan)


def _boot_data_runs(plan: Plan) -> Findings:
    for host in plan.of_type(*lifecycle.HOSTS):
        if host.operation == "update" and edits(host, lifecycle.of(host.type).boot_data):
            yield (
                host,
                "The boot data will be updated in place, and never run. Have it replace the host.",
            )


def _pools_follow(plan: Plan) -> Findings:
    for pool in plan.of_type(lifecycle.OKE_NODE_POOL, lifecycle.INSTANCE_POOL):
        if pool.operation != "update" or chooses_not_to_roll(pool.inputs):
            continue
        if edits(pool, ["instanceConfigurationId"]):
            yield (
                pool,
                "The new instance configuration will reach only future hosts. Set the option "
                f'`replaceOnChanges: ["instanceConfigurationId"]` on the pool, or {_IF_MEANT}',
            )
        # In a Moorings cluster, only a setting turns cycling off.
        elif edits(pool, NODE_INPUTS) and not (cycles(pool) or plan.component_of(pool)):
            yield (
                pool,
                "This will reach only future nodes. Turn the pool's node cycling on, or "
                f"{_IF_MEANT}",
            )


def _groups_roll(plan: Plan, names: Names) -> Findings:
    for group in plan.of_type(lifecycle.SCALING_GROUP):
        if group.operation not in ("same", "update") or chooses_not_to_roll(group.inputs):
            continue
        used = _sources_of_type(plan, names, group, LAUNCH_INPUTS, lifecycle.TEMPLATES)
        is_new = any(map(passes_on_a_change, used)) if used else edits(group, LAUNCH_INPUTS)
        if is_new and not starts_refresh(group):
            yield (
                group,
                "The group's hosts will keep their old launch settings, since no rollout will "
                f"start. {_rollout_advice(group, used)}",
            )


def _rollout_advice(group: PlannedChange, templates: Sequence[PlannedChange]) -> str:
    if not group.declares("instanceRefresh"):
        return "Set `instanceRefresh` on the group."
    versions = set(texts_in([group.inputs.get(key) for key in LAUNCH_INPUTS]))
    if any(str(template.live.get("defaultVersion")) in versions for template in templates):
        return (
            "It names the template's default version, which does not move. Set "
            "`updateDefaultVersion: true` on the template, or pass its `latestVersion`."
        )
    return "Pass the template's `latestVersion` as the group's version."


def _consumers_follow(plan: Plan, names: Names) -> Findings:
    for row in Consumer.all():
        for consumer in plan.of_type(*row.types):
            follows = consumer.touches([*row.through, *row.also]) or any(
                map(consumer.ignores, row.through)
            )
            if consumer.operation not in ("same", "update") or follows:
                continue
            used = _sources_of_type(plan, names, consumer, row.through, row.of)
            if source := next(filter(passes_on_a_change, used), None):
                yield consumer, f"The change to {source.label} will never reach this. {row.advice}"


def _apis_are_deployed(plan: Plan) -> Findings:
    for row in Deployment.all():
        edited = {
            api: part
            for part in plan.of_type(*row.types)
            if part.operation == "delete" or passes_on_a_change(part)
            for api in _apis_of(row, part)
        }
        edited |= {
            api.old.get("id"): api for api in plan.of_type(row.api) if edits(api, row.inputs)
        }
        for stage in plan.of_type(row.stage):
            inputs = ("deployment", "deploymentId")
            follows = stage.touches(inputs) or any(map(stage.ignores, inputs))
            if stage.operation not in ("same", "update") or follows or stage.declares("autoDeploy"):
                continue
            if source := next(filter(None, map(edited.get, _apis_of(row, stage))), None):
                yield (
                    stage,
                    f"This stage will keep serving its old deployment, so the change to "
                    f"{source.label} will not go live. Put what changes in the `triggers` of the "
                    "deployment.",
                )


def _apis_of(row: Deployment, change: PlannedChange) -> Iterator[Any]:
    return texts_in([change.inputs.get(key) for key in row.keys])


def edit_makes_a_step(plan: Plan) -> Findings:
    reported = {change.urn for change in service.moved(plan)}
    for change in plan.by_urn.values():
        if change.operation not in ("same", "update") or change.new.get("external"):
            continue
        if not (change.stored and change.new and change.is_in_a_cloud):
            continue
        idle = [
            path
            for path in differences(dict(change.stored_inputs), dict(change.inputs))
            if _is_unplanned_edit(change, path)
        ]
        if idle:
            yield (
                change,
                f"The edit to {listed(idle)} is not in the plan, so the cloud keeps what it has. "
                "To clear an input, give it an empty value instead of removing it.",
            )
        locations = (location_of(plan, change, is_new) for is_new in (False, True))
        moved = next(locations).differs_from(next(locations))
        if moved and change.urn not in reported:
            yield (
                change,
                f"Its provider's {moved} will change, and this will not move. If it should be "
                "made elsewhere, give it a new name in the program.",
            )


def _is_unplanned_edit(change: PlannedChange, path: tuple[str | int, ...]) -> bool:
    before, after = (value_at(inputs, path) for inputs in (change.stored_inputs, change.inputs))
    is_stepped = any(overlap(path, changed) for changed in change.changed)
    ignored = map(lenient_path, change.new.get("ignoreChanges") or [])
    if (
        is_stepped
        or path[0] in _FILLED_BY_PROVIDER
        or any(overlap(path, skipped) for skipped in ignored)
    ):
        return False
    if path[0] in change.defaulted and not before:
        return False  # A refresh drops a default that the cloud does not report.
    if holds_unknown(after) or holds_secret([before, after]):
        return False
    live = value_at(change.live, path)
    if is_empty(after):
        # An import stores every value that it finds, and the program need not repeat them.
        return bool(before and live) and not change.is_only_imported
    return not (satisfies(live, after) or (satisfies(before, after) and satisfies(after, before)))


def replace_on_changes_is_explicit(plan: Plan) -> Findings:
    for host in plan.of_type(*lifecycle.HOSTS):
        explicit = [parse_path(text) for text in host.new.get("replaceOnChanges") or []]
        for path in lifecycle.of(host.type).user_data if host.new else ():
            if host.declares(path) and not any(
                covers(declared, parse_path(path)) for declared in explicit
            ):
                yield (
                    host,
                    "Nothing here declares that a change to this user data must replace the host. "
                    f'Set the option `replaceOnChanges: ["{path}"]`.',
                )


def edits(change: PlannedChange, paths: Iterable[str]) -> bool:
    pairs = product(change.changed, map(parse_path, paths))
    return any(
        overlap(changed, wanted) and change.is_surely_edited(changed) for changed, wanted in pairs
    )


def cycles(pool: PlannedChange) -> bool:
    return bool(pool.declares("nodePoolCyclingDetails.isNodeCyclingEnabled"))


def starts_refresh(group: PlannedChange) -> bool:
    triggers = group.declares("instanceRefresh.triggers")
    given = triggers if isinstance(triggers, list) else []
    # Triggers have Terraform's spelling, in which lists are singular.
    names = [camel_case(trigger) + plural for trigger in given for plural in ("", "s")]
    return bool(group.declares("instanceRefresh")) and group.touches([*LAUNCH_INPUTS, *names])


def passes_on_a_change(change: PlannedChange) -> bool:
    edited = {path[0] for path in change.changed if change.is_surely_edited(path)}
    return change.operation in ("create", "replace") or bool(edited - _NOT_PASSED_ON)


def _by_name(plan: Plan) -> Names:
    types = {*lifecycle.TEMPLATES, *(kind for row in Consumer.all() for kind in row.of)}
    return {
        (change.type, name): change
        for change in plan.of_type(*types)
        for name in texts_in([change.old.get("id"), *map(change.live.get, ("name", "arn", "key"))])
    }


def _sources_of_type(
    plan: Plan, names: Names, change: PlannedChange, through: Sequence[str], types: Sequence[str]
) -> list[PlannedChange]:
    """The resources of these types that some inputs come from, or name outright."""
    wired = [source for path in through for source in plan.sources(change, parse_path(path)[0])]
    given = list(texts_in(list(map(change.declares, through))))
    named = [names[kind, text] for kind in types for text in given if (kind, text) in names]
    return [source for source in (*wired, *named) if source.type in types]
