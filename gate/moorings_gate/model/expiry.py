"""Reads the rules by which a bucket or a registry deletes what it holds, and compares them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from moorings.lifecycle.properties import holds_unknown, value_at
from moorings_gate.model.plan import State
from moorings_gate.model.spans import day_number
from moorings_gate.model.values import holds_secret, is_empty, number, parsed

OLD_VERSIONS = "old versions"
_OBJECTS = "objects"
_DATE = "date"


@dataclass(frozen=True)
class Expiry:
    target: str
    limit: float
    """An age in days, or by `unit`, how many are kept or the ordinal of a date."""
    prefix: str = ""
    conditions: frozenset[str] = frozenset()
    """Each one narrows the rule."""
    exceptions: frozenset[str] = frozenset()
    unit: str = "days"

    def reaches(self, other: "Expiry") -> bool:
        """Whether this applies to all that the other does."""
        is_alike = (self.target, self.unit) == (other.target, other.unit)
        is_wider = self.conditions <= other.conditions and self.exceptions <= other.exceptions
        return is_alike and is_wider and other.prefix.startswith(self.prefix)

    def __str__(self) -> str:
        scope = f"{self.target} under {self.prefix}" if self.prefix else self.target
        scope = f"some {scope}" if self.conditions else f"all {scope}"
        if self.unit == _DATE:
            return f"{scope} from {date.fromordinal(int(self.limit))}"
        return f"{scope} beyond {self.limit:g} {self.unit}"


def expiries(resource_type: str, properties: State) -> list[Expiry]:
    """The rules that are on. One with an unknown or secret part is left out."""
    module, kind = resource_type.partition("/")[0], resource_type.rpartition(":")[2]
    if module in ("aws:s3", "aws:s3control") and kind.startswith("Bucket"):
        key = "rules" if kind.startswith("BucketLifecycle") else "lifecycleRules"
        read, rules = _from_s3, properties.get(key)
    elif kind == "ObjectLifecyclePolicy":
        read, rules = _from_oci, properties.get("rules")
    elif (module, kind) == ("aws:ecr", "LifecyclePolicy"):
        read, rules = _from_ecr, value_at(parsed(properties.get("policy")), ("rules",))
    else:
        return []
    known = (
        rule
        for rule in (rules if isinstance(rules, list) else ())
        if isinstance(rule, Mapping) and not (holds_unknown(rule) or holds_secret(rule))
    )
    return [expiry for rule in known for expiry in read(rule)]


def harsher(before: Iterable[Expiry], after: Iterable[Expiry]) -> Iterator[tuple[Expiry, str]]:
    """Each new rule that deletes something sooner than the old ones did, and what those did."""
    earlier = set(before)
    for new in (rule for rule in after if rule not in earlier):
        if not any(old.reaches(new) and old.limit <= new.limit for old in earlier):
            related = sorted(str(old) for old in earlier if old.reaches(new) or new.reaches(old))
            yield new, related[0] if related else "none of them"


def _from_s3(rule: State) -> Iterator[Expiry]:
    if rule.get("status") == "Disabled" or rule.get("enabled") is False:
        return
    filters = (rule, _block(rule, "filter"), _block(_block(rule, "filter"), "and"))
    prefix = next((str(found["prefix"]) for found in filters if found.get("prefix")), "")
    conditions = set()
    for found in filters:
        tag = _block(found, "tag")
        tags = {**_block(found, "tags"), **({tag.get("key"): tag.get("value")} if tag else {})}
        conditions |= {f"{key}={value}" for key, value in tags.items()}
        sizes = ("objectSizeGreaterThan", "objectSizeLessThan")
        conditions |= {f"{key} {number(found[key])}" for key in sizes if number(found.get(key))}
    if days := number(_block(rule, "expiration").get("days")):
        yield Expiry(_OBJECTS, days, prefix, frozenset(conditions))
    elif day := day_number(_block(rule, "expiration").get("date")):
        yield Expiry(_OBJECTS, day, prefix, frozenset(conditions), unit=_DATE)
    old = _block(rule, "noncurrentVersionExpiration")
    if days := number(old.get("noncurrentDays") or old.get("days")):
        # Keeping five versions spares the first, the second and so on. S3 keeps 100 at most.
        spared = range(min(int(number(old.get("newerNoncurrentVersions")) or 0), 100))
        yield Expiry(OLD_VERSIONS, days, prefix, frozenset(conditions), frozenset(map(str, spared)))


def _from_oci(rule: State) -> Iterator[Expiry]:
    amount = number(rule.get("timeAmount"))
    if rule.get("action") != "DELETE" or not rule.get("isEnabled") or amount is None:
        return
    target = _OBJECTS if rule.get("target") in (None, "", _OBJECTS) else OLD_VERSIONS
    days = amount * (365 if rule.get("timeUnit") == "YEARS" else 1)
    names = _block(rule, "objectNameFilter")
    exceptions = frozenset(names.get("exclusionPatterns") or ())
    patterns = names.get("inclusionPatterns") or []
    for prefix in names.get("inclusionPrefixes") or ([] if patterns else [""]):
        yield Expiry(target, days, prefix, exceptions=exceptions)
    for pattern in patterns:
        yield Expiry(target, days, conditions=frozenset([pattern]), exceptions=exceptions)


def _from_ecr(rule: State) -> Iterator[Expiry]:
    """Untagged images are left out, since clearing them away is what such a policy is for."""
    chosen = _block(rule, "selection")
    limit = number(chosen.get("countNumber"))
    expires = _block(rule, "action").get("type") == "expire"
    if limit is not None and expires and chosen.get("tagStatus") != "untagged":
        tags = [*(chosen.get("tagPrefixList") or ()), *(chosen.get("tagPatternList") or ())]
        unit = "images" if chosen.get("countType") == "imageCountMoreThan" else "days"
        yield Expiry("images", limit, conditions=frozenset(map(str, tags)), unit=unit)


def _block(parent: State, key: str) -> Mapping[Any, Any]:
    """A nested block. Before version 7, the AWS provider makes some a plural list of one."""
    value = parent.get(f"{key}s") if is_empty(parent.get(key)) and key != "tag" else parent.get(key)
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, Mapping) else {}
