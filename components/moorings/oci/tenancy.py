"""Where in OCI a component lives, and how its children are tagged."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import pulumi
import pulumi_oci as oci

from moorings import lifecycle
from moorings.adoption import Adoptable
from moorings.arguments import Input
from moorings.component import Scope
from moorings.errors import Refusal
from moorings.lookups import look_up
from moorings.ownership import OWNER_TAG, Owner, owner_of

_MOST_TAGS = 10


@dataclass(frozen=True, kw_only=True)
class InCompartment(Adoptable):
    tenancy_id: str
    """Plain, so that no lookup can turn unknown and rebuild a host. A change replaces the
    operator's dynamic group."""
    compartment_id: Input[str]
    """A change moves what OCI can move, and is refused for a cluster."""
    defined_tags: Mapping[str, Input[str]] | None = None
    """By `Namespace.Key`. Default: not managed. List the tenancy's default tags in the provider's
    `ignoreDefinedTags`. A change replaces nothing."""

    def tag_problems(self) -> Iterator[str]:
        if len(self.tags) >= _MOST_TAGS:
            yield f"OCI takes {_MOST_TAGS} free-form tags, and one is Moorings'. Remove some."
        for key in self.tags:
            if "." in key or " " in key:
                yield f"OCI takes no dot or space in a tag's key. Rename {key!r}."


def tagged(scope: Scope, args: InCompartment) -> dict[str, Any]:
    """The owner tag also keeps the map from being empty, which the provider would not apply."""
    return {
        "freeform_tags": {**args.tags, OWNER_TAG: owner_of(scope.prefix)},
        "defined_tags": args.defined_tags,
    }


def placed(scope: Scope, args: InCompartment, part: str) -> dict[str, Any]:
    """What nearly every network and compute resource takes."""
    return {
        "compartment_id": args.compartment_id,
        "display_name": scope.name(part),
        **tagged(scope, args),
    }


def owned_by(owner: Owner, found: Sequence[Any]) -> list[Any]:
    """Those of a compartment's resources that this component deployed."""
    tags = [(each.freeform_tags or {}).get(OWNER_TAG, "") for each in found]
    ours = owner.tags(lambda pattern: any(fnmatchcase(tag, pattern) for tag in tags))
    return [each for each, tag in zip(found, tags, strict=True) if tag in ours]


def availability_domains(
    tenancy_id: str, wanted: Sequence[str], opts: pulumi.InvokeOptions | None
) -> list[str]:
    """Full names for endings such as AD-1, since the start differs by tenancy. None means all."""
    found = look_up(oci.identity.get_availability_domains, compartment_id=tenancy_id, opts=opts)
    names = sorted(each.name for each in found.availability_domains)
    chosen = []
    for ending in wanted:
        matches = [name for name in names if name.lower().endswith(ending.lower())]
        if len(matches) != 1:
            raise Refusal(
                f"{ending!r} is not one availability domain. Choose from {', '.join(names)}."
            )
        chosen += matches
    return chosen or names


def metadata_problems(metadata: Mapping[str, str]) -> Iterator[str]:
    size = sum(len(key) + len(value.encode()) for key, value in metadata.items())
    if size > lifecycle.OCI_METADATA_LIMIT:
        yield (
            f"the boot data would be {size:,} bytes in base64, and OCI takes "
            f"{lifecycle.OCI_METADATA_LIMIT:,}. Have the host fetch what is large."
        )
