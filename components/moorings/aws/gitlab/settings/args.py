"""GitLab's settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_network
from typing import Annotated, Any

from annotated_types import Ge, Interval

from moorings.arguments.base import declarations
from moorings.arguments.forms import Cidr, Form, HostName, PublicKey, exact_version, matching
from moorings.arguments.outputs import Input
from moorings.arguments.setting import Drives, Effect, Impact, Setting, refused
from moorings.aws.gitlab.children import CERTIFICATE, HOST, SSH_BALANCER, WEB_BALANCER
from moorings.aws.gitlab.settings.backups import BACKUPS, BackupSettings
from moorings.aws.gitlab.settings.effects import (
    ATTACHES,
    KEY_IS_FIXED,
    NEW_HOST,
    NEW_HOST_AND_POLICY,
    VOLUME_CANNOT_MOVE,
    VOLUME_CANNOT_SHRINK,
)
from moorings.aws.gitlab.settings.front_end import (
    OTHER_FRONT_END,
    AttachToSettings,
    FrontEndSettings,
)
from moorings.aws.gitlab.settings.object_storage import (
    OTHER_BUCKETS,
    STRANDS_FILES,
    ObjectStorageSettings,
)
from moorings.aws.gitlab.versions import OLDEST_SUPPORTED, Edition, Release, Version
from moorings.aws.log_retention import Retention
from moorings.component.adoption import Adoptable
from moorings.problems import Problem

DEFAULT_VOLUME_SIZE = 100

RegistryPath = Annotated[
    str,
    matching(
        "a registry's host name, with any port and path, such as mirror.example.com/docker-hub",
        r"[a-z0-9][a-z0-9-]*(\.[a-z0-9-]+)+(:[0-9]{1,5})?(/[a-z0-9][a-z0-9._-]*)*",
    ),
]

SnapshotId = Annotated[str, matching("a snapshot's id", r"snap-[0-9a-f]+")]

_CERTIFICATE = ("Certificate", "CertificateValidation", "Record proof-*")
_NEW_NAME = NEW_HOST.plus(", and the certificate", ["Listener https"], [*_CERTIFICATE, "Record"])
_OTHER_ISOLATION = NEW_HOST_AND_POLICY.plus(
    "",
    updates=["Volume", "RolePolicy restores-limit"],
    swaps=["Selection", "SecurityGroupEgressRule host-outbound*", "Role* restores*"],
)
_OTHER_DATA = _OTHER_ISOLATION.plus(
    ", and keeps the former volume", swaps=["Volume data-*", "Tag", "Key data"]
)
_TUNES = Effect("Changes the volume while it is in use", updates=["Volume"])
_KEEPS_ITS_OWN = Effect("Keeps what the volume has")
_MOVES = refused("the host cannot move", "destroy all but the data first")
_FOR_OUR_BALANCERS = (
    *("hostedZoneId", "validationZoneId", "certificateArn", "internal", "allowedCidrs"),
    *("loadBalancerSecurityGroupIds", "adminSshPort"),
)


def _is_range(text: str) -> bool:
    try:
        return str(ip_network(text)) == text.lower()
    except ValueError:
        return False


@dataclass(frozen=True, kw_only=True)
class GitLabSettings(Adoptable):
    """Every setting except the VPC and subnets, so they can be checked before those exist."""

    version: Annotated[
        str,
        exact_version(str(OLDEST_SUPPORTED)),
        Setting(
            "GitLab's version. A floating tag could upgrade the data without warning.",
            NEW_HOST.plus(": an upgrade"),
            lowered=refused("GitLab cannot open newer data"),
            boot_data=True,
            refused_as="downgrade",
        ),
    ]
    allow_unlisted_version: Annotated[
        bool,
        Setting(
            "Accepts a version without [asking the registry](upgrading.md#the-registry) for its "
            "image.",
            Effect("Changes no resource"),
        ),
    ] = False
    allow_stalled_migrations: Annotated[
        Sequence[Annotated[str, matching("a migration's job class", r"[\w:]+")]],
        Setting(
            "Background migrations that may stay [failed or paused]"
            "(gitlab-host.md#stalled-migrations) when GitLab leaves an upgrade stop.",
            Effect("Changes no resource"),
        ),
    ] = ()
    edition: Annotated[
        Edition,
        Setting(
            "The Community Edition, or the Enterprise Edition.",
            NEW_HOST,
            removed=refused("the Community Edition cannot open the data of the other"),
            boot_data=True,
            refused_as="edition-downgrade",
        ),
    ] = "ce"
    image_registry: Annotated[
        RegistryPath | None,
        Setting(
            "A registry with a copy of GitLab's image. The host signs in to ECR with its role.",
            NEW_HOST_AND_POLICY.plus("", swaps=["SecurityGroupEgressRule host-outbound-*"]),
            default="Docker Hub, which limits anonymous pulls",
            boot_data=True,
        ),
    ] = None
    ami: Annotated[
        Input[str],
        Setting("The id of an Amazon Linux 2023 image.", NEW_HOST, drives=[Drives(HOST, "ami")]),
    ]
    availability_zone: Annotated[
        str,
        Setting(
            "The zone of the host and its data.",
            VOLUME_CANNOT_MOVE,
            refused_as="volume-changes-zone",
        ),
    ]
    instance_type: Annotated[
        str,
        Setting(
            "The host's EC2 instance type. It must be a Nitro one.",
            Effect("Stops and starts the host", Impact.RESTART, updates=["Instance"]),
            drives=[Drives(HOST, "instanceType")],
        ),
    ] = "m6i.xlarge"
    root_volume_size: Annotated[
        int,
        Interval(ge=8, le=65536),
        Setting(
            "The size of the host's own disk, in GiB.",
            Effect("Grows the disk. Its filesystem follows at the next boot", updates=["Instance"]),
            lowered=refused("a disk cannot shrink", "increase bootRevision too, for a new host"),
            drives=[Drives(HOST, "rootBlockDevice.volumeSize")],
            needs_cutover=True,
        ),
    ] = 50
    boot_revision: Annotated[
        int,
        Ge(1),
        Setting("Increase it to get a host with today's boot scripts.", NEW_HOST, boot_data=True),
    ] = 1

    domain: Annotated[
        HostName,
        Setting(
            "The host name in GitLab's URL.", _NEW_NAME.plus("", ["MetricAlarm"]), boot_data=True
        ),
    ]
    ssh_domain: Annotated[
        HostName | None,
        Setting(
            "The host name for git over SSH.",
            NEW_HOST.plus("", swaps=["Record ssh"]),
            default="`ssh.` and the domain; with `frontEnd`, the domain",
            boot_data=True,
        ),
    ] = None
    registry_domain: Annotated[
        HostName | None,
        Setting("Turns the container registry on, under this name.", _NEW_NAME, boot_data=True),
    ] = None
    front_end: Annotated[
        FrontEndSettings | None,
        Setting(
            "Leaves load balancers, the certificate and DNS [to you](#a-front-end-of-your-own).",
            OTHER_FRONT_END,
            default="Moorings makes them",
            boot_data=True,
        ),
    ] = None
    attach_to: Annotated[
        AttachToSettings,
        Setting(
            "Load balancers and addresses [of your own](#a-front-end-of-your-own) that follow "
            "the host.",
            ATTACHES,
            default="none",
        ),
    ] = field(default_factory=AttachToSettings)
    hosted_zone_id: Annotated[
        Input[str] | None,
        Setting(
            "The Route 53 zone for GitLab's names, public or private.",
            Effect(
                "Moves the DNS records",
                swaps=["Record", "CertificateValidation"],
                updates=["Listener https"],
            ),
            removed=refused("the load balancers would have no name", "set frontEnd"),
            default="required, except with `frontEnd`",
            refused_as="missing-setting",
        ),
    ] = None
    validation_zone_id: Annotated[
        Input[str] | None,
        Setting(
            "The public zone that proves the names to ACM.",
            Effect(
                "Moves the validation records", swaps=_CERTIFICATE[1:], updates=["Listener https"]
            ),
            default="the hosted zone",
        ),
    ] = None
    certificate_arn: Annotated[
        Input[str] | None,
        Setting(
            "A certificate of your own.",
            Effect("Updates the listener", updates=["Listener https"], swaps=_CERTIFICATE),
            default="one from ACM",
            instead_of=CERTIFICATE,
        ),
    ] = None
    internal: Annotated[
        bool,
        Setting(
            "Keeps the load balancers off the internet.",
            Effect(
                "Replaces the load balancers",
                updates=["Record", "MetricAlarm unhealthy"],
                swaps=["LoadBalancer", "Listener"],
            ),
            drives=[Drives(SSH_BALANCER, "internal")],
        ),
    ] = True
    allowed_cidrs: Annotated[
        Sequence[Input[Cidr]],
        Setting(
            "Who may connect, besides members of the client security group.",
            Effect("Adds or removes those rules", swaps=["SecurityGroupIngressRule"]),
        ),
    ] = ()
    host_security_group_ids: Annotated[
        Sequence[Input[str]],
        Setting(
            "More security groups for the host.",
            Effect("Attaches or detaches them", updates=["Instance"]),
            unguarded=True,
        ),
    ] = ()
    load_balancer_security_group_ids: Annotated[
        Sequence[Input[str]],
        Setting(
            "More security groups for the load balancers.",
            Effect("Attaches or detaches them", updates=["LoadBalancer"]),
            unguarded=True,
        ),
    ] = ()
    trusted_proxies: Annotated[
        Sequence[Annotated[str, Form("an address range, such as 10.0.0.0/24", _is_range)]],
        Setting(
            "Ranges that hold the load balancer, which is trusted to report a client's address.",
            NEW_HOST,
            default="the VPC's range; in Python, the private ranges",
            boot_data=True,
        ),
    ] = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
    admin_ssh_port: Annotated[
        int | None,
        Interval(ge=1024, le=65535),
        Setting(
            "A port of `sshDomain` that leads to the host's own sshd, from `allowedCidrs`.",
            Effect(
                "Opens, moves or closes that port",
                updates=["Listener admin", "SecurityGroup*Rule *admin*"],
                swaps=["Listener admin", "TargetGroup* admin", "SecurityGroup*Rule *admin*"],
            ),
        ),
    ] = None
    admin_ssh_keys: Annotated[
        Sequence[PublicKey],
        Setting("The keys that may log in as `ec2-user`.", NEW_HOST, boot_data=True),
    ] = ()

    gitlab_rb: Annotated[
        Mapping[str, Input[Any]],
        Setting(
            "More of `gitlab.rb`, such as `gitlab_rails.time_zone: UTC`.", NEW_HOST, boot_data=True
        ),
    ] = field(default_factory=dict)
    gitlab_rb_secrets: Annotated[
        Mapping[str, Input[Any]],
        Setting(
            "Secret settings of `gitlab.rb`. Each names an SSM parameter that the host reads.",
            NEW_HOST_AND_POLICY,
            boot_data=True,
        ),
    ] = field(default_factory=dict)

    volume_size: Annotated[
        int | None,
        Interval(ge=10, le=65536),
        Setting(
            "The size of the data volume, in GiB.",
            Effect("Grows the volume and its filesystem", updates=["Volume"]),
            lowered=VOLUME_CANNOT_SHRINK,
            removed=Effect("Keeps the size that it has"),
            default=f"{DEFAULT_VOLUME_SIZE}, or a restored snapshot's size",
            refused_as="volume-shrinks",
        ),
    ] = None
    volume_iops: Annotated[
        int | None,
        Interval(ge=3000, le=80000),
        Setting(
            "The data volume's IOPS. Above 3000, at most 500 for each GiB.",
            _TUNES,
            removed=_KEEPS_ITS_OWN,
            default="3000",
        ),
    ] = None
    volume_throughput: Annotated[
        int | None,
        Interval(ge=125, le=2000),
        Setting(
            "The data volume's throughput, in MiB/s. At most a quarter of its IOPS.",
            _TUNES,
            removed=_KEEPS_ITS_OWN,
            default="125",
        ),
    ] = None
    volume_id: Annotated[
        Input[str] | None,
        Setting(
            "Runs GitLab on this volume, which is never formatted.",
            _OTHER_DATA,
            removed=refused("GitLab would start on other data"),
            default="the server's own",
            boot_data=True,
            refused_as="stale-data",
        ),
    ] = None
    snapshot_id: Annotated[
        Input[str] | None,
        Setting(
            "Restores this snapshot to a new volume, and runs GitLab on that.",
            _OTHER_DATA,
            removed=refused("GitLab would start on older data"),
            boot_data=True,
            refused_as="stale-data",
        ),
    ] = None
    restore_number: Annotated[
        int,
        Ge(1),
        Setting(
            "Increase it to restore the same snapshot again.",
            _OTHER_DATA,
            lowered=refused("GitLab would start on older data"),
            boot_data=True,
            refused_as="older-restore",
        ),
    ] = 1
    promote: Annotated[
        SnapshotId | None,
        Setting(
            "Ends the [isolation](recovery.md) of a server that was restored from another "
            "server's snapshot. Name that snapshot, after the server's first update.",
            _OTHER_ISOLATION,
            removed=Effect("Changes nothing: the server stays promoted"),
            needs_cutover=False,
            boot_data=False,
        ),
    ] = None
    kms_key_arn: Annotated[
        Input[str] | None,
        Setting(
            "The KMS key that encrypts the disks.",
            KEY_IS_FIXED,
            default="the account's key for EBS, or one that Moorings makes for a "
            "[drill](recovery.md) or [another account](backups.md#copying-to-another-account)",
            drives=[Drives(HOST, "rootBlockDevice.kmsKeyId")],
        ),
    ] = None
    daily_snapshots: Annotated[
        int,
        Interval(ge=1, le=1000),
        Setting(
            "How many daily snapshots to keep.",
            Effect("Updates the snapshot policy", updates=["LifecyclePolicy"]),
        ),
    ] = 14
    backups: Annotated[
        BackupSettings | None,
        Setting("Adds [backups](backups.md) that can be copied off site.", BACKUPS),
    ] = None
    object_storage: Annotated[
        ObjectStorageSettings,
        Setting(
            "Keeps [large files in S3](object-storage.md).",
            OTHER_BUCKETS,
            removed=STRANDS_FILES,
            default="all is on the data volume",
            boot_data=True,
            refused_as="object-storage-needed",
        ),
    ] = field(default_factory=ObjectStorageSettings)

    cloudwatch_logs: Annotated[
        bool,
        Setting(
            "Sends [GitLab's main logs](gitlab-host.md#logs) to CloudWatch.",
            NEW_HOST_AND_POLICY.plus(", and makes or deletes the log group", swaps=["LogGroup"]),
            boot_data=True,
        ),
    ] = False
    log_retention_days: Annotated[
        Retention,
        Setting(
            "How many days CloudWatch keeps those logs. 0 is for ever.",
            Effect("Updates the log group", updates=["LogGroup"]),
        ),
    ] = 30

    policy_arns: Annotated[
        Sequence[Input[str]],
        Setting(
            "More policies for the host's role.",
            Effect("Attaches or detaches them", swaps=["RolePolicyAttachment"]),
        ),
    ] = ()
    permissions_boundary: Annotated[
        Input[str] | None,
        Setting(
            "The ARN of the IAM roles' permissions boundary.",
            Effect("Updates the roles", updates=["Role"]),
            unguarded=True,
        ),
    ] = None
    alarm_actions: Annotated[
        Sequence[Input[str]],
        Setting(
            "ARNs to notify, such as SNS topics.",
            Effect("Updates the alarms", updates=["MetricAlarm"]),
            unguarded=True,
        ),
    ] = ()

    @property
    def release(self) -> Release:
        return Release(Version.parse(self.version), self.edition)

    @property
    def web_domains(self) -> dict[str, str]:
        domains = {"web": self.domain, "registry": self.registry_domain}
        return {purpose: domain.lower() for purpose, domain in domains.items() if domain}

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.domain.lower()}"

    @property
    def scheme(self) -> str:
        return "http" if self.front_end and self.front_end.tls == "none" else "https"

    @property
    def git_domain(self) -> str:
        return (
            self.ssh_domain or (self.domain if self.front_end else f"ssh.{self.domain}")
        ).lower()

    @property
    def domains(self) -> dict[str, str]:
        """Every host name, by purpose: web, registry or ssh."""
        return {**self.web_domains, "ssh": self.git_domain}

    @property
    def image(self) -> str:
        return "/".join(filter(None, [self.image_registry, self.release.image]))

    def problems(self) -> Iterator[Problem]:
        if self.volume_id is not None and self.snapshot_id is not None:
            yield Problem(
                "conflicting-settings",
                "a volume id and a snapshot id both say where the data is. Keep one.",
            )
        if self.restore_number > 1 and self.snapshot_id is None:
            yield Problem(
                "setting-has-no-effect",
                "restoreNumber does nothing without a snapshot id. Set that, or remove it.",
            )
        if self.object_storage.buckets and not self.object_storage.enabled:
            yield Problem(
                "setting-has-no-effect",
                "objectStorage.buckets does nothing until objectStorage.enabled is true.",
            )
        if len({*self.object_storage.buckets.values()}) < len(self.object_storage.buckets):
            yield Problem(
                "conflicting-settings",
                "GitLab cannot keep two kinds of file in one bucket. Give each its own.",
            )
        if (
            self.log_retention_days != GitLabSettings.log_retention_days
            and not self.cloudwatch_logs
        ):
            yield Problem(
                "setting-has-no-effect",
                "logRetentionDays does nothing until cloudwatchLogs is true.",
            )
        yield from self._front_end_problems()
        if self.web_domains.get("registry") == self.web_domains["web"]:
            yield Problem(
                "conflicting-settings",
                "the registry shares GitLab's port, so give it a host name of its own.",
            )

    def _front_end_problems(self) -> Iterator[Problem]:
        if self.front_end:
            yield from self.front_end.problems()
            for declared in declarations(GitLabSettings):
                value = getattr(self, declared.name)
                if declared.key in _FOR_OUR_BALANCERS and not declared.is_unset(value):
                    yield Problem(
                        "setting-has-no-effect",
                        f"{declared.key} does nothing with frontEnd, since Moorings then makes no "
                        "load balancer. Remove one of the two.",
                    )
            return
        if self.hosted_zone_id is None:
            yield Problem(
                "missing-setting", "hostedZoneId is required, unless frontEnd is set. Add it."
            )
        if self.git_domain in self.web_domains.values():
            yield Problem(
                "conflicting-settings",
                "SSH has a load balancer of its own, so give it a host name of its own.",
            )


@dataclass(frozen=True, kw_only=True)
class GitLabServerArgs(GitLabSettings):
    vpc_id: Annotated[
        Input[str], Setting("The VPC of the subnets.", _MOVES, refused_as="host-changes-subnet")
    ]
    subnet_id: Annotated[
        Input[str],
        Setting(
            "A private subnet in the availability zone, for the host.",
            _MOVES,
            refused_as="host-changes-subnet",
        ),
    ]
    load_balancer_subnet_ids: Annotated[
        Sequence[Input[str]],
        Setting(
            "One in each of two or more zones, the host's among them. Public ones unless "
            "`internal`. With `frontEnd` they are not used.",
            Effect(
                "Moves the load balancers. Taking a subnet away replaces the one for SSH",
                updates=["LoadBalancer", "Record ssh"],
                swaps=["LoadBalancer ssh", "Listener"],
            ),
            drives=[
                Drives(child, "subnets", view=sorted) for child in (WEB_BALANCER, SSH_BALANCER)
            ],
        ),
    ]
