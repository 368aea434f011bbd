"""CloudWatch alarms. None names an instance, so they outlive any one host."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.aws.gitlab.boot import METRIC_NAMESPACE
from moorings.aws.gitlab.resources.edge import Edge
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.aws.gitlab.settings.backups import BackupSettings
from moorings.component.scope import Scope

_LIMITS = {
    "data-disk": ("DataDiskUsedPercent", 75),
    "root-disk": ("RootDiskUsedPercent", 75),
    "cpu": ("CpuUsedPercent", 90),
}
_IF_NONE = {
    "comparison_operator": "LessThanThreshold",
    "threshold": 1,
    "treat_missing_data": "breaching",
}
_IF_ANY = {
    "comparison_operator": "GreaterThanThreshold",
    "threshold": 0,
    "treat_missing_data": "notBreaching",
}
# The states other than Completed in which a job can end, as AWS Backup's metrics name them.
_FAILED_STATES = {
    "backup": {
        "Failed": "a failed backup job",
        "Expired": "a backup job that did not start in time",
        "Aborted": "an aborted backup job",
        "Partial": "a partial backup job",
    },
    "copy": {"Failed": "a failed copy job"},
}


def alarms(
    scope: Scope, settings: GitLabSettings, edge: Edge | None
) -> list[aws.cloudwatch.MetricAlarm]:
    usage = [
        _alarm(
            scope,
            settings,
            part,
            alarm_description=f"{metric} of {settings.domain} is over {limit}",
            namespace=METRIC_NAMESPACE,
            metric_name=metric,
            dimensions={"Domain": settings.web_domains["web"]},
            statistic="Average",
            period=300,
            evaluation_periods=3,
            comparison_operator="GreaterThanThreshold",
            threshold=limit,
            # Silence about the data disk means that no host has it mounted.
            treat_missing_data="breaching" if part == "data-disk" else "missing",
        )
        for part, (metric, limit) in _LIMITS.items()
    ]
    if edge is None:
        return usage
    # Counting the healthy targets also notices a host that is stopped or gone.
    unhealthy = _alarm(
        scope,
        settings,
        "unhealthy",
        alarm_description=f"{settings.domain} has had no healthy target for 5 minutes",
        namespace="AWS/ApplicationELB",
        metric_name="HealthyHostCount",
        dimensions={
            "LoadBalancer": edge.web.arn_suffix,
            "TargetGroup": edge.target_groups["https"].arn_suffix,
        },
        statistic="Maximum",
        period=60,
        evaluation_periods=5,
        **_IF_NONE,
    )
    return [*usage, unhealthy]


def backup_alarms(
    scope: Scope,
    settings: GitLabSettings,
    backups: BackupSettings,
    vault: pulumi.Input[str],
    resource_types: Sequence[str],
) -> list[aws.cloudwatch.MetricAlarm]:
    """One bucket or one destination can fail while the others succeed, so failures count too."""

    def on_jobs(
        part: str, description: str, metric: str, dimensions: Mapping[str, str], **rule: Any
    ) -> aws.cloudwatch.MetricAlarm:
        return _alarm(
            scope,
            settings,
            part,
            alarm_description=f"{settings.domain} has had {description}",
            namespace="AWS/Backup",
            metric_name=f"NumberOf{metric}",
            dimensions={"BackupVaultName": vault, **dimensions},
            statistic="Sum",
            period=3600,
            **rule,
        )

    jobs, hours = ["backup", *(["copy"] if backups.copies else [])], backups.overdue_after_hours
    overdue = [
        on_jobs(
            f"{kind.lower()}-{job}-overdue",
            f"no {kind} {job} for {hours} hours",
            f"{job.title()}JobsCompleted",
            {"ResourceType": kind},
            evaluation_periods=hours,
            **_IF_NONE,
        )
        for job in jobs
        for kind in resource_types
    ]
    failed = [
        on_jobs(
            f"{job}-{state.lower()}",
            description,
            f"{job.title()}Jobs{state}",
            {},
            evaluation_periods=1,
            **_IF_ANY,
        )
        for job in jobs
        for state, description in _FAILED_STATES[job].items()
    ]
    return [*overdue, *failed]


def _alarm(
    scope: Scope, settings: GitLabSettings, part: str, **inputs: Any
) -> aws.cloudwatch.MetricAlarm:
    return aws.cloudwatch.MetricAlarm(
        scope.name(part),
        alarm_actions=settings.alarm_actions,
        ok_actions=settings.alarm_actions,
        tags=scope.tags(part),
        opts=scope.options(),
        **inputs,
    )
