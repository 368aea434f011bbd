"""Orders resources, and gives each Terraform module a file that Python can import."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from moorings.exits import CouldNotRun
from moorings_cli.migrate.terraform_state import TerraformResource

Module = tuple[str, ...]
Item = TypeVar("Item", bound=Hashable)


def in_dependency_order(resources: Sequence[TerraformResource]) -> list[TerraformResource]:
    """As near to the order of their addresses as their dependencies allow."""
    instances: dict[str, list[TerraformResource]] = defaultdict(list)
    needs: dict[str, set[str]] = defaultdict(set)
    for resource in resources:
        instances[resource.block].append(resource)
        needs[resource.block].update(resource.dependencies)
    graph = {block: (needs[block] & instances.keys()) - {block} for block in instances}
    depth: dict[str, int] = {}
    try:
        for block in TopologicalSorter(graph).static_order():
            depth[block] = 1 + max(map(depth.__getitem__, graph[block]), default=0)
    except CycleError as error:
        raise CouldNotRun(
            f"The state's dependencies form a cycle: {', '.join(error.args[1])}. "
            "Run `terraform apply`, which rewrites them, and pull the state again."
        ) from error
    blocks = sorted(instances, key=lambda block: (depth[block], block))
    return [resource for block in blocks for resource in instances[block]]


def into_files(
    modules: Mapping[Item, Module], uses: Mapping[Item, Collection[Item]]
) -> list[list[Item]]:
    """Each file's items. `modules` is in dependency order, and so is the result.

    Terraform's modules may use each other both ways, and Python's cannot. Only then is one split.
    """
    rank = _ranks(modules, uses)
    place: dict[Item, tuple[int, int]] = {}
    for item, module in modules.items():
        part, after = max((place[used] for used in uses[item]), default=(0, 0))
        place[item] = (part + (after > rank[module]), rank[module])

    # What nothing needs early joins a later part, which can leave the earlier one empty.
    parts: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for position in place.values():
        parts[position[1]].add(position)
    latest: dict[Item, tuple[int, int]] = {}
    for item in reversed(list(modules)):
        possible = parts[place[item][1]]
        place[item] = max(part for part in possible if part <= latest.get(item, part))
        for used in uses[item]:
            latest[used] = min(latest.get(used, place[item]), place[item])

    files: dict[tuple[int, int], list[Item]] = defaultdict(list)
    for item in modules:
        files[place[item]].append(item)
    return [files[position] for position in sorted(files)]


def _ranks(
    modules: Mapping[Item, Module], uses: Mapping[Item, Collection[Item]]
) -> dict[Module, int]:
    """An order of the modules, without the uses that close a cycle."""
    graph: dict[Module, dict[Module, None]] = {module: {} for module in modules.values()}
    for item, module in modules.items():
        graph[module] |= {modules[used]: None for used in uses[item] if modules[used] != module}
    # Depth first, since graphlib can only refuse a cycle.
    rank: dict[Module, int] = {}
    entered: set[Module] = set()
    waiting = list(graph)
    while waiting:
        if (module := waiting[-1]) in entered:
            rank.setdefault(waiting.pop(), len(rank))
        else:
            entered.add(module)
            waiting += [used for used in graph[module] if used not in entered]
    return rank
