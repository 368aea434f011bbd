"""Decides what each plain resource declares, so that its preview is empty and the pack passes."""

from collections import defaultdict
from collections.abc import Sequence

from moorings_cli.migrate.plain import ownership, safeguards, unreadable
from moorings_cli.migrate.plain.alternatives import chosen_inputs
from moorings_cli.migrate.plain.declaration import Declaration, LiveResource
from moorings_cli.migrate.plain.neighbours import Neighbours
from moorings_cli.migrate.plain.pruning import needed_inputs, unstored_defaults
from moorings_policy.model import Fault
from moorings_policy.rules import owners, security_lists


def declare(
    resources: Sequence[LiveResource], adopted: Sequence[LiveResource]
) -> list[Declaration]:
    """One declaration for each resource. `adopted` are its neighbours that components own."""
    neighbours = Neighbours([*resources, *adopted])
    stack = neighbours.as_stack()
    controlled = {int(rule_list.urn) for rule_list, _ in security_lists.rules_are_ignored(stack)}
    # By name, since the rule finds only one of several services that share it.
    scaled = defaultdict(list)
    for target, fault in owners.scaled_capacity_is_ignored(stack):
        assert isinstance(fault, Fault)
        scaled[target.type, target.get("name") or target.id].append(fault.case)

    declarations = []
    for position, resource in enumerate(resources):
        declared = _with_own_inputs(resource, neighbours)
        name = resource.outputs.get("name") or resource.outputs.get("id")
        for path in (
            *scaled.get((resource.kind.token, name), ()),
            *ownership.externally_scaled(resource, neighbours),
        ):
            ownership.leave_capacity(declared, path)
        if position in controlled:
            ownership.leave_to_controller(resource, declared)
        unreadable.keep_files(resource, declared)
        unreadable.keep_write_only(resource, declared)
        safeguards.protect_data(resource, declared)
        safeguards.replace_on_boot_data(resource, declared)
        safeguards.roll_group(resource, declared)
        safeguards.delete_first(resource, declared, neighbours)
        declarations.append(declared)
    return declarations


def _with_own_inputs(resource: LiveResource, neighbours: Neighbours) -> Declaration:
    inline = ownership.inline_inputs(resource)
    inputs = needed_inputs(resource, chosen_inputs(resource, neighbours), inline)
    declared = Declaration(inputs, provider_only=unstored_defaults(resource))
    ownership.leave_to_standalone(
        resource, declared, ownership.standalone_owners(resource, neighbours)
    )
    ownership.leave_to_cloud(resource, declared)
    return declared
