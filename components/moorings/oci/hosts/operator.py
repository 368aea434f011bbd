"""The private host from which people run kubectl and helm."""

import pulumi
import pulumi_oci as oci

from moorings.component import Scope
from moorings.oci.hosts.args import OkeOperatorArgs, OperatorSettings
from moorings.oci.hosts.home_region import home_provider
from moorings.oci.hosts.instance import checked_domain, declare_instance
from moorings.oci.tenancy import tagged


class OkeOperator(pulumi.ComponentResource):
    """`moorings:oci:OkeOperator`: a host that may manage one cluster, and nothing else."""

    def __init__(
        self, name: str, args: OkeOperatorArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("moorings:oci:OkeOperator", name, None, opts)
        scope = Scope(self, name, args.tags, args.pins)
        domain = checked_domain(name, args, scope.lookup)
        self.host = declare_instance(scope, args, domain, {"cluster_id": args.cluster_id})

        home = args.home_provider or home_provider(scope, args.tenancy_id)
        self.dynamic_group = oci.identity.DynamicGroup(
            scope.name("identity"),
            compartment_id=args.tenancy_id,
            description="The operator host of an OKE cluster",
            matching_rule=pulumi.Output.format("instance.id = '{0}'", self.host.id),
            **tagged(scope, args),
            opts=scope.options(provider=home),
        )
        statement = pulumi.Output.format(
            "Allow dynamic-group id {0} to manage clusters in compartment id {1} "
            "where target.cluster.id = '{2}'",
            self.dynamic_group.id,
            args.compartment_id,
            args.cluster_id,
        )
        self.policy = oci.identity.Policy(
            scope.name("identity"),
            compartment_id=args.compartment_id,
            description="Lets an operator host manage its OKE cluster",
            statements=[statement],
            **tagged(scope, args),
            opts=scope.options(provider=home),
        )
        self.outputs = {"operatorId": self.host.id, "operatorIp": self.host.private_ip}
        self.register_outputs({**self.outputs, "bootUnverified": args.old_host is not None})

    @staticmethod
    def preflight(
        name: str, settings: OperatorSettings, opts: pulumi.InvokeOptions | None = None
    ) -> None:
        """Raise what the constructor would refuse, and register nothing."""
        checked_domain(name, settings, opts)
