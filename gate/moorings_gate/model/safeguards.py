"""Knows by an input's name whether a change turns a safeguard off, or a deletion on."""

import re
from typing import Any

_SAFEGUARD = (
    r"(backups?|backupRetention|indefiniteRetention|snapshots|versionings?|pointInTimeRecovery|pitr"
    r"|softDelete|(crash|disaster)Recovery|(local|is)DataGuard|zeroDataLoss)"
)
# Each pattern is searched for in "TYPE dotted.path".
_KEEPS = re.compile(
    rf"(?i){_SAFEGUARD}(enabled|mode|policy(Id)?|(configuration|config|policy)?"
    r"\.(isEnabled|enabled|status|state|kind))?$"
    r"|snapshotPolicy(Id| state)?$"
    r"|^(aws|oci):(kms|paymentcryptography)/\w*key:\w+ (isEnabled|enabled|desiredState)$"
    r"|^aws:dlm/\S+ state$|^aws:lightsail/\S+ addOn\.status$|resourceTypeOptInPreference\.[\w ]+$"
    r"|replicationConfig(urations?)?[. ]rules\.status$|pitPolicies\.enabled$"
)
_DELETES = re.compile(
    r"(?i) ttl\.(enabled|status)$|backupSchedules?\.isDisabled$|recordExpiration\.expiration$"
)
# A standby server, a one-off action, a time, and what only a delete or a future host reads.
_NO_SAFEGUARD = re.compile(
    r"(?i)[. ](is)?(skip|delete|disable|copy|remove|run|should|final|validate|time|report)\w*"
    r"(?<!isDisabled)$|Backend|includeResources|LongTermBackup$|s3ObjectVersioning"
    r"|deletionPolicies|InstanceConfiguration"
)
_OFF = frozenset(["", "false", "disabled", "suspended", "inactive", "none"])


def is_switched_off(resource_type: str, name: str, before: Any, after: Any) -> bool:
    """`name` is the input's dotted path, without indexes."""
    was_on, is_on = (str(value).lower() not in _OFF for value in (before, after))
    subject, pattern = f"{resource_type} {name}", _KEEPS if was_on else _DELETES
    return was_on != is_on and bool(pattern.search(subject)) and not _NO_SAFEGUARD.search(subject)
