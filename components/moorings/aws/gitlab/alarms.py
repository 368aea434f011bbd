"""Alarms on the metrics that hosts report by domain, so that they outlive any one host."""

import pulumi_aws as aws

from moorings.aws.gitlab.args import GitLabSettings
from moorings.aws.gitlab.boot import METRIC_NAMESPACE
from moorings.component.scope import Scope

_LIMITS = {
    "data-disk": ("DataDiskUsedPercent", 75),
    "root-disk": ("RootDiskUsedPercent", 75),
    "cpu": ("CpuUsedPercent", 90),
}


def alarms(scope: Scope, settings: GitLabSettings) -> list[aws.cloudwatch.MetricAlarm]:
    return [
        aws.cloudwatch.MetricAlarm(
            scope.name(part),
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
            alarm_actions=settings.alarm_actions,
            ok_actions=settings.alarm_actions,
            tags=scope.tags(part),
            opts=scope.options(),
        )
        for part, (metric, limit) in _LIMITS.items()
    ]
