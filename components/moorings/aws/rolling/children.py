"""The children of a rolling group that other code refers to."""

from moorings import lifecycle
from moorings.lifecycle.children import Child

COMPONENT = "moorings:aws:RollingGroup"

TEMPLATE = Child(lifecycle.LAUNCH_TEMPLATE, "template")
GROUP = Child(lifecycle.SCALING_GROUP, "group")
DRAIN = Child("aws:autoscaling/lifecycleHook:LifecycleHook", "drain")

READY_HOOK = "moorings-ready"
DRAIN_HOOK = "moorings-drain"
