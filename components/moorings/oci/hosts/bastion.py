"""The one host with a public address."""

import pulumi

from moorings.arguments import cidr_problems
from moorings.component import Scope
from moorings.errors import refuse_any
from moorings.oci.hosts.args import BastionSettings, OkeBastionArgs
from moorings.oci.hosts.instance import checked_domain, declare_instance
from moorings.oci.network.rules import NsgRule
from moorings.oci.network.security_group import declare_rule


class OkeBastion(pulumi.ComponentResource):
    """`moorings:oci:OkeBastion`: a jump host that admits SSH from listed CIDRs only."""

    def __init__(
        self, name: str, args: OkeBastionArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("moorings:oci:OkeBastion", name, None, opts)
        scope = Scope(self, name, args.tags, args.pins)
        refuse_any(name, cidr_problems(args.allowed_cidrs))
        self.host = declare_instance(scope, args, checked_domain(name, args, scope.lookup))
        self.rules = [
            declare_rule(
                scope,
                NsgRule(role="bastion", direction="ingress", peer=cidr, ports="22"),
                {"bastion": args.nsg_id},
            )
            for cidr in dict.fromkeys(args.allowed_cidrs)
        ]
        self.outputs = {"bastionId": self.host.id, "bastionIp": self.host.public_ip}
        self.register_outputs({**self.outputs, "bootUnverified": args.old_host is not None})

    @staticmethod
    def preflight(
        name: str, settings: BastionSettings, opts: pulumi.InvokeOptions | None = None
    ) -> None:
        """Raise what the constructor would refuse, and register nothing."""
        refuse_any(name, cidr_problems(settings.allowed_cidrs))
        checked_domain(name, settings, opts)
