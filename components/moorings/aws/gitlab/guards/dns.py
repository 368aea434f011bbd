"""Checks that the server's DNS names are available, before the working ones are deleted."""

import re
from asyncio import gather
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import pulumi

from moorings.arguments.outputs import existing
from moorings.aws.gitlab import children
from moorings.aws.gitlab.guards.facts import Dns, ServerFacts, Zone
from moorings.aws.gitlab.ownership import Asset, Verdict
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.component.adoption import Pins
from moorings.component.lookups import Answer, look_up, nothing
from moorings.component.stored import Deployed, stored_value
from moorings.problems import Problem

_LONGEST_COMMON_NAME = 64


async def dns_facts(
    settings: GitLabSettings, deployed: Deployed, opts: pulumi.InvokeOptions | None
) -> Dns:
    async def zone(zone_id: str) -> Zone | None:
        found = await look_up("aws:route53/getZone", opts, zoneId=zone_id)
        name, is_private = _normalized(found.get("name", "")), bool(found.get("privateZone"))
        return Zone(id=zone_id, name=name, is_private=is_private) if name else None

    hosted = existing(settings.hosted_zone_id)
    validating = existing(settings.validation_zone_id or settings.hosted_zone_id)
    new = list(_new_names(settings, deployed).values())
    hosted_zone, validation_zone, taken, records = await gather(
        zone(hosted) if hosted else nothing(),
        zone(validating) if validating and settings.certificate_arn is None else nothing(),
        _records_in(hosted, new, opts) if hosted and new else nothing(),
        live_records(deployed, settings.adopted.pins, opts),
    )
    return Dns(
        hosted=hosted_zone,
        validating=validation_zone,
        taken={record.label for record in taken or ()},
        records=records,
    )


def dns_problems(settings: GitLabSettings, facts: ServerFacts) -> Iterator[Problem]:
    hosted, validating = facts.dns.hosted, facts.dns.validating
    yield from lost_name_problems(facts.dns.records, facts.verdicts)
    for name in _new_names(settings, facts.deployed).values():
        if hosted and not hosted.holds(name):
            yield Problem(
                "name-outside-zone",
                f"{name} is outside {hosted.name}, the hosted zone. Correct one of the two.",
            )
        elif name in facts.dns.taken:
            yield Problem(
                "name-taken",
                f"the hosted zone already has a record for {name}, which serves something else. "
                "Choose another name, or delete that record first.",
            )
    needs_certificate = settings.certificate_arn is None and not settings.front_end
    if needs_certificate and len(settings.domain) > _LONGEST_COMMON_NAME:
        yield Problem(
            "domain-too-long",
            f"ACM allows a domain of at most {_LONGEST_COMMON_NAME} characters. Shorten it, or "
            "give the ARN of a certificate of your own.",
        )
    if validating and validating.is_private:
        yield Problem(
            "private-validation-zone",
            f"{validating.id} is a private zone, where ACM cannot validate a certificate. Name a "
            "public zone as the validation zone, or give the ARN of a certificate of your own.",
        )
    elif validating and validating != hosted:
        for name in settings.web_domains.values():
            if not validating.holds(name):
                yield Problem(
                    "name-outside-zone",
                    f"{name} is outside {validating.name}, the validation zone. Correct one of "
                    "the two.",
                )


def _new_names(settings: GitLabSettings, deployed: Deployed) -> Mapping[str, str]:
    """The names for which this update creates a record, by purpose."""

    def has_record(purpose: str, name: str) -> bool:
        record = deployed.find(children.RECORD.of(purpose))
        zone, stored = (
            stored_value(record, "outputs", field) or "" for field in ("zoneId", "name")
        )
        return (zone, _normalized(stored)) == (
            str(settings.hosted_zone_id).rpartition("/")[2],
            name,
        )

    domains = {} if settings.front_end else settings.domains
    return {key: name for key, name in domains.items() if not has_record(key, name)}


async def live_records(
    deployed: Deployed, pins: Pins, opts: pulumi.InvokeOptions | None
) -> list[Asset]:
    """The server's records as Route 53 has them, except those whose target an adoption pins."""
    by_zone = defaultdict(list)
    for child in map(children.RECORD.of, children.RECORD_PURPOSES):
        pinned = pins.get(child.pin_key(deployed.name), {})
        record = deployed.find(child).get("outputs")
        if record and not any(path.startswith(("aliases", "records")) for path in pinned):
            by_zone[record["zoneId"]].append(_normalized(record["name"]))
    found = await gather(*(_records_in(zone, names, opts) for zone, names in by_zone.items()))
    return [record for records in found for record in records]


def lost_name_problems(
    records: Iterable[Asset], verdicts: Mapping[str, Verdict]
) -> Iterator[Problem]:
    for record in records:
        if not (verdict := verdicts[record.id]).is_held:
            yield Problem(
                "name-lost",
                f"{record} is no longer this server's: {verdict.why}. Any update would take the "
                "name back or delete it. If another server has replaced this one, run `moorings "
                "teardown`, which spares the name. If not, delete the record first.",
            )


async def _records_in(
    zone_id: str, names: Iterable[str], opts: pulumi.InvokeOptions | None
) -> list[Asset]:
    wanted = f"^({'|'.join(map(re.escape, sorted(names)))})\\.?$"
    found = await look_up("aws:route53/getRecords", opts, zoneId=zone_id, nameRegex=wanted)
    records = found.get("resourceRecordSets") or []
    return [_as_asset(zone_id, record) for record in records if record["type"] in ("A", "CNAME")]


def _as_asset(zone_id: str, record: Answer) -> Asset:
    name, values = _normalized(record["name"]), record.get("resourceRecords") or [{}]
    target = (record.get("aliasTarget") or {}).get("dnsName") or values[0].get("value", "")
    return Asset(kind="record", id=f"{zone_id} {name} {target}", label=name, target=target)


def _normalized(name: str) -> str:
    return name.lower().removesuffix(".")
