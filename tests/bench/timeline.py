"""Where a refreshed preview's time goes, as the rows of the table in docs/performance.md."""

from itertools import pairwise
from statistics import median

from bench.figures import ROUNDS
from bench.previews import DELAY_MS, deployed
from bench.sampling import OWNERS, sampled

STAGES = ENGINE, PROVIDERS, REFRESH, LOADING, LOOKUPS, REGISTRATION = (
    "The engine starts",
    "It starts each provider in turn",
    "It refreshes",
    "The program loads",
    "The guards' lookups",
    "It checks and diffs each resource in turn",
)
_COLUMNS = ("Preview", "Network and GitLab", "Check", "Calls", *OWNERS)
_PREVIEW = ("pulumi", "--non-interactive", "preview")
# A provider makes these when it starts, or the program does to start one.
_FIRST_CALLS = {"GetCallerIdentity", "GET services"}


def rows(folder):
    with deployed(folder / "two", ("network", "gitlab")) as project:
        smaller = _median_round(project, *_PREVIEW)
    with deployed(folder / "all") as project:
        preview = _median_round(project, *_PREVIEW)
        check = _median_round(project, "moorings", "check")
        types = [resource["type"] for resource in project.stored()]
    providers, resources = (
        sum(name.startswith(prefixes) for name in types)
        for prefixes in ("pulumi:providers:", ("aws:", "oci:"))
    )
    table = {
        stage: {
            **preview[stage],
            "Preview": preview[stage]["Seconds"],
            "Network and GitLab": smaller[stage]["Seconds"],
            "Check": check[stage]["Seconds"],
        }
        for stage in STAGES
    }
    for stage in STAGES:
        yield _row(stage, [table[stage]])
    yield _row("**In all**", table.values())
    yield _row(f"Each of {providers} providers, in ms", [table[PROVIDERS]], providers)
    growing = [table[REFRESH], table[REGISTRATION]]
    yield _row(f"Each of {resources} resources, in ms", growing, resources)


def stages_of(samples):
    """Each stage's seconds, calls, and CPU seconds by owner."""

    def first(condition, start=0):
        return next(index for index in range(start, len(samples)) if condition(samples[index]))

    def has_calls(sample):
        return bool(set(sample.actions) - _FIRST_CALLS)

    # A sample that sees something comes after it, so a stage begins with the sample before.
    providers = first(lambda sample: "Adapter" in sample.cpu) - 1
    program = first(lambda sample: "Program" in sample.cpu) - 1
    refresh, lookups = first(has_calls) - 1, first(has_calls, program + 1) - 1
    last_call = max(index for index, sample in enumerate(samples) if sample.actions)
    last_answer = samples[last_call - 1].seconds + DELAY_MS / 1000
    registration = first(lambda sample: sample.seconds >= last_answer)
    bounds = (0, providers, refresh, program, lookups, registration, len(samples) - 1)
    return {
        stage: {
            "Seconds": samples[end].seconds - samples[start].seconds,
            "Calls": sum(len(sample.actions) for sample in samples[start + 1 : end + 1]),
            **{owner: samples[end].cpu[owner] - samples[start].cpu[owner] for owner in OWNERS},
        }
        for stage, (start, end) in zip(STAGES, pairwise(bounds), strict=True)
    }


def _median_round(project, *command):
    """Each figure's median, after a round to warm up."""
    _, *rounds = (stages_of(sampled(project, *command)) for _ in range(ROUNDS + 1))
    return {
        stage: {name: median(stages[stage][name] for stages in rounds) for name in figures}
        for stage, figures in rounds[0].items()
    }


def _row(title, stages, shared_by=None):
    """The sum of these stages. A share of it is in milliseconds, and for the preview alone."""

    def cell(column):
        total = sum(stage[column] for stage in stages)
        if shared_by is None:
            return f"{total:.0f}" if column == "Calls" else f"{total:.2f}"
        return f"{total / shared_by * 1000:.0f}" if column in ("Preview", *OWNERS) else ""

    return f"| {' | '.join([title, *map(cell, _COLUMNS)])} |"
