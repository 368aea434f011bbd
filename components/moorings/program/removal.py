"""A system leaves the stack only when the settings say so: a missing section may be a typo."""

import shlex
from collections.abc import Collection, Iterator

from moorings.arguments.outputs import wait
from moorings.aws.gitlab.children import COMPONENT as GITLAB
from moorings.aws.runners.children import COMPONENT as RUNNERS
from moorings.component.state import deployed, qualified_stack
from moorings.oci.cluster.children import COMPONENT as CLUSTER
from moorings.oci.hosts.children import BASTION, OPERATOR
from moorings.oci.network.children import COMPONENT as OKE_NETWORK

NETWORK = "moorings:aws:Network"

_COMPONENTS = {
    "network": [(NETWORK, "network")],
    "gitlab": [(GITLAB, "gitlab")],
    "runners": [(RUNNERS, "runners")],
    "oke": [(OKE_NETWORK, "oke-network"), (CLUSTER, "oke")],
    "oke.bastion": [(BASTION, "oke-bastion")],
    "oke.operator": [(OPERATOR, "oke-operator")],
}


def removal_problems(declared: Collection[str], removed: Collection[str]) -> Iterator[str]:
    for key in removed:
        if key not in _COMPONENTS:
            yield f"removed lists {key}, which is no system. Use {', '.join(_COMPONENTS)}."
        elif key in declared:
            yield f"{key} is both set and listed in removed. Take it out of one."
    for key, components in _COMPONENTS.items():
        system = key.partition(".")[0]
        if key in declared or (system != key and system not in declared):
            continue
        resources = [each for kind in components for each in wait(deployed(*kind)).resources]
        if resources and key not in removed:
            yield (
                f"{key} is deployed, and these settings would delete it. Put its settings back, "
                f"or add {key} to the list `removed` if you mean that."
            )
        elif protected := [each["urn"] for each in resources if each.get("protect")]:
            command = ["pulumi", "state", "unprotect", "--stack", qualified_stack(), "--yes"]
            yield (
                f"{key} has protected data, at which its removal would stop halfway. To go on, "
                "run this first:\n" + "\n".join(shlex.join([*command, urn]) for urn in protected)
            )
