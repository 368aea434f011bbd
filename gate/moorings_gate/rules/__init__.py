"""The gate's rules. They need old state and operations, which no CrossGuard policy can see."""

from moorings_gate.rules import (
    data,
    deletes,
    effects,
    hosts,
    order,
    owners,
    references,
    retention,
    services,
    updates,
)
from moorings_gate.rules.model import GateRule

GATE_RULES = [
    GateRule(
        "change-takes-effect",
        "New boot data, templates and definitions reach what runs.",
        effects.change_takes_effect,
        waived_with=(
            "user-data-replaces-host",
            "group-rolls-on-change",
            "template-version-is-numbered",
        ),
    ),
    GateRule(
        "replacement-is-intended",
        "A host is replaced only for its boot data, or on request.",
        hosts.replacement_is_intended,
    ),
    GateRule(
        "data-is-not-destroyed",
        "Nothing that holds data or identity is deleted or replaced.",
        data.data_is_not_destroyed,
        is_irreversible=True,
    ),
    GateRule(
        "update-keeps-data",
        "No update shortens a retention, widens an expiry, or turns backups or a key off.",
        retention.update_keeps_data,
        is_irreversible=True,
    ),
    GateRule(
        "service-stays",
        "No plan deletes most of a stack, or makes it again in another region or account.",
        services.service_stays,
        is_irreversible=True,
    ),
    GateRule(
        "replacement-order-works",
        "Nothing is deleted while in use, or created while the old one holds what it needs.",
        order.replacement_order_works,
    ),
    GateRule(
        "update-can-be-applied",
        "No update shrinks a disk, or changes a version or a schema in a way that is refused.",
        updates.update_can_be_applied,
    ),
    GateRule(
        "protection-is-dropped-first",
        "No update both drops a protection and destroys what it guarded.",
        data.protection_is_dropped_first,
        is_irreversible=True,
    ),
    GateRule(
        "delete-spares-what-is-kept",
        "No delete hits a cloud object that the plan creates, imports or keeps.",
        deletes.delete_spares_what_is_kept,
        is_irreversible=True,
    ),
    GateRule(
        "parts-follow-their-owner",
        "Nothing vanishes with a resource that is replaced.",
        deletes.parts_follow_their_owner,
    ),
    GateRule(
        "references-stay-valid",
        "Nothing that stays goes on naming an object that is deleted or replaced.",
        references.references_stay_valid,
    ),
    GateRule(
        "destroy-hook-does-not-fire",
        "No delete hook or delete script runs.",
        deletes.destroy_hook_does_not_fire,
        waived_with=("no-destroy-hook-on-replace",),
    ),
    GateRule(
        "other-owners-work-survives",
        "Undoing a change made elsewhere replaces nothing, and loses nothing that it added.",
        owners.other_owners_work_survives,
        waived_with=("scaled-capacity-is-ignored", "field-has-one-owner"),
        grave_operations=("replace",),
    ),
    GateRule(
        "foreign-rules-survive",
        "No security list loses a rule that something else added.",
        owners.foreign_rules_survive,
        grave_operations=("create", "replace", "delete"),
    ),
    GateRule(
        "import-matches",
        "An import changes nothing.",
        updates.import_matches,
        grave_operations=("replace",),
    ),
    GateRule(
        "replace-on-changes-is-explicit",
        "A host with user data names it in replaceOnChanges.",
        effects.replace_on_changes_is_explicit,
        waived_with=("user-data-replaces-host",),
        reads_option="replaceOnChanges",
        judges_a_step=False,
    ),
    GateRule(
        "edit-makes-a-step", "Every edit does something.", effects.edit_makes_a_step, "advisory"
    ),
    GateRule(
        "nothing-has-drifted",
        "Nothing was changed or deleted outside Pulumi.",
        owners.nothing_has_drifted,
        "advisory",
        grave_operations=("create",),
    ),
    GateRule(
        "shared-resource-stays",
        "No network, address or user that others may depend on is deleted or replaced.",
        data.shared_resource_stays,
        "advisory",
    ),
    GateRule(
        "delete-is-real",
        "No delete comes from an apply that the preview skipped.",
        deletes.delete_is_real,
        "advisory",
        grave_operations=(),
    ),
    GateRule(
        "update-is-not-disruptive",
        "No update restarts something, or waits for a maintenance window.",
        updates.update_is_not_disruptive,
        "advisory",
    ),
]
