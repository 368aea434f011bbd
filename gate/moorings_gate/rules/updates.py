"""Rules on the hidden costs of an in-place update or an import."""

import re
from collections.abc import Iterator

from moorings.lifecycle.properties import WILDCARD, format_path, holds_unknown, texts_in, values_at
from moorings.lifecycle.tables import Disruption, Holder
from moorings_gate.model.plan import Plan, PlannedChange
from moorings_gate.model.values import is_older
from moorings_gate.rules.model import Findings

_WAITS = "waits for the maintenance window"
_ENGINE_VERSION = re.compile(r"(engine|kafka|kubernetes|db|mysql|elasticsearch)Version")
_EKS_VERSION = "aws:eks/cluster:Cluster version"
_USER_POOL = "aws:cognito/userPool:UserPool"
# Other stores, such as search domains and autonomous databases, can shrink.
_DISK = re.compile(
    r"(ebs/volume:Volume size|:(Boot)?Volume sizeInGbs|rds/instance:Instance allocatedStorage"
    r"|:Instance (rootBlockDevice.volumeSize|sourceDetails.bootVolumeSizeInGbs)"
    r"|NotebookInstance volumeSize|(?<!Ontap)FileSystem storageCapacity"
    r"|MysqlDbSystem dataStorageSizeInGb|ebsStorageInfo.volumeSize)$"
)


def update_can_be_applied(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        for edit, way_out in _refused(change) if change.operation == "update" else ():
            yield (
                change,
                f"This update {edit}. The cloud will refuse that, and the update will stop "
                f"halfway. {way_out}",
            )


def _refused(change: PlannedChange) -> Iterator[tuple[str, str]]:
    for path, live, declared in change.changed_leaves(change.live):
        if not change.is_edited(path):  # other-owners-work-survives reports drift.
            continue
        name = format_path(path)
        subject = f"{change.type} {name}"
        is_engine = _ENGINE_VERSION.fullmatch(name) and Holder.about(change.type)
        only_rises = is_engine or subject == _EKS_VERSION or _DISK.search(subject)
        if only_rises and is_older(declared, than=live):
            yield f"lowers {name} from {live} to {declared}", f"Declare {live} or more."
        elif subject == _EKS_VERSION and (minor := re.fullmatch(r"1\.(\d{1,3})", str(live))):
            following = f"1.{int(minor[1]) + 1}"
            if is_older(following, than=declared):
                yield f"skips from {live} to {declared}", f"Go to {following} first."
    if change.type == _USER_POOL and change.touches(["schemas"]):
        before, after = (
            values_at(side, ("schemas", WILDCARD, "name"))
            for side in (change.stored_inputs, change.inputs)
        )
        if not holds_unknown(change.declares("schemas")):
            for name in (name for name in before if name not in after):
                yield f"removes the attribute {name}", "Keep it declared."


def update_is_not_disruptive(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        if costs := list(disruptions(change)):
            advice = " Set `applyImmediately: true` to have it now." if _WAITS in str(costs) else ""
            yield change, f"This update {', and '.join(costs)}.{advice}"


def disruptions(change: PlannedChange) -> Iterator[str]:
    rows = Disruption.about(change.type) if change.operation == "update" else ()
    rows = [
        row
        for row in rows
        if change.touches(row.paths)
        and (not row.when or row.when in texts_in(list(map(change.declares, row.paths))))
    ]
    if any(row.waits for row in rows) and not change.declares("applyImmediately"):
        yield _WAITS
    yield from dict.fromkeys(row.cost for row in rows if row.cost)


def import_matches(plan: Plan) -> Findings:
    for change in plan.by_urn.values():
        if change.import_fault == "replaces":
            yield (
                change,
                "Importing this will delete what the stack holds now. Remove the import option.",
            )
        elif change.import_fault == "differs":
            inputs = " and ".join(sorted(map(format_path, change.changed))) or "some inputs"
            yield (
                change,
                f"The program and the live resource differ in {inputs}, so the import will fail or "
                "change it. Make the program match, and edit it afterwards.",
            )
