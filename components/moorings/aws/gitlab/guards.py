"""All that is refused before a GitLab server declares anything."""

import json
from collections.abc import Iterator, Sequence

import pulumi

from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.configuration import gitlab_rb_problems
from moorings.aws.gitlab.decision import Decision, decide
from moorings.aws.gitlab.facts import Facts
from moorings.aws.gitlab.gathering import gather_facts
from moorings.aws.roles import name_problems
from moorings.component.provider import provider_setting
from moorings.errors import refuse_any


async def check(
    name: str,
    settings: GitLabSettings,
    subnet_id: object,
    opts: pulumi.InvokeOptions | None,
    formerly: Sequence[str],
) -> tuple[Facts, Decision]:
    """Takes resolved settings."""
    refuse_any(
        name,
        [
            *name_problems(name),
            *settings.problems(),
            *_tag_problems(settings, opts),
            *gitlab_rb_problems(settings),
            *settings.cutover_problems(),
        ],
    )
    facts = await gather_facts(name, settings, subnet_id, opts, formerly)
    return facts, decide(name, settings, subnet_id, facts)


def _tag_problems(settings: GitLabSettings, opts: pulumi.InvokeOptions | None) -> Iterator[str]:
    defaults = json.loads(provider_setting("aws", "default_tags", opts) or "{}")
    for key, value in {**(defaults.get("tags") or {}), **settings.tags}.items():
        if value == "":
            yield (
                f"the tag {key} is empty, which makes the provider rewrite all the data volume's "
                "tags, and erase the record of its version. Give it a value, or remove it."
            )
