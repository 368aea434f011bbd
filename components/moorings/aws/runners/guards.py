"""What is looked up and refused before a fleet declares anything."""

from asyncio import gather
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pulumi

from moorings.arguments.outputs import existing
from moorings.aws.account import Account, current_account
from moorings.aws.launching import Machines, machines, user_data_problems
from moorings.aws.roles import name_problems
from moorings.aws.rolling.args import RollingGroupArgs
from moorings.aws.rolling.draining import drain_problem, is_draining
from moorings.aws.runners import boot, children
from moorings.aws.runners.args import RunnerSettings
from moorings.component.changes import changes, own_child_problems, takes_new_hosts
from moorings.component.lookups import LookupFailed, find, look_up
from moorings.component.state import Deployed, deployed, stored_value
from moorings.errors import Refusal, refuse_any
from moorings.lifecycle import UNVERIFIED, payloads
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
    problems = dict.fromkeys(_problems(settings, facts))
    refuse_any(name, [*problems, *await _live_problems(settings, facts, opts)])
    return facts


def running_boot_data(settings: RunnerSettings, deployed: Deployed) -> str | None:
    """None if this update launches a manager anyway, or the running one is not ours."""
    is_adopted = settings.adopted_boot or deployed.outputs.get(UNVERIFIED)
    if is_adopted or takes_new_hosts(changes(settings, deployed)):
        return None
    encoded = stored_value(deployed.find(children.MANAGER_TEMPLATE), "inputs", "userData")
    return payloads.decoded(encoded).decode(errors="replace") if encoded else None


def _problems(settings: RunnerSettings, facts: Facts) -> Iterator[str]:
    names = boot.Names(facts.account.region, _ANY_NAME, 100, _ANY_NAME, _ANY_NAME, _ANY_NAME)
    yield from user_data_problems(boot.manager_boot_data(settings, names, None).text, _SHORTEN)
    yield from user_data_problems(boot.render_worker(settings), _SHORTEN)
    yield from facts.manager.problems([settings.manager_instance_type])
    yield from facts.workers.problems(settings.worker_instance_types)
    yield from own_child_problems(settings, facts.deployed)
    if settings.cutover:
        yield from facts.manager.cutover_problems(settings)
    for found, template, size in (
        (facts.manager, children.MANAGER_TEMPLATE, RollingGroupArgs.root_volume_size),
        (facts.workers, children.WORKER_TEMPLATE, settings.worker_volume_size),
    ):
        yield from found.disk_problems(size)
        in_use = stored_value(facts.deployed.find(template), "outputs", "imageId")
        if found.image_id != in_use and not settings.adopted_boot:
            yield from found.system_problems()


async def _live_problems(
    settings: RunnerSettings, facts: Facts, opts: pulumi.InvokeOptions | None
) -> list[str]:
    problems = []
    bucket, group = existing(settings.cache_bucket), facts.deployed.find(children.MANAGER_GROUP)
    is_new = bucket not in (None, facts.deployed.outputs.get("cacheBucket", bucket))
    if is_new and await find("aws:s3/getBucket", opts, bucket=bucket) is None:
        problems.append(f"there is no bucket {bucket}. Create it first, or correct cacheBucket.")
    if group and await is_draining(group, opts) and await _rolls(settings, facts, opts):
        problems.append(drain_problem(group))
    return problems


async def _rolls(settings: RunnerSettings, facts: Facts, opts: pulumi.InvokeOptions | None) -> bool:
    state = facts.deployed
    token, running = state.find(children.TOKEN), running_boot_data(settings, state)
    if running is None:
        return not settings.adopted_boot
    names = boot.Names(
        facts.account.region,
        str(settings.token_parameter or token.get("id")),
        int(facts.token_version or stored_value(token, "outputs", "version") or 0),
        state.outputs.get("workerGroup", ""),
        str(settings.cache_bucket or state.find(children.CACHE).get("id")),
        state.outputs.get("logGroup", ""),
    )
    if boot.manager_boot_data(settings, names, running).text != running:
        return True
    held = settings.token and await look_up("aws:ssm/getParameter", opts, name=token["id"])
    return bool(held and held["value"] != str(settings.token).strip())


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
