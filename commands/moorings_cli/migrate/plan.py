"""Finds the systems in a state, and gives every managed address exactly one verdict."""

import json
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from moorings.exits import CouldNotRun
from moorings_cli.migrate import first_update, helpers
from moorings_cli.migrate.leftovers import how_to_remove
from moorings_cli.migrate.plain.sdk import PACKAGES
from moorings_cli.migrate.plain.selection import Selection
from moorings_cli.migrate.recognised import RecognisedSystem
from moorings_cli.migrate.systems import near_misses, recognise
from moorings_cli.migrate.terraform_state import State, TerraformResource

Verdict = Literal["adopt", "move", "reference", "forget", "leave", "blocked"]

_ALARM = "aws_cloudwatch_metric_alarm"


@dataclass(frozen=True)
class Decision:
    resource: TerraformResource
    verdict: Verdict
    reason: str
    released: bool = False
    """Whether it is removed from Terraform's state."""
    import_id: str | None = None


@dataclass(frozen=True)
class Migration:
    state: State
    systems: Sequence[RecognisedSystem]
    decisions: Sequence[Decision]
    plain: Selection | None
    """With --all, what becomes plain Python."""
    near_misses: Sequence[str]
    """Why each host that may be a GitLab was not adopted."""

    @property
    def questions(self) -> dict[str, str]:
        """What the state cannot supply, by the setting's path."""
        own = {path: text for system in self.systems for path, text in system.questions.items()}
        return {**(self.plain.questions if self.plain else {}), **own}

    @property
    def blocked(self) -> bool:
        return any(decision.verdict == "blocked" for decision in self.decisions)


def plan(
    state: State,
    modules: Sequence[str],
    fleet: str | None = None,
    everything: bool = False,
    components: bool = True,
) -> Migration:
    if not components and (modules or fleet is not None or not everything):
        raise CouldNotRun("--no-components needs --all, and takes neither --module nor --fleet.")
    try:
        systems = recognise(state, modules, fleet) if components else []
        plain = Selection(state, systems) if everything else None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise CouldNotRun(
            "A resource lacks an attribute that its provider always writes. "
            "Run `terraform refresh`, and try again."
        ) from error
    missed = near_misses(state, systems) if components else []
    if not systems and not everything:
        problem = (
            "This state holds no GitLab server, no cattle-ops runner and no OKE cluster. "
            "To move all of it as plain resources, pass --all."
        )
        raise CouldNotRun("\n".join([problem, *missed]))
    decider = _Decider(state, systems, plain)
    # A deposed object shares its address with the current one, and the address gets one verdict.
    current_last = sorted(state.managed, key=lambda resource: not resource.deposed)
    by_address = {resource.address: resource for resource in current_last}
    decisions = [decider.decide(by_address[address]) for address in sorted(by_address)]
    return Migration(state, systems, decisions, plain, missed)


class _Decider:
    def __init__(
        self, state: State, systems: Sequence[RecognisedSystem], plain: Selection | None
    ) -> None:
        self._systems = systems
        self._plain = plain
        self._unsettled = {
            resource.address: resource
            for resource in state.managed
            if resource.tainted or resource.deposed
        }
        self._roles = ChainMap(*(system.references for system in systems))
        self._ceded = ChainMap(*(system.ceded for system in systems))
        self._hosts = [host for system in systems for host in system.hosts]
        self._released = {
            resource.block
            for resource in state.managed
            if self._releasing(resource)
            or any(resource in system.imports for system in systems)
            or (plain and resource in plain.resources)
        }

    def decide(self, resource: TerraformResource) -> Decision:
        releasing = self._releasing(resource)
        importing = next((system for system in self._systems if resource in system.imports), None)
        moving = self._plain.resources.get(resource) if self._plain else None
        has_no_object = helpers.is_helper(resource)
        needed = sorted(self._released.intersection(resource.dependencies))
        is_forgotten = has_no_object and bool(self._plain or releasing or needed)
        is_released = bool(importing or moving or is_forgotten or (releasing and not self._plain))

        exempt = bool(importing or moving or has_no_object or resource in self._ceded)
        if reason := self._blocker(resource, is_released, exempt):
            return Decision(resource, "blocked", reason)
        if importing:
            child = importing.imports[resource]
            kind = child.type.rpartition(":")[2]
            reason = f"Becomes {child.name} ({kind}) of the {importing.title}."
            reason += first_update.in_words(child.type)
            return Decision(resource, "adopt", reason, released=True, import_id=child.id)
        if moving:
            reason = f"Becomes {moving.name} ({moving.kind.python_name})."
            return Decision(resource, "move", reason, released=True)
        if is_forgotten:
            reason = "It has no cloud object. It leaves the state with no provisioner firing."
            if any(helpers.generated(resource)):
                kept = (
                    "goes into the stack's config"
                    if self._plain
                    else "is lost, unless you pass --all"
                )
                reason += f" Its value {kept}."
            return Decision(resource, "forget", reason, released=True)

        role = self._roles.get(resource)
        if is_released and releasing:
            removal = f"{releasing.remarks.get(resource, '')} {how_to_remove(resource)}"
            advice = f"Keep it: it is {role}." if role else removal
            reason = f"Unmanaged once its module is released. {advice.strip()}"
            return Decision(resource, "leave", reason, released=True)
        instead = "give it the id, or a data source, instead"
        depends = f" It depends on {', '.join(needed)}: {instead}." if needed else ""
        if self._plain:
            return Decision(resource, "leave", f"{_why_it_stays(resource)}{depends}")
        if resource.type == _ALARM and (host := self._host_named_by(resource)):
            reason = (
                f"It watches {host.address} by its id, so a new host would go unwatched. "
                "Move it too with --all, and it follows the host."
            )
            return Decision(resource, "leave", f"{reason}{depends}")
        if role:
            if field := self._ceded.get(resource):
                depends = f" Remove any `{field}` from it: Moorings now keeps that on the host."
            reason = f"Stays in Terraform, and is passed as {role}.{depends}"
            return Decision(resource, "reference", reason)
        return Decision(resource, "leave", f"Not ours.{depends}")

    def _releasing(self, resource: TerraformResource) -> RecognisedSystem | None:
        for system in self._systems:
            if system.released_module and resource.is_within(system.released_module):
                return system
        return None

    def _blocker(self, resource: TerraformResource, is_released: bool, exempt: bool) -> str | None:
        unsettled = self._unsettled.get(resource.address)
        if unsettled and (is_released or self._plain or resource in self._roles):
            if unsettled.deposed:
                return (
                    "It has a deposed object, left by an unfinished replacement. "
                    "Run `terraform apply` first."
                )
            return "It is tainted, so Terraform means to replace it. Apply that, or untaint it."
        for system in self._systems:
            if resource in system.blocked:
                return system.blocked[resource]
        # An old dynamic group would only stop matching, and the operator gets one of its own.
        if exempt or (is_released and resource.type == "oci_identity_dynamic_group"):
            return None
        if resource.type != _ALARM and (host := self._host_named_by(resource)):
            moving = "" if self._plain else ", move it too with --all"
            return (
                f"It holds the id of {host.address}, and would break when that host is replaced. "
                f"Point it at a tag{moving}, or remove it."
            )
        return None

    def _host_named_by(self, resource: TerraformResource) -> TerraformResource | None:
        content = json.dumps(resource.attributes) if self._hosts else ""
        return next((host for host in self._hosts if host.id in content), None)


def _why_it_stays(resource: TerraformResource) -> str:
    package = resource.type.partition("_")[0]
    if package in PACKAGES:
        return (
            f"The installed pulumi_{package} has no such type. Upgrade it and run this again, or "
            "keep the resource in Terraform."
        )
    return (
        f"Only AWS and OCI resources move. Keep it in Terraform, or adopt it with `pulumi import` "
        f"and Pulumi's {package} package."
    )
