"""Which resources still use a cloud object at the moment when the plan deletes it."""

import re
from collections import defaultdict
from collections.abc import Mapping

from moorings.lifecycle.properties import PropertyPath, format_path, texts_in
from moorings.lifecycle.tables import Held, Identity
from moorings_gate.model.identity import location_of
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.values import is_free_form, leaves

Users = Mapping[str, PlannedChange]
"""For the URN of an object that cannot be deleted while in use, a resource that uses it."""

_HELD = re.compile(
    r".*((Target|Security|Parameter|Option|Subnet|Placement)Group|BackendSet|Certificate)"
)
_NAMES = ("arn", "name", "certificateName", "cloudfrontAccessIdentityPath")
# What an input calls a type, where that is not the type's last word.
_NOUNS = {
    "DhcpOptions": "dhcp",
    "Integration": "target",
    "NetworkSecurityGroup": "nsg",
    "PublicKey": "items",
    **dict.fromkeys(["Drg", "InternetGateway", "NatGateway", "ServiceGateway"], "networkentity"),
}


def users_of(plan: Plan) -> Users:
    """A user stays in place. A deleted object's user is one that will still name it afterwards."""
    by_name = defaultdict(list)
    for held in plan.by_urn.values():
        if held.destroys and (_HELD.fullmatch(held.kind) or Held.about(held.type)):
            names = [held.old.get("id"), *map(held.live.get, _NAMES)]
            if held.kind == "Integration":  # A route's target.
                names.append(f"integrations/{held.old.get('id')}")
            for name in set(texts_in(names)):
                by_name[name].append(held)
    users: dict[str, PlannedChange] = {}
    for user in plan.by_urn.values() if by_name else ():
        if not user.stays:
            continue
        afterwards = set(texts_in(user.inputs))
        for path, text in leaves(user.stored_inputs):
            for held in by_name.get(text, ()):
                is_let_go = held.operation == "delete" and text not in afterwards
                if not is_let_go and _refers_to(plan, user, path, held):
                    users.setdefault(held.urn, user)
    return users


def _refers_to(plan: Plan, user: PlannedChange, path: PropertyPath, held: PlannedChange) -> bool:
    """Whether the input is a real reference, and not a copy of the name in a tag or the like."""
    noun = _NOUNS.get(held.kind) or re.split("(?=[A-Z])", held.kind)[-1].lower()
    words = format_path(path).lower()
    is_part = any(row.part_of == path[0] for row in Identity.about(user.type))
    here, there = (location_of(plan, change, is_new=False) for change in (user, held))
    is_near = user.type.partition(":")[0] == held.type.partition(":")[0]
    is_named_for_it = noun in words or held.kind.lower() in words
    is_copy = is_free_form(path) and held.kind.lower() not in str(path[0]).lower()
    return is_near and is_named_for_it and not (is_part or is_copy or here.differs_from(there))
