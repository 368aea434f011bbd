"""What is looked up and refused before a fleet declares anything."""

from asyncio import gather
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pulumi

from moorings.aws.account import Account, current_account
from moorings.aws.launching import Machines, machines, user_data_problems
from moorings.aws.roles import name_problems
from moorings.aws.runners import boot, children
from moorings.aws.runners.args import RunnerSettings
from moorings.component.lookups import LookupFailed, look_up
from moorings.component.state import Deployed, deployed
from moorings.errors import Refusal, refuse_any
from moorings.lifecycle.properties import is_unknown

_SHORTEN = "Shorten the snippets, or have them fetch what is large."
# As long as the names that are not known before the first update.
_ANY_NAME = "x" * 63


@dataclass(frozen=True)
class Facts:
    deployed: Deployed
    account: Account
    manager: Machines
    workers: Machines
    token_version: int | None
    """Of the user's own parameter, if its name is known."""


async def check(
    name: str, settings: RunnerSettings, opts: pulumi.InvokeOptions | None, formerly: Sequence[str]
) -> Facts:
    """Takes resolved settings."""
    refuse_any(name, [*name_problems(name), *settings.problems(), *settings.cutover_problems()])
    if settings.token is not None and name.lower().startswith(("aws", "ssm")):
        raise Refusal(f"{name}: SSM reserves names that start with aws or ssm. Rename it.")
    facts = Facts(
        *await gather(
            deployed(children.COMPONENT, name, formerly),
            current_account(opts),
            machines(settings.ami, [settings.manager_instance_type], opts),
            machines(settings.worker_ami or settings.ami, settings.worker_instance_types, opts),
            _token_version(name, settings.token_parameter, opts),
        )
    )
    refuse_any(name, dict.fromkeys(_problems(settings, facts)))
    return facts


def _problems(settings: RunnerSettings, facts: Facts) -> Iterator[str]:
    names = boot.Names(facts.account.region, _ANY_NAME, 100, _ANY_NAME, _ANY_NAME, _ANY_NAME)
    yield from user_data_problems(boot.manager_boot_data(settings, names, None).text, _SHORTEN)
    yield from user_data_problems(boot.render_worker(settings), _SHORTEN)
    yield from facts.manager.problems([settings.manager_instance_type])
    yield from facts.workers.problems(settings.worker_instance_types)
    if settings.cutover:
        yield from facts.manager.cutover_problems(settings)


async def _token_version(
    name: str, parameter: object, opts: pulumi.InvokeOptions | None
) -> int | None:
    if parameter is None or is_unknown(parameter):
        return None
    try:
        found = await look_up("aws:ssm/getParameter", opts, name=parameter, withDecryption=False)
    except LookupFailed as error:
        raise Refusal(
            f"{name}: cannot read the token's parameter. Check that it exists in this region, "
            "and that these credentials may read it."
        ) from error
    return int(found["version"])
