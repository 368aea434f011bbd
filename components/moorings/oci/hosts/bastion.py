"""The one host with a public address."""

import pulumi

from moorings.oci.hosts import children
from moorings.oci.hosts.args import OkeBastionArgs
from moorings.oci.hosts.instance import OkeHost
from moorings.oci.network.args import NsgRule
from moorings.oci.network.security_group import declare_rule


class OkeBastion(OkeHost):
    """`moorings:oci:OkeBastion`: a jump host that admits SSH from listed CIDRs only."""

    TYPE = children.BASTION

    def __init__(
        self, name: str, args: OkeBastionArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, args, opts)
        self.rules = [
            declare_rule(
                self._scope, NsgRule(**children.SSH_RULE, peer=cidr), {"bastion": args.nsg_id}
            )
            for cidr in dict.fromkeys(args.allowed_cidrs)
        ]
        self.outputs = {"bastionId": self.host.id, "bastionIp": self.host.public_ip}
        self.register_outputs(self.outputs | self._own_outputs)
