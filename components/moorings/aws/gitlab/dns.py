"""Whether the server's names can be had, asked before the working ones are given up."""

import re
from asyncio import gather
from collections.abc import Iterator, Mapping

import pulumi

from moorings.arguments.outputs import existing
from moorings.aws.gitlab import children
from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.facts import Dns, Facts, Zone
from moorings.component.lookups import look_up, nothing
from moorings.component.stored import Deployed, stored_value

_LONGEST_COMMON_NAME = 64


async def dns_facts(
    settings: GitLabSettings, deployed: Deployed, opts: pulumi.InvokeOptions | None
) -> Dns:
    async def zone(zone_id: str) -> Zone | None:
        found = await look_up("aws:route53/getZone", opts, zoneId=zone_id)
        name, is_private = _bare(found.get("name", "")), bool(found.get("privateZone"))
        return Zone(id=zone_id, name=name, is_private=is_private) if name else None

    async def taken(zone_id: str, names: list[str]) -> set[str]:
        wanted = f"^({'|'.join(map(re.escape, names))})\\.?$"
        found = await look_up("aws:route53/getRecords", opts, zoneId=zone_id, nameRegex=wanted)
        records = found.get("resourceRecordSets") or []
        return {_bare(each["name"]) for each in records if each["type"] in ("A", "CNAME")}

    hosted = existing(settings.hosted_zone_id)
    validating = existing(settings.validation_zone_id or settings.hosted_zone_id)
    new = list(_new_names(settings, deployed).values())
    found = await gather(
        zone(hosted) if hosted else nothing(),
        zone(validating) if validating and settings.certificate_arn is None else nothing(),
        taken(hosted, new) if hosted and new else nothing(),
    )
    return Dns(hosted=found[0], validating=found[1], taken=found[2] or ())


def dns_problems(settings: GitLabSettings, facts: Facts) -> Iterator[str]:
    hosted, validating = facts.dns.hosted, facts.dns.validating
    for name in _new_names(settings, facts.deployed).values():
        if hosted and not hosted.holds(name):
            yield f"{name} is outside {hosted.name}, the hosted zone. Correct one of the two."
        elif name in facts.dns.taken:
            yield (
                f"the hosted zone already has a record for {name}, which serves something else. "
                "Choose another name, or delete that record first."
            )
    if settings.certificate_arn is None and len(settings.domain) > _LONGEST_COMMON_NAME:
        yield (
            f"ACM allows a domain of at most {_LONGEST_COMMON_NAME} characters. Shorten it, or "
            "give the ARN of a certificate of your own."
        )
    if validating and validating.is_private:
        yield (
            f"{validating.id} is a private zone, where ACM cannot validate a certificate. Name a "
            "public zone as the validation zone, or give the ARN of a certificate of your own."
        )
    elif validating and validating != hosted:
        for name in settings.web_domains.values():
            if not validating.holds(name):
                yield (
                    f"{name} is outside {validating.name}, the validation zone. Correct one of "
                    "the two."
                )


def _new_names(settings: GitLabSettings, deployed: Deployed) -> Mapping[str, str]:
    """By purpose, those for which this update creates a record."""

    def has_record(purpose: str, name: str) -> bool:
        record = deployed.find(children.RECORD.of(purpose))
        zone, stored = (stored_value(record, "outputs", each) or "" for each in ("zoneId", "name"))
        return (zone, _bare(stored)) == (str(settings.hosted_zone_id).rpartition("/")[2], name)

    return {key: name for key, name in settings.domains.items() if not has_record(key, name)}


def _bare(name: str) -> str:
    return name.lower().removesuffix(".")
