"""The providers' own inputs that keep data, and those that only sound as if they did."""

import pytest

from moorings.lifecycle import catalogue
from moorings.lifecycle.properties import parse_path
from support.plans import life, token, verdict

KAFKA = "log.retention.hours = {}\nlog.retention.check.interval.ms={}".format

# A type, an input, a value that keeps more, and one that keeps less.
KEEPS = [
    ("aws.backup.Plan", "rules[0].enableContinuousBackup", True, False),
    ("aws.dlm.LifecyclePolicy", "policyDetails.retainInterval", 14, 2),
    ("aws.dynamodb.Table", "pointInTimeRecovery.recoveryPeriodInDays", 35, 7),
    ("aws.dynamodb.Table", "ttl.enabled", False, True),
    ("aws.elasticbeanstalk.Application", "appversionLifecycle.maxCount", None, 5),
    ("aws.imagebuilder.LifecyclePolicy", "policyDetails[0].filter.value", 9, 2),
    ("aws.kinesis.FirehoseDeliveryStream", "redshiftConfiguration.s3BackupMode", "Enabled", None),
    ("aws.kinesis.Stream", "retentionPeriod", 168, None),
    ("aws.kms.ExternalKey", "validTo", None, "2027-05-01T00:00:00Z"),
    ("aws.lightsail.Instance", "addOn.status", "Enabled", "Disabled"),
    ("aws.mailmanager.Archive", "retention.retentionPeriod", "ONE_YEAR", "NINE_MONTHS"),
    ("aws.mailmanager.Archive", "retention.retentionPeriod", "PERMANENT", "TEN_YEARS"),
    ("aws.msk.Configuration", "serverProperties", KAFKA(168, 1), KAFKA(24, 9)),
    ("aws.msk.Topic", "configs", '{"retention.ms": "-1"}', '{"retention.ms": "60000"}'),
    ("aws.paymentcryptography.Key", "enabled", True, False),
    ("aws.s3.BucketReplicationConfig", "rules[0].status", "Enabled", "Disabled"),
    ("aws.s3.BucketV2", "versionings[0].enabled", True, False),
    ("aws.sqs.Queue", "messageRetentionSeconds", 1209600, None),
    ("oci.Core.VolumeBackup", "isIndefiniteRetentionEnabled", True, False),
    ("oci.Core.VolumeGroup", "backupPolicyId", "ocid1.volumebackuppolicy.a", ""),
    ("oci.DataSafe.AuditProfile", "offlineMonths", 72, 0),
    ("oci.Database.AutonomousDatabase", "isLocalDataGuardEnabled", True, False),
    ("oci.Database.AutonomousDatabase", "longTermBackupSchedules[0].isDisabled", False, True),
    ("oci.Database.Database", "database.dbBackupConfig.autoBackupEnabled", True, False),
    ("oci.FileStorage.FileSystem", "filesystemSnapshotPolicyId", "ocid1.policy.a", ""),
    ("oci.FileStorage.FilesystemSnapshotPolicy", "state", "ACTIVE", "INACTIVE"),
    (
        "oci.FileStorage.FilesystemSnapshotPolicy",
        "schedules[0].retentionDurationInSeconds",
        "",
        "9",
    ),
    ("oci.FileStorage.Snapshot", "expirationTime", "2028-01-01T00:00:00Z", "2027-01-01T00:00:00Z"),
    ("oci.Integration.IntegrationInstance", "dataRetentionPeriod", "MONTHS_6", "MONTHS_1"),
    ("oci.LogAnalytics.NamespaceScheduledTask", "action.purgeDuration", "-P365D", "-P14D"),
    ("oci.Mysql.MysqlDbSystem", "backupPolicy.softDelete", "ENABLED", "DISABLED"),
    ("oci.Mysql.MysqlDbSystem", "crashRecovery", "ENABLED", "DISABLED"),
    ("oci.Psql.DbSystem", "managementPolicy.backupPolicy.kind", "DAILY", "NONE"),
    ("oci.Queue.Queue", "purgeTrigger", None, 1),
]
KEEPS_NOTHING = [
    ("aws.cur.ReportDefinition", "reportVersioning", "CREATE_NEW_REPORT", None),
    ("aws.ebs.Volume", "finalSnapshot", True, False),
    ("aws.ec2.Instance", "maintenanceOptions.autoRecovery", "default", "disabled"),
    ("aws.fsx.OntapVolume", "copyTagsToBackups", True, False),
    (
        "aws.imagebuilder.LifecyclePolicy",
        "policyDetails[0].action.includeResources.snapshots",
        1,
        "",
    ),
    ("aws.route53.Record", "ttl", 300, 60),
    ("aws.sqs.Queue", "messageRetentionSeconds", 345600, None),
    ("aws.timestreamwrite.Table", "retentionProperties.memoryStoreRetentionPeriodInHours", 24, 6),
    ("oci.Core.VolumeGroup", "backupPolicyId", "ocid1.policy.a", "ocid1.policy.b"),
    ("oci.Database.Database", "database.timeStampForPointInTimeRecovery", "2027-01-01", None),
    ("oci.Database.Database", "database.dbBackupConfig.runImmediateFullBackup", True, False),
    ("oci.LoadBalancer.Backend", "backup", True, False),
    ("oci.NetworkLoadBalancer.Backend", "isBackup", True, False),
]


def holding(path, value):
    for step in reversed(parse_path(path)):
        value = [value] if isinstance(step, int) else {} if value is None else {step: value}
    return value


def failures(kind, path, before, after):
    assert not catalogue.lacks_type(token(kind)) and not catalogue.lacks_input(token(kind), path)
    steps = life("update", kind, "it", holding(path, before), holding(path, after), diff=[path])
    return [finding.rule for finding in verdict(*steps).findings if finding.level == "mandatory"]


@pytest.mark.parametrize(("kind", "path", "more", "less"), KEEPS)
def test_only_keeping_less_fails(kind, path, more, less):
    assert failures(kind, path, more, less) == ["update-keeps-data"]
    assert failures(kind, path, less, more) == []


@pytest.mark.parametrize(("kind", "path", "one", "other"), KEEPS_NOTHING)
def test_an_input_that_keeps_no_data_goes_either_way(kind, path, one, other):
    assert failures(kind, path, one, other) == failures(kind, path, other, one) == []
