"""Finds the dependencies of Terraform's that the generated code must state with `depends_on`."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from moorings_cli.migrate.plain.references import Target
from moorings_cli.migrate.terraform_state import without_keys


class Ordering:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._first = {target.terraform.block: target.terraform for target in reversed(targets)}
        self._within: dict[tuple[str, tuple[str, ...]], list[Target]] = defaultdict(list)
        for target in targets:
            module = target.terraform.module
            for depth in range(len(module) + 1):
                self._within[target.terraform.block, module[:depth]].append(target)

    def beyond(self, user: Target, referred_to: Sequence[Target]) -> list[Target]:
        """Those that no reference, and no other dependency, implies."""
        listed = [block for block in user.terraform.dependencies if block in self._first]
        implied = {target.terraform.block for target in (user, *referred_to)}
        for block in listed:
            implied.update(self._first[block].dependencies)
        stated = (block for block in listed if block not in implied)
        return [instance for block in stated for instance in self._instances(block, user)]

    def _instances(self, block: str, user: Target) -> list[Target]:
        """A dependency has no keys. Within a repeated module, it means the user's own instance."""
        pairs = zip(user.terraform.module, self._first[block].module, strict=False)
        shared = takewhile(lambda pair: without_keys(pair[0]) == without_keys(pair[1]), pairs)
        return self._within.get((block, tuple(own for own, _ in shared)), [])
