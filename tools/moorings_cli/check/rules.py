"""The rules that need a plan: old state and operations, which no policy can see."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from moorings import lifecycle
from moorings.lifecycle.properties import camel_case, covers, format_path, parse_path, value_at
from moorings_cli.check.causes import cause_of, explain, is_direct
from moorings_cli.check.plan import Change, Plan
from moorings_policy.model import tag_of
from moorings_policy.rules.groups import chooses_not_to_roll, template_references

Findings = Iterator[tuple[Change, str]]

_RUN_HOSTS = (*lifecycle.HOSTS, lifecycle.SCALING_GROUP, lifecycle.OKE_NODE_POOL)
_LAUNCH_INPUTS = ("launchTemplate", "mixedInstancesPolicy", "launchConfiguration")
_NOT_FOR_HOSTS = {
    "tags",
    "tagsAll",
    "description",
    "latestVersion",
    "defaultVersion",
    "updateDefaultVersion",
}


@dataclass(frozen=True)
class GateRule:
    id: str
    summary: str
    check: Callable[[Plan], Findings]
    waived_with: tuple[str, ...] = ()
    """Rules of the pack whose waivers say that this is intended."""
    reads_option: str = ""
    """An option that some CLIs leave out of a plan."""


def change_takes_effect(plan: Plan) -> Findings:
    for host in plan.of_type(*lifecycle.HOSTS, lifecycle.OKE_NODE_POOL):
        if host.operation != "update" or not host.touches(lifecycle.of(host.type).boot_data):
            continue
        if host.type != lifecycle.OKE_NODE_POOL:
            yield (
                host,
                "The boot data will be updated in place, and never run. Have it replace the host.",
            )
        elif not host.declares("nodePoolCyclingDetails.isNodeCyclingEnabled"):
            yield host, "The new boot data will reach only future nodes. Turn node cycling on."
    templates = {each.old.get("id"): each for each in plan.of_type(lifecycle.LAUNCH_TEMPLATE)}
    for group in plan.of_type(lifecycle.SCALING_GROUP):
        if group.operation not in ("same", "update") or chooses_not_to_roll(group.inputs):
            continue
        if _launch_changes(plan, group, templates) and not starts_refresh(group):
            yield (
                group,
                "The launch template will change, and no rollout will start. Give the group "
                "an instance refresh and the template's numbered version.",
            )


def _launch_changes(plan: Plan, group: Change, templates: Mapping[Any, Change]) -> bool:
    used = [each for key in _LAUNCH_INPUTS for each in plan.sources(group, key)]
    for _, reference in template_references(group.inputs):
        if named := templates.get(reference.get("id") or reference.get("launchTemplateId") or ""):
            used.append(named)
    used = [
        each
        for each in used
        if each.type in (lifecycle.LAUNCH_TEMPLATE, lifecycle.LAUNCH_CONFIGURATION)
    ]
    if not used:
        return group.touches(_LAUNCH_INPUTS)
    return any(
        each.operation in ("create", "replace")
        or {path[0] for path in each.changed} - _NOT_FOR_HOSTS
        for each in used
    )


def starts_refresh(group: Change) -> bool:
    triggers = group.declares("instanceRefresh.triggers")
    given = triggers if isinstance(triggers, list) else []
    # Triggers have Terraform's spelling, in which lists are singular.
    names = [camel_case(each) + plural for each in given for plural in ("", "s")]
    return bool(group.declares("instanceRefresh")) and group.touches([*_LAUNCH_INPUTS, *names])


def replacement_is_intended(plan: Plan) -> Findings:
    for host in plan.of_type(*_RUN_HOSTS):
        if host.operation == "delete" and not host.old.get("retainOnDelete"):
            yield (
                host,
                "This will be deleted, since the program no longer declares it. If it was renamed, "
                "give it an alias. If it is declared inside an apply, move it out.",
            )
        elif host.operation == "replace":
            if fix := cause_of(plan, host).fix:
                why = explain(plan, host)
                yield host, f"Nobody edited this, yet it will be replaced, because {why}. {fix}"
        elif host.operation == "update" and host.touches(lifecycle.of(host.type).image):
            yield (
                host,
                "This update will swap the boot volume, and lose what is on it. Pin the old image, "
                "or put the image in `replaceOnChanges` so that the plan says what it does.",
            )


def data_is_not_destroyed(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        if not lifecycle.of(change.type).holds_data:
            continue
        is_scratch = tag_of(change.old.get("inputs") or {}, lifecycle.SCRATCH_TAG) not in (
            None,
            "false",
        )
        if is_scratch and change.type in lifecycle.VOLUMES:
            continue
        if change.operation == "replace":
            yield (
                change,
                f"An empty one will take its place, because {explain(plan, change)}. Undo that.",
            )
        elif change.operation == "delete" and not change.old.get("retainOnDelete"):
            yield (
                change,
                "This will be deleted, with its data. Declare it again, or give it an alias.",
            )


def destroy_hook_does_not_fire(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        if change.operation not in ("replace", "delete"):
            continue
        for hook, way_out in _delete_hooks(change):
            why = "it is being removed"
            if change.operation == "replace":
                why = f"it will be replaced, because {explain(plan, change)}"
            yield change, f"{hook} will run, since {why}. To avoid that, first deploy {way_out}."


def _delete_hooks(change: Change) -> Iterator[tuple[str, str]]:
    """The stored ones run, whatever the program says now."""
    has_script = change.type in lifecycle.COMMANDS and value_at(change.old, ("inputs", "delete"))
    if has_script and not change.old.get("retainOnDelete"):
        yield "The stored delete script", "the command with `retainOnDelete: true`"
    # These run even for a resource that is retained.
    hooks = change.old.get("resourceHooks") or {}
    for name in dict.fromkeys([*hooks.get("BeforeDelete", []), *hooks.get("AfterDelete", [])]):
        yield f"The delete hook {name}", "the resource without the hook"


def foreign_rules_survive(plan: Plan) -> Findings:
    for change in plan.of_type(*lifecycle.SECURITY_LISTS):
        is_default = change.type == lifecycle.DEFAULT_SECURITY_LIST
        if is_default and change.operation == "create":
            if is_direct(plan, change, ("manageDefaultResourceId",)):
                yield (
                    change,
                    "Creating this will overwrite the rules of a list that exists. Import it.",
                )
        elif lost := sum(_lost_rules(change, key) for key in lifecycle.of(change.type).foreign):
            yield (
                change,
                f"This will erase {lost} rule{'s' * (lost > 1)} that something else added. "
                "Ignore both rule sets, and set `retainOnDelete: true` on a default list.",
            )


def _lost_rules(change: Change, key: str) -> int:
    # Deleting a default list empties it. Any other cannot be deleted while a subnet uses it.
    empties = change.type == lifecycle.DEFAULT_SECURITY_LIST and not change.old.get(
        "retainOnDelete"
    )
    if change.operation not in ("update", "replace", *(["delete"] if empties else [])):
        return 0
    ignored = [parse_path(each) for each in change.new.get("ignoreChanges") or []]
    if change.operation == "update" and any(covers(path, (key,)) for path in ignored):
        return 0
    rule_sets = (value_at(each, ("inputs", key)) for each in (change.stored, change.new))
    ours = {_essence(rule) for rules in rule_sets if isinstance(rules, list) for rule in rules}
    return sum(_essence(rule) not in ours for rule in value_at(change.old, ("outputs", key)) or [])


def _essence(rule: Any) -> tuple[Any, ...]:
    """A rule without the defaults that only its live form has."""
    paths = (
        "protocol",
        "source",
        "destination",
        "tcpOptions.min",
        "tcpOptions.max",
        "udpOptions.min",
        "udpOptions.max",
    )
    return tuple(value_at(rule, parse_path(path)) or None for path in paths)


def import_matches(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        if change.import_fault == "replaces":
            yield (
                change,
                "Importing this will delete what the stack holds now. Remove the import option.",
            )
        elif change.import_fault == "differs":
            inputs = " and ".join(sorted(map(format_path, change.changed))) or "some inputs"
            yield (
                change,
                f"The program and the live resource differ in {inputs}, so the import will fail or "
                "change it. Make the program match, and edit it afterwards.",
            )


def replace_on_changes_is_explicit(plan: Plan) -> Findings:
    for host in plan.of_type(*lifecycle.HOSTS):
        explicit = [parse_path(each) for each in host.new.get("replaceOnChanges") or []]
        for path in lifecycle.of(host.type).user_data if host.new else ():
            if host.declares(path) and not any(covers(each, parse_path(path)) for each in explicit):
                yield (
                    host,
                    "Only the provider's habits make a change to this user data replace the host. "
                    f'Set the option `replaceOnChanges: ["{path}"]`.',
                )


GATE_RULES = [
    GateRule(
        "change-takes-effect",
        "New boot data and new templates reach running hosts.",
        change_takes_effect,
        ("user-data-replaces-host", "group-rolls-on-change", "template-version-is-numbered"),
    ),
    GateRule(
        "replacement-is-intended",
        "No host is lost to an unknown value, a cascade or a disk swap.",
        replacement_is_intended,
    ),
    GateRule(
        "data-is-not-destroyed",
        "No volume or cluster is deleted or replaced.",
        data_is_not_destroyed,
    ),
    GateRule(
        "destroy-hook-does-not-fire",
        "No delete hook or delete script runs.",
        destroy_hook_does_not_fire,
        ("no-destroy-hook-on-replace",),
    ),
    GateRule(
        "foreign-rules-survive",
        "No security list loses a rule that something else added.",
        foreign_rules_survive,
    ),
    GateRule("import-matches", "An import changes nothing.", import_matches),
    GateRule(
        "replace-on-changes-is-explicit",
        "A host with user data names it in replaceOnChanges.",
        replace_on_changes_is_explicit,
        ("user-data-replaces-host",),
        reads_option="replaceOnChanges",
    ),
]
