"""The cluster and its node pools."""

from collections.abc import Sequence

import pulumi
import pulumi_oci as oci

from moorings import lifecycle
from moorings.adoption import what_stops_running
from moorings.component import Scope
from moorings.errors import refuse_any
from moorings.oci.cluster import guards
from moorings.oci.cluster.args import NodePool, OkeClusterArgs, OkeClusterSettings
from moorings.oci.cluster.boot import node_metadata
from moorings.oci.tenancy import availability_domains, tagged
from moorings.ownership import Owner, former_names

_TYPE = "moorings:oci:OkeCluster"
_POOL_LABEL = "moorings/pool"


class OkeCluster(pulumi.ComponentResource):
    """`moorings:oci:OkeCluster`: a protected OKE cluster, whose pools cycle their nodes."""

    def __init__(
        self, name: str, args: OkeClusterArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(_TYPE, name, None, opts)
        self._scope = scope = Scope(self, name, args.tags, args.pins)
        self._args = args
        missing = [role for role in args.roles if role not in args.subnet_ids]
        refuse_any(name, (f"there is no subnet for the role {role}. Give one." for role in missing))
        running = guards.check(Owner(_TYPE, name, former_names(opts)), args, scope.lookup)

        self.cluster = oci.containerengine.Cluster(
            scope.name("cluster"),
            name=name,
            compartment_id=args.compartment_id,
            vcn_id=args.vcn_id,
            kubernetes_version=args.version,
            type="ENHANCED_CLUSTER" if args.enhanced else "BASIC_CLUSTER",
            kms_key_id=args.kms_key_id,
            cluster_pod_network_options=[{"cni_type": args.cni_type}],
            endpoint_config={
                "subnet_id": args.subnet_ids["cp"],
                "nsg_ids": [args.nsg_ids["cp"]],
                "is_public_ip_enabled": args.public_endpoint,
            },
            options={
                "service_lb_subnet_ids": [args.subnet_ids[args.load_balancer_role]],
                "kubernetes_network_config": {
                    "pods_cidr": args.pods_cidr if args.cni == "flannel" else None,
                    "services_cidr": args.services_cidr,
                },
            },
            **tagged(scope, args),
            opts=scope.options(protect=True),
        )
        self.pools = {key: self._pool(key, pool, running) for key, pool in args.pools.items()}
        for key, pool in args.pools.items():
            if key in running.pools and not self._cycles(pool):
                self._warn_of_old_nodes(key, running.node_changes(key, pool))

        for key in running.pools.keys() & args.pools.keys() if args.cutover else ():
            if "cloud-init" in running.node_changes(key, args.pools[key]):
                old_script = (running.pools[key].node_metadata or {}).get("user_data", "")
                pulumi.log.warn(what_stops_running(old_script), self.pools[key])

        self.cluster_id = self.cluster.id
        self.outputs = {
            "clusterId": self.cluster_id,
            "poolIds": {key: pool.id for key, pool in self.pools.items()},
        }
        self.register_outputs({**self.outputs, "bootUnverified": args.old_host is not None})

    @staticmethod
    def preflight(
        name: str,
        settings: OkeClusterSettings,
        opts: pulumi.InvokeOptions | None = None,
        formerly: Sequence[str] = (),
    ) -> None:
        """Raise what the constructor would refuse, and register nothing.

        Give the names of any aliases as `formerly`.
        """
        owner = Owner(_TYPE, name, formerly)
        if guards.check(owner, settings, opts).cluster is None:
            # `protect` refuses that too, but only once the network has moved.
            guards.refuse_a_move(owner, settings)

    def _cycles(self, pool: NodePool) -> bool:
        return pool.cycle and self._args.enhanced

    def _warn_of_old_nodes(self, key: str, changes: list[str]) -> None:
        if changes:
            why = "cycling is off" if self._args.enhanced else "a basic cluster cannot cycle nodes"
            pulumi.log.warn(
                f"The new {' and '.join(changes)} of the pool {key} will not reach its existing "
                f"nodes, because {why}. Delete them one at a time, to have them replaced.",
                self,
            )

    def _pool(
        self, key: str, pool: NodePool, running: guards.Running
    ) -> oci.containerengine.NodePool:
        scope, args = self._scope, self._args
        is_native = args.cni == "vcn-native"
        domains = availability_domains(args.tenancy_id, pool.availability_domains, scope.lookup)
        # The provider cannot empty a list of labels, so one of ours stands in for none.
        labels = pool.labels or {_POOL_LABEL: key}
        scaled_elsewhere = lifecycle.of(lifecycle.OKE_NODE_POOL).foreign if pool.autoscaled else ()
        return oci.containerengine.NodePool(
            scope.name(f"pool-{key}"),
            name=key,
            cluster_id=self.cluster.id,
            compartment_id=args.compartment_id,
            kubernetes_version=pool.version,
            node_shape=pool.shape,
            node_shape_config={"ocpus": pool.ocpus, "memory_in_gbs": pool.memory_gb},
            # Not `node_image_id`, which would replace the pool.
            node_source_details={
                "source_type": "IMAGE",
                "image_id": pool.image_id,
                "boot_volume_size_in_gbs": str(pool.boot_volume_gb),
            },
            node_metadata=pulumi.Output.secret(running.pools[key].node_metadata or {})
            if running.holds(key)
            else node_metadata(pool),
            ssh_public_key=pool.ssh_key,
            initial_node_labels=[
                {"key": label, "value": labels[label]} for label in sorted(labels)
            ],
            node_config_details={
                "size": pool.size,
                "nsg_ids": [args.nsg_ids["workers"]],
                "placement_configs": [
                    {"availability_domain": each, "subnet_id": args.subnet_ids["workers"]}
                    for each in domains
                ],
                "node_pool_pod_network_option_details": {
                    "cni_type": args.cni_type,
                    "pod_subnet_ids": [args.subnet_ids["pods"]] if is_native else None,
                    "pod_nsg_ids": [args.nsg_ids["pods"]] if is_native else None,
                },
                "freeform_tags": tagged(scope, args)["freeform_tags"],
                "defined_tags": args.defined_tags,
            },
            node_pool_cycling_details={
                "is_node_cycling_enabled": self._cycles(pool),
                "maximum_surge": pool.max_surge,
                "maximum_unavailable": pool.max_unavailable,
            }
            if args.enhanced
            else None,
            node_eviction_node_pool_settings={
                "eviction_grace_duration": _duration(pool.eviction_grace_minutes)
            },
            **tagged(scope, args),
            opts=scope.options(
                ignore_changes=list(scaled_elsewhere),
                # Cycling a large pool takes a grace period for each node.
                custom_timeouts=pulumi.CustomTimeouts(update="12h"),
            ),
        )


def _duration(minutes: int) -> str:
    """As OKE writes it back."""
    return {0: "PT0S", 60: "PT1H"}.get(minutes, f"PT{minutes}M")
