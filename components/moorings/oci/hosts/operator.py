"""The private host from which people run kubectl and helm."""

from typing import Any

import pulumi
import pulumi_oci as oci

from moorings.component import Scope
from moorings.lookups import look_up
from moorings.oci.hosts.args import OkeOperatorArgs, OperatorSettings
from moorings.oci.hosts.instance import checked_domain, declare_instance
from moorings.oci.tenancy import tagged
from moorings.properties import camel_case

_PROVIDER_SETTINGS = (
    *("auth", "config_file_profile", "fingerprint", "private_key_path", "tenancy_ocid"),
    *("user_ocid", "workload_identity_token_path"),
)


class OkeOperator(pulumi.ComponentResource):
    """`moorings:oci:OkeOperator`: a host that may manage one cluster, and nothing else."""

    def __init__(
        self, name: str, args: OkeOperatorArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("moorings:oci:OkeOperator", name, None, opts)
        scope = Scope(self, name, args.tags, args.pins)
        domain = checked_domain(name, args, scope.lookup)
        self.host = declare_instance(scope, args, domain, {"cluster_id": args.cluster_id})

        home = args.home_provider or _home_provider(scope, args.tenancy_id)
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


def _home_provider(scope: Scope, tenancy_id: str) -> oci.Provider:
    """OCI writes identity only in the home region, and a new provider inherits no settings."""
    regions = look_up(
        oci.identity.get_region_subscriptions, tenancy_id=tenancy_id, opts=scope.lookup
    )
    config = pulumi.Config("oci")
    settings: dict[str, Any] = {key: config.get(camel_case(key)) for key in _PROVIDER_SETTINGS}
    return oci.Provider(
        scope.name("home"),
        region=next(
            each.region_name for each in regions.region_subscriptions if each.is_home_region
        ),
        private_key=config.get_secret("privateKey"),
        private_key_password=config.get_secret("privateKeyPassword"),
        ignore_defined_tags=config.get_object("ignoreDefinedTags"),
        **settings,
        opts=scope.options(),
    )
