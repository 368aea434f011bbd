"""The children of an OKE cluster."""

from moorings import lifecycle
from moorings.lifecycle.children import Child

COMPONENT = "moorings:oci:OkeCluster"

CLUSTER = Child(lifecycle.OKE_CLUSTER, "cluster")
POOL = Child(lifecycle.OKE_NODE_POOL, "pool-{}")

CNI_TYPES = {"flannel": "FLANNEL_OVERLAY", "vcn-native": "OCI_VCN_IP_NATIVE"}
CLUSTER_TYPES = {True: "ENHANCED_CLUSTER", False: "BASIC_CLUSTER"}
"""By the setting `enhanced`."""
POOL_LABEL = "moorings/pool"
"""The provider cannot empty a list of labels, so this one stands in for none."""

PAUSED_OUTPUT = "cyclingPaused"
"""The component's: the pools whose cycling is off only until their nodes next change."""
TAG_KEYS_OUTPUT = "definedTagKeys"
