"""Which cloud object a resource is. Two resources of one plan may turn out to be the same."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from moorings.lifecycle.properties import holds_unknown
from moorings.lifecycle.tables import Identity
from moorings_gate.model.plan import Plan, PlannedChange, State
from moorings_gate.model.values import holds_secret, is_empty

_CLOUDS = ("aws:", "oci:")
_IN_NO_REGION = (
    "aws:cloudfront/",
    "aws:iam/",
    "aws:organizations/",
    "aws:route53/",
    "oci:Identity/",
)
_ID_PREFIX = re.compile(r"^arn:[\w-]+:[\w-]+:[\w-]*:\d*:|^https?://[^/]+/\d*")
_LINK = re.compile(r"(Attachment|Association|Membership)$")
_REFERENCE = re.compile(r"(?!kms|role)\w+(Id|Arn|Name|Identifier)|bucket|cluster|function|restApi")
_COSMETIC = ("description", "displayName", "region", "tags", "tagsAll", "freeformTags")
_LONGEST_NAME = 1024
_LOGIN = ("profile", "configFileProfile", "tenancyOcid")


@dataclass(frozen=True)
class Location:
    """A resource's account and region. A part is empty if the provider's settings omit it."""

    account: str
    login: str
    region: str

    def differs_from(self, other: "Location") -> str:
        """The name of the part that differs, or an empty string."""
        if self.account and other.account:
            if self.account != other.account:
                return "account"
        elif self.login != other.login:
            return "credentials"
        return "region" if self.region and other.region and self.region != other.region else ""


def provider_of(plan: Plan, change: PlannedChange, is_new: bool) -> PlannedChange | None:
    state = change.new if is_new else change.old
    return plan.by_urn.get(state.get("provider", "").rpartition("::")[0])


def provider_settings(plan: Plan, change: PlannedChange, is_new: bool) -> State:
    provider = provider_of(plan, change, is_new)
    return (provider.inputs if is_new else provider.stored_inputs) if provider else {}


def location_of(plan: Plan, change: PlannedChange, is_new: bool) -> Location:
    state = change.new if is_new else change.old
    settings = provider_settings(plan, change, is_new)
    roles = re.findall(
        r"arn:[\w-]+:iam::(\d+):", str(settings.get("assumeRoles") or settings.get("assumeRole"))
    )
    allowed = re.findall(r"\d{12}", str(settings.get("allowedAccountIds")))
    own = re.findall(r"^arn:[^:]*:[^:]*:[^:]*:(\d+):", str(change.live.get("arn")))
    accounts = roles or (allowed if len(allowed) == 1 else []) or ([] if is_new else own)
    region = (state.get("inputs") or {}).get("region") or settings.get("region") or ""
    return Location(
        account=accounts[-1] if accounts else "",
        login=" ".join(str(part) for part in (*map(settings.get, _LOGIN), *roles) if part),
        region="" if change.type.startswith(_IN_NO_REGION) or holds_unknown(region) else region,
    )


def identifying_inputs(change: PlannedChange) -> tuple[str, ...] | None:
    """The inputs that identify the cloud object. None if each create makes a new object."""
    if rows := Identity.about(change.type):
        return tuple(rows[0].keys)
    if not change.type.startswith(_CLOUDS):
        return None
    inputs = change.stored_inputs
    # An ARN is the whole of an identity, and shows a revision that an id may leave out.
    arn = None if "arn" in inputs else change.live.get("arn")
    if keys := _inputs_in_id(arn, inputs):
        return keys
    if not arn and (keys := _inputs_in_id(change.old.get("id"), inputs)):
        return tuple(sorted({*keys, *references(inputs)}))
    if _LINK.search(change.type):
        return tuple(sorted(key for key in inputs if key not in _COSMETIC))
    return None


def references(inputs: State) -> Iterator[str]:
    """The inputs that name a resource's parent, within which its id may be unique."""
    return (key for key in inputs if _REFERENCE.fullmatch(key) and key not in _COSMETIC)


def _inputs_in_id(identifier: Any, inputs: State) -> tuple[str, ...]:
    """The inputs that an id is made of, if the rest of it is only fixed words."""
    if not isinstance(identifier, str):
        return ()
    texts = {
        key: value
        for key, value in inputs.items()
        if isinstance(value, str) and 0 < len(value) <= _LONGEST_NAME
    }
    rest, keys = identifier, []
    # The longest first, since one value may be a part of another.
    for text in sorted(set(texts.values()), key=lambda value: (-len(value), value)):
        if not _ID_PREFIX.match(text):
            rest = _ID_PREFIX.sub("", rest)
        whole = rf"(?<![A-Za-z0-9]){re.escape(text.strip('/') or text)}(?![A-Za-z0-9])"
        # An ARN may also hold the end of another, as a service's holds its cluster's name.
        end = re.escape(text.rpartition("/")[2])
        tail = rf"(?<=/){end}(?=/)" if _ID_PREFIX.match(text) else whole
        rest, count = re.subn(f"{whole}|{tail}", "", rest, count=1)
        keys += [key for key in texts if count and texts[key] == text and key not in _COSMETIC]
    return () if re.search(r"\d", _ID_PREFIX.sub("", rest)) else tuple(sorted(keys))


class KeptResources:
    """An index of the resources that the stack will hold after the update."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._by_kind: dict[str, list[PlannedChange]] = defaultdict(list)
        self._by_id: dict[tuple[str, str], list[PlannedChange]] = defaultdict(list)
        self._by_inputs: dict[tuple[str, tuple[str, ...]], Mapping[str, list[PlannedChange]]] = {}
        for change in plan.by_urn.values():
            if change.new and change.type.startswith(_CLOUDS):
                self._by_kind[type_family(change)].append(change)
                stays = change.old if change.operation in ("same", "update") else {}
                imported = change.new.get("importID") if change.operation == "import" else None
                if identifier := stays.get("id") or imported or _read_id(change):
                    self._by_id[type_family(change), identifier].append(change)

    def same_object_as(self, doomed: PlannedChange) -> list[PlannedChange]:
        ids = {doomed.old.get("id"), doomed.old.get("importID"), doomed.live.get("arn")}
        found = [
            candidate
            for identifier in filter(None, ids)
            for candidate in self._by_id.get((type_family(doomed), identifier), [])
            if _has_the_same_owner(doomed, candidate)
        ]
        keys = identifying_inputs(doomed)
        if keys is not None and (fingerprint := _fingerprint(doomed.stored_inputs, keys)):
            found += self._indexed(type_family(doomed), keys).get(fingerprint, [])
        location = location_of(self._plan, doomed, is_new=False)
        return [
            candidate
            for candidate in self._plan.named({candidate.urn for candidate in found})
            if not location.differs_from(location_of(self._plan, candidate, is_new=True))
        ]

    def _indexed(self, kind: str, keys: tuple[str, ...]) -> Mapping[str, list[PlannedChange]]:
        if (kind, keys) not in self._by_inputs:
            index = self._by_inputs[kind, keys] = defaultdict(list)
            for change in self._by_kind[kind]:
                index[_fingerprint(change.inputs, keys)].append(change)
        return self._by_inputs[kind, keys]


def _read_id(change: PlannedChange) -> Any:
    return change.new.get("id") if change.new.get("external") else None


def _has_the_same_owner(doomed: PlannedChange, other: PlannedChange) -> bool:
    before, after = doomed.stored_inputs, other.inputs
    row = next(iter(Identity.about(doomed.type)), None)
    keys = row.keys if row else references(before)
    return all(after.get(key) in (None, before.get(key)) for key in keys)


def type_family(change: PlannedChange) -> str:
    """The type, spelled the same for its aliases, such as BucketV2 and Bucket."""
    module, _, name = change.type.partition("/")
    name = name.rpartition(":")[2]
    if module == "aws:s3":
        name = re.sub("[Vv]2$", "", name)
    return f"{module.replace(':alb', ':lb')}:{name}"


def _fingerprint(inputs: State, keys: tuple[str, ...]) -> str:
    """The values of these inputs as one string. Empty if any is unknown or secret."""
    values = [None if is_empty(inputs.get(key)) else inputs[key] or None for key in keys]
    is_hidden = holds_unknown(values) or holds_secret(values)
    return "" if is_hidden else json.dumps(values, sort_keys=True)
