"""The rule against cutting a resource that stays off from something that it needs."""

from moorings.lifecycle.properties import format_path
from moorings_gate.model import service
from moorings_gate.model.plan import Plan
from moorings_gate.model.references import dangling, stale_grants
from moorings_gate.model.users import users_of
from moorings_gate.rules.data import holds_data
from moorings_gate.rules.deletes import parts_follow_their_owner
from moorings_gate.rules.model import Findings


def references_stay_valid(plan: Plan) -> Findings:
    references = list(dangling(plan))
    reported = _reported_elsewhere(plan) if references else set()
    for reference in references:
        user, target = reference.user, reference.target
        if holds_data(target) or reported & {user.urn, target.urn}:
            continue
        fate = "will be deleted. Keep that resource, or stop naming it"
        if target.operation == "replace":
            fate = (
                "will be replaced by one with another id. Take the value from that resource, and "
                "do not ignore changes to it"
            )
        yield user, f"Its {format_path(reference.path)} names {target.label}, which {fate}."
    for grant in stale_grants(plan):
        yield (
            grant.user,
            f"Its {format_path(grant.path)} grants access to {grant.target.label}, which will be "
            "replaced. AWS ties a grant to the old one, even if the name stays. Build the policy "
            "from that resource's `arn`, so that this update writes it again.",
        )


def _reported_elsewhere(plan: Plan) -> set[str]:
    in_use = plan.named(users_of(plan))
    refused = {held.urn for held in in_use if held.operation == "delete" or held.deletes_first}
    parts = {part.urn for part, _ in parts_follow_their_owner(plan)}
    return refused | parts | service.swept(plan)
