"""The data volume, its tags and its snapshots."""

import re
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.aws.account import Account
from moorings.aws.gitlab import children, records
from moorings.aws.gitlab.guards.cutover import RootDisk
from moorings.aws.gitlab.guards.decision import Decision
from moorings.aws.gitlab.guards.facts import Volume
from moorings.aws.gitlab.resources.foreign_tags import leaving_tags
from moorings.aws.gitlab.resources.handover import Handover
from moorings.aws.gitlab.resources.keys import data_key
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.aws.roles import Role
from moorings.component.scope import Scope
from moorings.component.state import owner_of
from moorings.component.stored import OWNER_TAG
from moorings.lifecycle import REPORT_TAG
from moorings.lifecycle.children import Child

_TAGS_SET_ELSEWHERE = (records.DEPLOYED_TAG, records.DAILY_TAG, records.SERVER_TAG, REPORT_TAG)
_VOLUME_INPUTS = (
    *("encrypted", "iops", "kmsKeyId", "size", "snapshotId"),
    *("tags", "tagsAll", "throughput", "type"),
)
_SNAPSHOT_TIMEOUTS = pulumi.CustomTimeouts(create="24h")
# Data Lifecycle Manager rejects any other key, such as one with a space.
_POLICY_TAG_KEY = re.compile(r"[A-Za-z0-9+,./:;<=_-]+")


class Storage:
    def __init__(
        self,
        scope: Scope,
        settings: GitLabSettings,
        decision: Decision,
        account: Account,
        identity: pulumi.Input[str],
    ) -> None:
        self._identity = identity
        self._scope = scope
        self._decision = decision
        self._owner = owner_of(scope.prefix)
        choice = decision.choice

        self.key: aws.kms.Key | None = None
        """None unless the volume needs a key that is neither AWS's nor the caller's."""
        if decision.has_own_key:
            shared_with = settings.backups.other_account if settings.backups else None
            self.key = data_key(scope, children.DATA_KEY, account, shared_with=shared_with)
        own_key = self.key.arn if self.key and decision.is_under_own_key else None

        self.volume: aws.ebs.Volume | None = None
        """None if the server runs on a volume that it does not manage."""
        if choice.source is not None:
            self.volume = self._volume(
                choice.source,
                availability_zone=settings.availability_zone,
                size=choice.size,
                iops=settings.volume_iops,
                throughput=settings.volume_throughput,
                kms_key_id=own_key if settings.kms_key_arn is None else settings.kms_key_arn,
            )
            self.volume_id = self.volume.id
        else:
            assert choice.volume is not None
            self.volume_id = pulumi.Output.from_input(choice.volume.id)
            self._tag(children.VOLUME_OWNER_TAG, OWNER_TAG, self._owner, retain_on_delete=True)
            for key, value in records.bucket_tags(decision.extras.buckets).items():
                self._tag(children.VOLUME_BUCKET_TAG.of(key), key, value, retain_on_delete=True)
        self.retired_volumes = [
            self._volume(source, availability_zone=retired.zone, size=retired.size)
            for source, retired in choice.retired.items()
        ]
        for source, volume in decision.handed_over.items():
            self._leave_alone(source, volume)
        self._tag(children.VOLUME_SERVER_TAG, records.SERVER_TAG, identity, retain_on_delete=True)
        self._tag(children.VOLUME_DAILY_TAG, records.DAILY_TAG, identity)
        self.snapshot_policy = self._snapshot_daily(settings, account)

    def record_handover(self, host: aws.ec2.Instance, handover: Handover) -> None:
        """Snapshots the volume for the host that now has it, and then tags it with its version."""
        steps = [handover.finished]
        if self._decision.declares_snapshot:
            steps.append(handover.after(self._snapshot(host, handover.attached)))
        if root_disk := self._decision.root_disk:
            steps.append(handover.after(self._snapshot_root(root_disk, handover.attached)))
        self._tag(
            children.RECORD_TAG,
            records.DEPLOYED_TAG,
            str(self._decision.record),
            depends_on=steps,
            retain_on_delete=True,
        )

    def _volume(self, source: str, **inputs: Any) -> aws.ebs.Volume:
        part = children.volume_from(source)
        tags = {
            OWNER_TAG: self._owner,
            records.SOURCE_TAG: source,
            **self._decision.volume_tags[source],
        }
        return aws.ebs.Volume(
            self._scope.name(part),
            type="gp3",
            encrypted=True,
            snapshot_id=children.restore_of(source)[0],
            tags=self._scope.tags(part, tags),
            opts=self._scope.options(
                protect=True, retain_on_delete=True, **leaving_tags(_TAGS_SET_ELSEWHERE)
            ),
            **inputs,
        )

    def _leave_alone(self, source: str, volume: Volume) -> None:
        """Keeps another server's volume in the state, and ignores every input of it."""
        aws.ebs.Volume(
            self._scope.name(children.volume_from(source)),
            availability_zone=volume.zone,
            size=volume.size,
            opts=self._scope.options(
                protect=True, retain_on_delete=True, ignore_changes=list(_VOLUME_INPUTS)
            ),
        )

    def _tag(self, child: Child, key: str, value: pulumi.Input[str], **options: Any) -> aws.ec2.Tag:
        return aws.ec2.Tag(
            self._scope.name(child),
            resource_id=self.volume_id,
            key=key,
            value=value,
            opts=self._scope.options(**options),
        )

    def _snapshot(self, host: aws.ec2.Instance, attached: pulumi.Input[Any]) -> aws.ebs.Snapshot:
        number = str(self._decision.record.host)
        part = children.SNAPSHOT.of(number)
        record = self._decision.snapshot_record
        return aws.ebs.Snapshot(
            self._scope.name(part),
            volume_id=self.volume_id,
            description="GitLab's data at rest, before a new host took it over",
            tags=self._scope.tags(
                part,
                {
                    OWNER_TAG: self._owner,
                    records.SERVER_TAG: self._identity,
                    **({records.DEPLOYED_TAG: str(record)} if record else {}),
                    **self._decision.volume_tags[self._decision.choice.source],
                    records.BEFORE_HOST_TAG: number,
                    records.FOR_HOST_TAG: host.id,
                },
            ),
            opts=self._scope.options(
                depends_on=[attached],
                retain_on_delete=True,
                # Later updates change the volume's version tag, and must not change this one.
                ignore_changes=[f"tags.{records.DEPLOYED_TAG}"],
                custom_timeouts=_SNAPSHOT_TIMEOUTS,
            ),
        )

    def _snapshot_root(self, root_disk: RootDisk, attached: pulumi.Input[Any]) -> aws.ebs.Snapshot:
        """A package install keeps GitLab's secrets there. The host has stopped by now."""
        part = children.ROOT_SNAPSHOT.of(str(self._decision.record.host))
        tags = {
            OWNER_TAG: self._owner,
            records.SERVER_TAG: self._identity,
            records.ROOT_DISK_TAG: root_disk.host_id,
        }
        return aws.ebs.Snapshot(
            self._scope.name(part),
            volume_id=root_disk.volume_id,
            description="The root disk of GitLab's adopted host, at its cutover",
            tags=self._scope.tags(part, tags),
            opts=self._scope.options(
                depends_on=[attached], retain_on_delete=True, custom_timeouts=_SNAPSHOT_TIMEOUTS
            ),
        )

    def _snapshot_daily(
        self, settings: GitLabSettings, account: Account
    ) -> aws.dlm.LifecyclePolicy:
        managed = "policy/service-role/AWSDataLifecycleManagerServiceRole"
        role = Role(
            self._scope,
            "snapshots",
            "dlm.amazonaws.com",
            [f"arn:{account.partition}:iam::aws:{managed}"],
            settings.permissions_boundary,
        )
        return aws.dlm.LifecyclePolicy(
            self._scope.name(children.DAILY_POLICY),
            description="Daily snapshots of a GitLab data volume",
            execution_role_arn=role.role.arn,
            policy_details={
                "resource_types": ["VOLUME"],
                "target_tags": {records.DAILY_TAG: self._identity},
                "schedules": [
                    {
                        "name": "daily",
                        "copy_tags": True,
                        "create_rule": {"interval": 24, "interval_unit": "HOURS", "times": "03:00"},
                        "retain_rule": {"count": settings.daily_snapshots},
                    }
                ],
            },
            tags={
                key: value
                for key, value in self._scope.tags(children.DAILY_POLICY).items()
                if _POLICY_TAG_KEY.fullmatch(key)
            },
            opts=self._scope.options(),
        )
