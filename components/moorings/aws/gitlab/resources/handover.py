"""Moves the data volume to a new host, once that host has said that it is prepared.

Pulumi deletes the replaced host only after the whole program has succeeded. So each check here
fails the program, and the old host outlives every partial or failed update.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.aws.gitlab import children
from moorings.aws.gitlab.guards.decision import Decision
from moorings.aws.gitlab.progress import FAILED, SERVING, Progress
from moorings.aws.gitlab.records import has_been_opened
from moorings.component.lookups import filters, look_up_again
from moorings.component.scope import Scope
from moorings.errors import Refusal, refusal

PREPARE_SECONDS = 30 * 60
START_SECONDS = 120 * 60
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0
_DEVICE = "/dev/sdf"


class Handover:
    def __init__(
        self,
        scope: Scope,
        decision: Decision,
        host: aws.ec2.Instance,
        user_data: pulumi.Output[str] | None,
        volume_id: pulumi.Output[str],
    ) -> None:
        """`user_data` is what the host should have, or None for an adopted host."""
        self._scope, self._decision = scope, decision
        self._stored_host = scope.deployed.find(children.HOST).get("id")
        boot_data = [host.user_data, user_data] if user_data else []
        self.attachment = aws.ec2.VolumeAttachment(
            scope.name(children.ATTACHMENT),
            device_name=_DEVICE,
            volume_id=volume_id,
            instance_id=host.id,
            stop_instance_before_detaching=True,
            opts=scope.options(
                depends_on=[self._after(host, self._require_ready, host.id, *boot_data)],
                delete_before_replace=True,
            ),
        )
        self.attached = self._after(
            self.attachment, self._require_same, self.attachment.instance_id, host.id
        )
        """A dependency for whatever needs the host to have the volume."""
        self.accepted = self.finished = self.attached
        """For what leads clients to the host, and for the update's last step."""
        if decision.outgoing_host:
            # No Moorings host has run this data yet, and its secrets may be on the old host alone.
            taker = [self.attachment.instance_id, host.id, volume_id]
            self.accepted = self._after(self.attachment, self._require_accepted, *taker)
            self.finished = self._after(
                self.attachment, self._require_serving, self.accepted.apply(lambda _: host.id)
            )

    def after(self, step: pulumi.CustomResource) -> pulumi.Output[pulumi.Resource]:
        """A dependency on a later step. Depending on one that was left out corrupts the state."""
        return self._after(step, self._require_same)

    def _after(
        self,
        step: pulumi.CustomResource,
        check: Callable[..., Awaitable[None]],
        *values: pulumi.Input[Any],
    ) -> pulumi.Output[pulumi.Resource]:
        """A dependency on `step` that holds its dependents back until `check` has passed."""

        async def checked(known: list[Any]) -> pulumi.Resource:
            if not pulumi.runtime.is_dry_run():
                step_id, *others = known
                if not step_id or pulumi.contains_unknowns(known):
                    raise self._partial()
                await check(*others)
            return step

        return pulumi.Output.all(step.id, *values).apply(checked, run_with_unknowns=True)

    def _partial(self) -> Refusal:
        return refusal(
            "partial-replacement",
            "a step of the host's replacement failed or was left out, so the rest waits. Run "
            "`pulumi up` again, without --target or --exclude.",
            self._scope.prefix,
        )

    async def _require_same(self, actual: Any = None, wanted: Any = None) -> None:
        """The engine lets a step follow one that `--target` or `--exclude` left out."""
        if actual not in (None, wanted):
            raise self._partial()

    async def _require_ready(self, host_id: str, *boot_data: str) -> None:
        await self._require_same(*boot_data)
        serving = self._decision.serving_host
        # A host on a separate interface is deleted first, so by now nothing serves.
        is_taking_over = serving not in (None, host_id) and not self._decision.keeps_interface
        if not is_taking_over:
            return
        if serving == self._stored_host and not self._decision.action.launches:
            raise refusal(
                "unplanned-replacement",
                "the host was replaced though its settings are the same, as with --replace, so no "
                f"snapshot was planned. {serving} still serves. Run `pulumi up` to hand over.",
                self._scope.prefix,
            )
        await require_prepared(self._scope, host_id, str(serving))

    async def _require_accepted(self, holder: str, host_id: str, volume_id: str) -> None:
        await self._require_same(holder, host_id)

        async def has_accepted(progress: Progress) -> bool:
            found = await look_up_again(
                "aws:ebs/getVolume", self._scope.lookup, filters=filters({"volume-id": volume_id})
            )
            return has_been_opened(found.get("tags") or {})

        if failure := await _wait_for(self._scope, host_id, has_accepted, START_SECONDS):
            raise refusal(
                "data-not-accepted",
                f"{failure}. GitLab is down, and has not opened the data. The old host "
                f"{self._decision.outgoing_host} is stopped, and kept. To go back to it, run "
                "`moorings upgrade --abandon`.",
                self._scope.prefix,
            )

    async def _require_serving(self, host_id: str) -> None:
        async def serves(progress: Progress) -> bool:
            return progress.phase == SERVING

        if failure := await _wait_for(self._scope, host_id, serves, START_SECONDS):
            raise refusal(
                "gitlab-not-serving",
                f"{failure}. Fix the cause, and run `pulumi up` again. The old host "
                f"{self._decision.outgoing_host} is stopped, and is kept until GitLab answers. "
                "The data may have changed, so the way back to it is the data's snapshot.",
                self._scope.prefix,
            )


async def require_prepared(scope: Scope, host_id: str, serving: str) -> None:
    async def has_prepared(progress: Progress) -> bool:
        return progress.has_prepared

    if failure := await _wait_for(scope, host_id, has_prepared, PREPARE_SECONDS):
        raise refusal(
            "host-not-prepared",
            f"{failure}. GitLab still runs on {serving}. Fix the cause and run `pulumi up` again. "
            "To stay on the old host, run `moorings upgrade --abandon` and put the settings back.",
            scope.prefix,
        )


async def _wait_for(
    scope: Scope, host_id: str, is_there: Callable[[Progress], Awaitable[bool]], seconds: int
) -> str | None:
    """None once the host is there, or else a clause that says how far it came."""
    deadline, pause, last = time.monotonic() + seconds, _FIRST_PAUSE, None
    while True:
        found = await look_up_again("aws:ec2/getInstance", scope.lookup, instanceId=host_id)
        progress = Progress.of(host_id, found.get("tags") or {})
        if found.get("instanceState") not in ("pending", "running"):
            progress = Progress(FAILED, f"preparing: it is {found.get('instanceState')}")
        elif progress != last:
            pulumi.log.info(f"The new host {progress.words}.", scope.parent, ephemeral=True)
        if await is_there(progress):
            return None
        if progress.phase == FAILED:
            return f"the new host {host_id} {progress.words}"
        if time.monotonic() > deadline:
            return f"after {seconds // 60} minutes, the new host {host_id} {progress.words}"
        await asyncio.sleep(pause)
        pause, last = min(pause * 1.5, _LONGEST_PAUSE), progress
