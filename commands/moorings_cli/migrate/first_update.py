"""What a component's first update may change in the resources that it adopts.

The plan lists these, and the proof fails on any other change.
"""

from collections.abc import Mapping

from moorings import lifecycle

ONLY_STORED = "only in the state"

_TAGGED = "gains Moorings' tags"
_GROUPED = "gains Moorings' security group"
_CYCLING = "for when nodes are next cycled"
_TAGS = dict.fromkeys(("tags", "tagsAll", "freeformTags"), _TAGGED)
_BY_TYPE: Mapping[str, Mapping[str, str]] = {
    lifecycle.EC2_INSTANCE: {
        "userDataReplaceOnChange": ONLY_STORED,
        "vpcSecurityGroupIds": _GROUPED,
    },
    "aws:ec2/networkInterface:NetworkInterface": {"securityGroups": _GROUPED},
    "aws:ec2/volumeAttachment:VolumeAttachment": {"stopInstanceBeforeDetaching": ONLY_STORED},
    "aws:lb/loadBalancer:LoadBalancer": {"securityGroups": _GROUPED},
    "aws:s3/bucket:Bucket": {"forceDestroy": ONLY_STORED},
    "aws:s3/bucketLifecycleConfiguration:BucketLifecycleConfiguration": {
        "rules": "expires all objects"
    },
    lifecycle.SCALING_GROUP: {
        "suspendedProcesses": "stops rebalancing zones, which would end jobs"
    },
    lifecycle.OCI_INSTANCE: {"createVnicDetails.freeformTags": _TAGGED},
    lifecycle.OKE_NODE_POOL: {
        "nodeConfigDetails.freeformTags": _TAGGED,
        "nodeEvictionNodePoolSettings": _CYCLING,
        "nodePoolCyclingDetails": _CYCLING,
    },
    "oci:ContainerEngine/addon:Addon": dict.fromkeys(
        ("overrideExisting", "removeAddonResourcesOnDelete"), ONLY_STORED
    ),
}


def first_updates(kind: str) -> Mapping[str, str]:
    """Each input's path, with what happens to it."""
    return {**_TAGS, **_BY_TYPE.get(kind, {})}


def in_words(kind: str) -> str:
    """The changes to the cloud, other than tags."""
    changes = [
        f"{path} ({effect})"
        for path, effect in _BY_TYPE.get(kind, {}).items()
        if effect not in (ONLY_STORED, _TAGGED)
    ]
    return f" The first update may change its {' and '.join(changes)}." if changes else ""
