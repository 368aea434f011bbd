"""The children of the bastion and the operator that other code refers to."""

from typing import Any

from moorings import lifecycle
from moorings.lifecycle.children import Child

BASTION = "moorings:oci:OkeBastion"
OPERATOR = "moorings:oci:OkeOperator"

HOST = Child(lifecycle.OCI_INSTANCE, "host")

SSH_RULE: dict[str, Any] = {
    "role": "bastion",
    "direction": "ingress",
    "protocol": "tcp",
    "ports": "22",
}
"""The bastion has one for each allowed range."""
