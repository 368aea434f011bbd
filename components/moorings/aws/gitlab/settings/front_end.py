"""Settings for a GitLab that clients reach through load balancers or addresses of the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from moorings.arguments.base import Arguments
from moorings.arguments.forms import matching
from moorings.arguments.setting import Effect, Setting
from moorings.aws.gitlab.children import HTTP_PORT, HTTPS_PORT, MOVED_SSHD_PORT, SSH_PORT
from moorings.aws.gitlab.settings.effects import NEW_HOST
from moorings.problems import Problem

Port = Annotated[int, Interval(ge=1, le=65535)]


@dataclass(frozen=True, kw_only=True)
class FrontEndSettings(Arguments):
    tls: Annotated[
        Literal["front", "host", "none"],
        Setting(
            "Where TLS ends. With `host`, GitLab uses the certificate or the Let's Encrypt "
            "settings in the volume's `config/`. With `none`, its URL is `http://`.",
            NEW_HOST,
            boot_data=True,
        ),
    ] = "front"
    web_port: Annotated[
        Port | None,
        Setting(
            "The host's port for GitLab's web server.",
            NEW_HOST,
            default="80, or 443 if TLS ends on the host",
            boot_data=True,
        ),
    ] = None
    ssh_port: Annotated[
        Port,
        Setting(
            "The host's port for git over SSH. If it is 22, the host's own sshd moves to 2222.",
            NEW_HOST,
            boot_data=True,
        ),
    ] = SSH_PORT
    clone_ssh_port: Annotated[
        Port | None,
        Setting("The SSH port in clone URLs.", NEW_HOST, default="`sshPort`", boot_data=True),
    ] = None
    other_ports: Annotated[
        Sequence[Port],
        Setting(
            "More ports on which the host passes connections to GitLab, such as a registry's.",
            NEW_HOST,
            boot_data=True,
        ),
    ] = ()
    public_address: Annotated[
        bool,
        Setting(
            "Launches each host with a public address. In a subnet with no NAT gateway, it needs "
            "one to pull GitLab's image.",
            NEW_HOST,
            boot_data=True,
        ),
    ] = False

    @property
    def http_port(self) -> int:
        """If TLS ends on the host, this serves redirects and Let's Encrypt's challenge."""
        return HTTP_PORT if self.tls == "host" else self.web_port or HTTP_PORT

    @property
    def more_ports(self) -> list[tuple[int, int]]:
        """The host's and the container's port, for all but HTTP and SSH."""
        https = [(self.web_port or HTTPS_PORT, HTTPS_PORT)] if self.tls == "host" else []
        return [*https, *((port, port) for port in sorted(self.other_ports))]

    def problems(self) -> Iterator[Problem]:
        sshd = MOVED_SSHD_PORT if self.ssh_port == SSH_PORT else SSH_PORT
        ports = [sshd, self.ssh_port, self.http_port, *(port for port, _ in self.more_ports)]
        for port in sorted({port for port in ports if ports.count(port) > 1}):
            yield Problem(
                "conflicting-settings",
                f"frontEnd gives the host's port {port} two uses. HTTP has {self.http_port}, git "
                f"has {self.ssh_port} and the host's own sshd has {sshd}. Choose another port.",
            )


@dataclass(frozen=True, kw_only=True)
class TargetGroup(Arguments):
    arn: Annotated[str, Setting("The target group's ARN.")]
    port: Annotated[Port | None, Setting("The host's port.", default="the group's")] = None
    by_address: Annotated[
        bool, Setting("Registers the host's private address, for a group of the type `ip`.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class HostRecord(Arguments):
    zone_id: Annotated[str, Setting("The Route 53 zone.")]
    name: Annotated[
        str,
        matching("a host name, which may start with *.", r"(\*\.)?[\w-]+(\.[\w-]+)+"),
        Setting("The record's name."),
    ]
    to: Annotated[
        Literal["privateIp", "publicIp", "privateDns", "publicDns"],
        Setting("The host's address, for an A record, or its EC2 name, for a CNAME."),
    ] = "privateIp"
    ttl: Annotated[
        int,
        Interval(ge=0, le=2**31 - 1),
        Setting("For how many seconds clients may keep an old host's address."),
    ] = 60

    @property
    def type(self) -> str:
        return "A" if self.to.endswith("Ip") else "CNAME"


@dataclass(frozen=True, kw_only=True)
class AttachToSettings(Arguments):
    target_groups: Annotated[
        Sequence[TargetGroup],
        Setting(
            "Target groups in which the host is registered. `moorings status` asks the first.",
            Effect("Registers or deregisters the host", swaps=["TargetGroupAttachment"]),
        ),
    ] = ()
    classic_load_balancers: Annotated[
        Sequence[str],
        Setting(
            "The names of classic load balancers with which it is registered.",
            Effect("Registers or deregisters the host", swaps=["Attachment"]),
        ),
    ] = ()
    elastic_ip: Annotated[
        Annotated[str, matching("an allocation id", r"eipalloc-\w+")] | None,
        Setting(
            "An Elastic IP that it takes.",
            Effect("Associates or disassociates the address", swaps=["EipAssociation"]),
        ),
    ] = None
    records: Annotated[
        Sequence[HostRecord],
        Setting(
            "DNS records that Moorings keeps pointed straight at it.",
            Effect("Changes those records", updates=["Record name-*"], swaps=["Record name-*"]),
        ),
    ] = ()

    @property
    def is_empty(self) -> bool:
        return not any(vars(self).values())


OTHER_FRONT_END = NEW_HOST.plus(
    ", and deletes or makes Moorings' load balancers, certificate and DNS records",
    swaps=[
        *("LoadBalancer", "Listener", "TargetGroup", "Record", "Certificate*"),
        *("SecurityGroup edge", "SecurityGroup*Rule", "MetricAlarm unhealthy"),
    ],
)
