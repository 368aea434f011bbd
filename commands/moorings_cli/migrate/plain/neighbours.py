"""How the resources of one state relate, as far as their values show it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from moorings.lifecycle.properties import texts_in
from moorings_cli.migrate.plain.declaration import LiveResource
from moorings_policy.model import Declaration, Stack

_REFERABLE = ("id", "arn", "defaultSecurityListId")
_IDENTIFYING = ("id", "arn", "name", "primaryNetworkInterfaceId")


class Neighbours:
    def __init__(self, resources: Sequence[LiveResource]) -> None:
        self._resources = resources
        self._by_token: dict[str, list[LiveResource]] = defaultdict(list)
        self._naming: dict[tuple[str, str], Mapping[str, list[LiveResource]]] = {}
        for resource in resources:
            self._by_token[resource.kind.token].append(resource)
        self._ids = {(resource.kind.token, resource.outputs.get("id")) for resource in resources}

    def has(self, token: str, identifier: Any) -> bool:
        return (token, identifier) in self._ids

    def of_type(self, token: str) -> Sequence[LiveResource]:
        return self._by_token.get(token, ())

    def naming(self, resource: LiveResource, token: str, key: str) -> Iterator[LiveResource]:
        """The resources of this type whose input `key` names this one, in the same region."""
        if (token, key) not in self._naming:
            index = self._naming[token, key] = defaultdict(list)
            for neighbour in self.of_type(token):
                for text in texts_in(neighbour.outputs.get(key)):
                    index[text].append(neighbour)
        region = resource.outputs.get("region")
        own = [resource.outputs.get(name) for name in (*_IDENTIFYING, key)]
        for identifier in dict.fromkeys(texts_in(own)):
            for neighbour in self._naming[token, key].get(identifier, ()):
                other = neighbour.outputs.get("region")
                if not (region and other) or other == region or identifier.startswith("arn:"):
                    yield neighbour

    def as_stack(self) -> Stack:
        """As the pack's rules would see them, with every value declared. A URN is an index."""
        urns = defaultdict(list)
        for position, resource in enumerate(self._resources):
            for identifier in set(texts_in([*map(resource.outputs.get, _REFERABLE)])):
                urns[identifier].append(str(position))
        return Stack(
            Declaration(
                urn=str(position),
                type=resource.kind.token,
                name="",
                inputs=resource.outputs,
                id=resource.outputs.get("id"),
                sources={
                    # A resource's settings share its id, and there are few of them.
                    key: [urn for text in texts_in(value) for urn in urns.get(text, ())]
                    for key, value in resource.outputs.items()
                    if key not in _IDENTIFYING
                },
            )
            for position, resource in enumerate(self._resources)
        )
