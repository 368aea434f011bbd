"""Ignore paths that match nothing, which the engine accepts in silence, or hide too much."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from moorings import lifecycle
from moorings.lifecycle import catalogue
from moorings.lifecycle.properties import (
    WILDCARD,
    PropertyPath,
    camel_case,
    format_path,
    overlap,
    texts_in,
    value_at,
)
from moorings_policy.model import Declaration, Fault, Findings, Stack

# A pack has no schema, and a map's keys are literal. These inputs are objects, not maps.
_OBJECT = re.compile(
    r".*Details|rootBlockDevice|metadataOptions|launchTemplate|launchTemplateSpecification"
    r"|mixedInstancesPolicy|instancesDistribution|instanceRefresh|preferences|scalingConfig"
    r"|shapeConfig|nodeShapeConfig|endpointConfig|agentConfig|launchOptions"
)
# Other packages, dynamic providers for one, may spell their inputs in any way.
_CAMEL_CASE_PACKAGES = ("aws", "azure", "gcp", "oci")
# A program must declare these to create the resource, and then something else takes them over.
_HANDED_OVER = (
    *("defaultActions", "loadBalancers"),  # By CodeDeploy.
    *("globalSecondaryIndexes", "securityGroups", "userIds", "vpcs"),  # By other resources.
    *("definedTags", "initialLifecycleHooks", "sourceDetails", "tagsAll"),
)


def can_match(resource: Declaration) -> Iterator[str]:
    if resource.is_component:
        return
    for text, path in resource.ignored_paths():
        corrected = tuple(_corrected(resource, path))
        if corrected != path and not _is_for_another_type(resource, corrected):
            yield Fault(
                text,
                f"The ignore path {text} matches nothing, so the field would still be updated. "
                f"Write {format_path(corrected)}: nested names are camelCase, a list takes an "
                "index, and an object takes none.",
            )


def _is_for_another_type(resource: Declaration, path: PropertyPath) -> bool:
    """Resources often share their options, and a type without the input is not affected."""
    return catalogue.lacks_input(resource.type, format_path(path[:1]))


def hides_no_list(resource: Declaration) -> Iterator[str]:
    """The engine puts the stored value in the program's place, so no plan shows such an edit."""
    if resource.is_component or resource.type in lifecycle.SECURITY_LISTS:
        return
    for text, path in resource.ignored_paths():
        value = value_at(resource.inputs, path)
        is_collection = isinstance(value, list | Mapping) and any(
            texts_in(_without_defaults(value))
        )
        if is_collection and path[0] not in _HANDED_OVER:
            yield Fault(
                text,
                f"This declares {text} and also ignores all of it, so an edit to it would never "
                "apply. Stop ignoring it, or ignore only the part that something else owns.",
            )


def _without_defaults(value: Any) -> Any:
    return {**value, "__defaults": None} if isinstance(value, Mapping) else value


def reaches_a_child(stack: Stack) -> Findings:
    ignored_below: dict[str, set[PropertyPath]] = defaultdict(set)
    for resource in stack.by_urn.values():
        paths = {_camel_cased(path) for _, path in resource.ignored_paths()}
        ancestor = stack.by_urn.get(resource.parent or "") if paths else None
        while ancestor is not None:
            ignored_below[ancestor.urn] |= paths
            ancestor = stack.by_urn.get(ancestor.parent or "")
    for urn, component in sorted(stack.by_urn.items()):
        for text, path in component.ignored_paths() if component.is_component else ():
            if not any(overlap(_camel_cased(path), below) for below in ignored_below[urn]):
                message = (
                    f"The ignore path {text} is set on a component, and children do not inherit "
                    "it. Set it on the child, through a transformation if the child is not yours."
                )
                yield component, Fault(text, message)


def _corrected(resource: Declaration, path: PropertyPath) -> Iterator[str | int]:
    """The steps of the path that was meant."""
    container: Any = resource.inputs
    is_object = resource.type.partition(":")[0] in _CAMEL_CASE_PACKAGES
    is_bridged = is_object
    for step in path:
        if isinstance(step, int):
            if isinstance(container, Mapping) or (container is None and is_object):
                continue
        elif step != WILDCARD:
            if isinstance(container, list):
                yield WILDCARD
                container, is_object = value_at(container, (0,)), is_bridged
            keys = container if isinstance(container, Mapping) else {}
            if step not in keys and (is_object or camel_case(step) in keys):
                step = camel_case(step)
        yield step
        in_list = isinstance(container, list)
        container = value_at(container, (0 if step == WILDCARD else step,))
        is_object = is_bridged and (in_list or bool(_OBJECT.fullmatch(str(step))))


def _camel_cased(path: PropertyPath) -> PropertyPath:
    return tuple(camel_case(step) if isinstance(step, str) else step for step in path)
