"""The effects that several of a GitLab server's settings share."""

from moorings.arguments.setting import Effect, Impact, refused

ATTACHES = Effect(
    "Attaches or detaches the host",
    updates=["Record name-*"],
    swaps=["TargetGroupAttachment", "Attachment", "EipAssociation", "Record name-*"],
)
NEW_HOST = Effect(
    "**Replaces the host**",
    Impact.NEW_HOSTS,
    updates=["Tag data-deployed", *ATTACHES.updates],
    swaps=["Instance", "Snapshot", "VolumeAttachment", *ATTACHES.swaps],
)
NEW_HOST_AND_POLICY = NEW_HOST.plus("", updates=["RolePolicy host-duties"])

# The live volume decides these, not the state, since a restore may change all three and a volume
# may not be this stack's. guards/data.py enforces them, in these words.
_RESTORE = "restore a snapshot along with the change"
VOLUME_CANNOT_MOVE = refused("a volume cannot move", _RESTORE)
VOLUME_CANNOT_SHRINK = refused("a volume cannot shrink")
KEY_IS_FIXED = refused("a volume's key is fixed", _RESTORE)
