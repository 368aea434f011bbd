"""What a GitLab server can be told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from moorings.adoption import Adoptable
from moorings.arguments import Input, cidr_problems
from moorings.aws.gitlab.versions import OLDEST_SUPPORTED, Edition, Release, Version

DEFAULT_VOLUME_SIZE = 100
NEED_A_NEW_HOST = (
    *("version", "edition", "ami", "domain", "ssh_domain", "registry_domain", "trusted_proxies"),
    *("admin_ssh_keys", "gitlab_rb", "gitlab_rb_secrets", "volume_id", "snapshot_id"),
    *("root_volume_size", "boot_revision"),
)
"""The settings that an adopted host cannot follow."""


@dataclass(frozen=True, kw_only=True)
class GitLabSettings(Adoptable):
    """Everything but the server's place in a network, so it can be checked before one exists."""

    version: str
    """Exact, such as 18.11.11. A change replaces the host."""
    edition: Edition = "ce"
    """Default: ce. A change to ee replaces the host; the way back is refused."""
    ami: Input[str]
    """The id of an Amazon Linux 2023 image. A change replaces the host."""
    availability_zone: str
    """The zone of host and data. A change is refused, unless it comes with a restore."""
    instance_type: str = "m6i.xlarge"
    """Default: m6i.xlarge. A change stops and starts the host, and replaces nothing."""
    root_volume_size: int = 50
    """In GiB. Default: 50. Growing it replaces nothing."""
    boot_revision: int = 1
    """Of Moorings' scripts: raise it to take a fix. Default: 1. A change replaces the host."""

    domain: str
    """The host name in GitLab's URL. A change replaces the host."""
    ssh_domain: str | None = None
    """The host name for git over SSH. Default: ssh.DOMAIN. A change replaces the host."""
    registry_domain: str | None = None
    """Turns the container registry on. Default: off. A change replaces the host."""
    hosted_zone_id: Input[str]
    """The Route 53 zone for those names, public or private. A change replaces only records."""
    validation_zone_id: Input[str] | None = None
    """The public zone that proves the names to ACM. Default: the hosted zone. A change replaces
    only records."""
    certificate_arn: Input[str] | None = None
    """A certificate of your own. Default: one from ACM. A change replaces nothing."""
    internal: bool = True
    """Default: true. A change replaces the load balancers, and not the host."""
    allowed_cidrs: Sequence[Input[str]] = ()
    """Who may connect. Default: only members of the client security group. A change replaces
    nothing."""
    host_security_group_ids: Sequence[Input[str]] = ()
    """More groups for the host. Default: none. A change replaces nothing."""
    load_balancer_security_group_ids: Sequence[Input[str]] = ()
    """More groups for the load balancers. Default: none. A change replaces nothing."""
    trusted_proxies: Sequence[str] = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
    """Ranges that hold the load balancer, whose word on a client's address is believed. Default:
    the private ranges. A change replaces the host."""
    admin_ssh_port: int | None = None
    """A port of the SSH name that leads to the host's own sshd. Default: none. A change replaces
    nothing."""
    admin_ssh_keys: Sequence[str] = ()
    """Public keys for ec2-user. Default: none. A change replaces the host."""

    gitlab_rb: Mapping[str, Any] = field(default_factory=dict)
    """More settings, such as {"gitlab_rails.time_zone": "UTC"}. Values may be Outputs, but not
    secrets. Default: none. A change replaces the host."""
    gitlab_rb_secrets: Mapping[str, Any] = field(default_factory=dict)
    """Settings that the host reads from the named SSM parameters at each start. Default: none.
    A change of name replaces the host."""

    volume_size: int | None = None
    """In GiB. Default: 100, or a restored snapshot's size. Growing it replaces nothing; shrinking
    it is refused."""
    volume_id: Input[str] | None = None
    """Run on this volume, which is never formatted. Default: the server's own. A change replaces
    the host, and keeps the former volume."""
    snapshot_id: Input[str] | None = None
    """Run on a new volume made from this snapshot. Default: none. A change replaces the host, and
    keeps the former volume."""
    kms_key_arn: Input[str] | None = None
    """Encrypts the disks. Default: the account's key for EBS. A change is refused, unless it comes
    with a restore."""
    daily_snapshots: int = 14
    """How many to keep. Default: 14. A change replaces nothing."""

    policy_arns: Sequence[Input[str]] = ()
    """More policies for the host's role. Default: none. A change replaces nothing."""
    permissions_boundary: Input[str] | None = None
    """For the roles. Default: none. A change replaces nothing."""
    alarm_actions: Sequence[Input[str]] = ()
    """ARNs to notify, such as SNS topics. Default: none. A change replaces nothing."""

    @property
    def release(self) -> Release:
        return Release(Version.parse(self.version), self.edition)

    @property
    def web_domains(self) -> dict[str, str]:
        domains = {"web": self.domain, "registry": self.registry_domain}
        return {purpose: domain.lower() for purpose, domain in domains.items() if domain}

    @property
    def url(self) -> str:
        return f"https://{self.domain.lower()}"

    @property
    def git_domain(self) -> str:
        return (self.ssh_domain or f"ssh.{self.domain}").lower()

    def problems(self) -> Iterator[str]:
        if self.edition not in ("ce", "ee"):
            yield "the edition must be ce or ee."
        if self.release.version < OLDEST_SUPPORTED:
            yield f"GitLab {self.version} is too old. The oldest supported is {OLDEST_SUPPORTED}."
        if self.volume_id is not None and self.snapshot_id is not None:
            yield "a volume id and a snapshot id both say where the data is. Keep one."
        if self.git_domain in self.web_domains.values():
            yield "SSH has a load balancer of its own, so give it a host name of its own."
        if self.admin_ssh_port is not None and self.admin_ssh_port not in range(1024, 65536):
            yield "the admin SSH port must be from 1024 to 65535. Port 22 is for git."
        if self.daily_snapshots not in range(1, 1001):
            yield "the number of daily snapshots must be from 1 to 1000."
        if self.volume_size is not None and self.volume_size not in range(10, 65537):
            yield "the volume size must be from 10 to 65536 GiB."
        yield from cidr_problems(self.allowed_cidrs)


@dataclass(frozen=True, kw_only=True)
class GitLabServerArgs(GitLabSettings):
    vpc_id: Input[str]
    """A change is refused, unless it comes with a restore."""
    subnet_id: Input[str]
    """A private subnet in the availability zone. A change is refused, unless it comes with a
    restore."""
    load_balancer_subnet_ids: Sequence[Input[str]]
    """Two or more, one in the host's zone; public ones unless internal. A change leaves the host
    alone."""
