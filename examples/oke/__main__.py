"""An OKE cluster with its operator host. The ids are the sandbox's."""

import pulumi

from moorings import oci

place = {
    "tenancy_id": "ocid1.tenancy.oc1..sandbox",
    "compartment_id": "ocid1.compartment.oc1..sandbox",
}
network = oci.OkeNetwork("network", oci.OkeNetworkArgs(**place))
pool = oci.NodePool(version="v1.34.2", image_id="ocid1.image.oc1.phx.oke-1-34-2", size=3)
cluster = oci.OkeCluster(
    "apps",
    oci.OkeClusterArgs(
        **place,
        version="v1.34.2",
        pools={"general": pool},
        vcn_id=network.vcn_id,
        subnet_ids=network.subnet_ids,
        nsg_ids=network.nsg_ids,
    ),
    # Nodes that start before the rules exist cannot register.
    pulumi.ResourceOptions(depends_on=list(network.rules.values())),
)
operator = oci.OkeOperator(
    "operator",
    oci.OkeOperatorArgs(
        **place,
        image_id="ocid1.image.oc1.phx.linux-8",
        ssh_keys=["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"],
        subnet_id=network.subnet_ids["operator"],
        nsg_id=network.nsg_ids["operator"],
        cluster_id=cluster.cluster_id,
    ),
)
pulumi.export("operatorIp", operator.host.private_ip)
