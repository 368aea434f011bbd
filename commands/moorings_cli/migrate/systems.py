"""Finds the systems in a state that components can adopt, and chooses among them."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice, permutations

from moorings.aws.runners.children import FLEET_NAME, FLEET_NAME_RULE
from moorings.exits import CouldNotRun
from moorings_cli.migrate import gitlab, oke, runners
from moorings_cli.migrate.fleet_names import fleet_names
from moorings_cli.migrate.recognised import RecognisedSystem
from moorings_cli.migrate.terraform_state import State, TerraformResource

_MOST_CHOICES_SHOWN = 50


def recognise(state: State, modules: Sequence[str], fleet: str | None) -> list[RecognisedSystem]:
    systems, all_anchors = [], []
    for kind in (gitlab, runners, oke):
        found = list(kind.candidates(state))
        all_anchors += found
        chosen = [
            anchor
            for anchor in found
            if not modules or any(_is_under(anchor, wanted) for wanted in modules)
        ]
        if kind is gitlab:
            chosen += [host for host in gitlab.possible(state) if host.address in modules]
        if kind is runners:
            systems += _fleets(state, chosen, _names(found, chosen, fleet))
        elif len(chosen) > 1:
            raise _must_choose(
                "This state holds several systems of one kind, and a stack takes one.", chosen
            )
        else:
            systems += [kind.recognise(state, anchor) for anchor in chosen]
    if not systems and all_anchors:
        raise _must_choose("No system is in that module.", all_anchors)
    return systems


def _names(
    found: Sequence[TerraformResource], chosen: Sequence[TerraformResource], given: str | None
) -> Mapping[TerraformResource, str]:
    """Fleet names, which do not depend on --module. A state's only fleet is unnamed."""
    if given is None:
        return fleet_names(found) if len(found) > 1 else {}
    if given and not re.fullmatch(FLEET_NAME, given):
        raise CouldNotRun(f"--fleet takes {FLEET_NAME_RULE}.")
    if len(chosen) > 1:
        raise _must_choose("--fleet names one fleet, and this state holds several.", chosen)
    if not chosen:
        raise CouldNotRun("There is no runner fleet for --fleet to name. Leave it out.")
    return {chosen[0]: given} if given else {}


def _fleets(
    state: State, managers: Sequence[TerraformResource], names: Mapping[TerraformResource, str]
) -> list[RecognisedSystem]:
    if any(inner.is_within(outer.module) for inner, outer in permutations(managers, 2)):
        raise _must_choose(
            "Some fleets share a module, so their parts cannot be told apart.", managers
        )
    fleets = [runners.recognise(state, manager, names.get(manager)) for manager in managers]
    if len({system.config["network"].get("vpcId") for system in fleets} - {None}) > 1:
        raise _must_choose("These fleets are in different VPCs, and a stack has one.", managers)
    return fleets


def _is_under(resource: TerraformResource, wanted: str) -> bool:
    return resource.address == wanted or resource.address.startswith((f"{wanted}.", f"{wanted}["))


def _must_choose(problem: str, anchors: Sequence[TerraformResource]) -> CouldNotRun:
    modules = [".".join(anchor.module) for anchor in anchors]
    distinct = all(modules) and len(set(modules)) == len(modules)
    choices = sorted(modules if distinct else [anchor.address for anchor in anchors])
    if len(choices) > _MOST_CHOICES_SHOWN:
        choices[_MOST_CHOICES_SHOWN:] = [f"and {len(choices) - _MOST_CHOICES_SHOWN} more"]
    return CouldNotRun("\n  ".join([f"{problem} Give --module one of:", *choices]))


def near_misses(state: State, systems: Sequence[RecognisedSystem]) -> list[str]:
    if any(system.key == "gitlab" for system in systems):
        return []
    return list(islice(gitlab.near_misses(state), _MOST_CHOICES_SHOWN))
