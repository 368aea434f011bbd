"""A new VCN: its gateways, routes, subnets, and the lists that the cloud controller edits."""

from typing import Any

import pulumi
import pulumi_oci as oci

from moorings import lifecycle
from moorings.component import Scope
from moorings.oci.network.args import OkeNetworkArgs
from moorings.oci.network.rules import ANYWHERE, Role
from moorings.oci.tenancy import placed

# The control plane's is here so that its endpoint can turn public: the flag replaces a subnet.
_MAY_HAVE_PUBLIC_ADDRESSES = ("bastion", "pub_lb", "cp")


class Vcn:
    def __init__(
        self,
        scope: Scope,
        args: OkeNetworkArgs,
        services: oci.core.outputs.GetServicesServiceResult,
    ) -> None:
        self._scope = scope
        self._args = args
        self.vcn = oci.core.Vcn(
            scope.name("vcn"),
            cidr_blocks=[args.cidr],
            dns_label="oke",
            **placed(scope, args, "vcn"),
            opts=scope.options(),
        )
        # Creating this empties the list. Deleting it would do so again, so it is retained.
        self.default_security_list = oci.core.DefaultSecurityList(
            scope.name("default"),
            manage_default_resource_id=self.vcn.default_security_list_id,
            opts=self._frozen(retain_on_delete=True),
        )
        self.security_lists = {
            role: oci.core.SecurityList(
                scope.name(role),
                vcn_id=self.vcn.id,
                **placed(scope, args, role),
                opts=self._frozen(),
            )
            for role in args.controller_lists
        }
        public, private = self._route_tables(services)
        routed_publicly = ("bastion", "pub_lb", *(["cp"] if args.public_endpoint else []))
        self.subnets = {
            role: self._subnet(role, cidr, public if role in routed_publicly else private)
            for role, cidr in args.subnet_cidrs().items()
        }

    def _frozen(self, **options: Any) -> pulumi.ResourceOptions:
        """Any update resends both rule sets, stale without a refresh. So none is ever sent."""
        security_list = lifecycle.of(lifecycle.SECURITY_LIST)
        return self._scope.options(
            ignore_changes=[*security_list.foreign, *security_list.rewrite_foreign], **options
        )

    def _route_tables(
        self, services: oci.core.outputs.GetServicesServiceResult
    ) -> tuple[oci.core.RouteTable, oci.core.RouteTable]:
        scope = self._scope

        def common(part: str) -> dict[str, Any]:
            return {
                "vcn_id": self.vcn.id,
                "opts": scope.options(),
                **placed(scope, self._args, part),
            }

        internet = oci.core.InternetGateway(scope.name("internet"), **common("internet"))
        nat = oci.core.NatGateway(scope.name("nat"), **common("nat"))
        oracle = oci.core.ServiceGateway(
            scope.name("services"), services=[{"service_id": services.id}], **common("services")
        )
        public = oci.core.RouteTable(
            scope.name("public"),
            route_rules=[{"destination": ANYWHERE, "network_entity_id": internet.id}],
            **common("public"),
        )
        private = oci.core.RouteTable(
            scope.name("private"),
            route_rules=[
                {"destination": ANYWHERE, "network_entity_id": nat.id},
                {
                    "destination": services.cidr_block,
                    "destination_type": "SERVICE_CIDR_BLOCK",
                    "network_entity_id": oracle.id,
                },
            ],
            **common("private"),
        )
        return public, private

    def _subnet(self, role: Role, cidr: str, routes: oci.core.RouteTable) -> oci.core.Subnet:
        # One list each: of several, the controller would edit the oldest.
        security_list = self.security_lists.get(role, self.default_security_list)
        return oci.core.Subnet(
            self._scope.name(role),
            vcn_id=self.vcn.id,
            cidr_block=cidr,
            dns_label=role.replace("_", ""),
            prohibit_public_ip_on_vnic=role not in _MAY_HAVE_PUBLIC_ADDRESSES,
            route_table_id=routes.id,
            security_list_ids=[security_list.id],
            **placed(self._scope, self._args, role),
            opts=self._scope.options(),
        )
