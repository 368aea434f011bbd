"""One of each component, for tests that run under mocks."""

from moorings import aws, oci
from support.samples import SSH_KEY

ZONES = ["us-east-1a", "us-east-1b"]


def declare():
    network = aws.Network("network", aws.NetworkArgs(zones=ZONES))
    vpc = {"vpc_id": network.vpc_id, "ami": "ami-1"}
    gitlab = aws.GitLabServerArgs(
        **vpc,
        version="18.11.7",
        availability_zone=ZONES[0],
        domain="gitlab.example.com",
        registry_domain="registry.example.com",
        hosted_zone_id="Z1",
        allowed_cidrs=["10.0.0.0/8"],
        subnet_id=network.private_subnet_ids[0],
        load_balancer_subnet_ids=network.private_subnet_ids,
    )
    server = aws.GitLabServer("gitlab", gitlab)
    runners = aws.RunnerFleetArgs(
        **vpc,
        version="18.11.2",
        gitlab_url=server.url,
        token="glrt-0123456789abcdefghij",
        subnet_ids=network.private_subnet_ids,
    )
    aws.RunnerFleet("runners", runners)

    place = {"tenancy_id": "tenancy", "compartment_id": "compartment"}
    vcn = oci.OkeNetwork("oke-network", oci.OkeNetworkArgs(**place))
    pools = {"general": oci.NodePool(version="v1.34.2", image_id="image", autoscaled=True)}
    cluster = oci.OkeCluster(
        "oke",
        oci.OkeClusterArgs(
            **place,
            version="v1.34.2",
            pools=pools,
            vcn_id=vcn.vcn_id,
            subnet_ids=vcn.subnet_ids,
            nsg_ids=vcn.nsg_ids,
        ),
    )

    def host(role):
        return place | {
            "image_id": "image",
            "ssh_keys": [SSH_KEY],
            "subnet_id": vcn.subnet_ids[role],
            "nsg_id": vcn.nsg_ids[role],
        }

    oci.OkeBastion(
        "oke-bastion", oci.OkeBastionArgs(**host("bastion"), allowed_cidrs=["192.0.2.0/24"])
    )
    oci.OkeOperator(
        "oke-operator", oci.OkeOperatorArgs(**host("operator"), cluster_id=cluster.cluster_id)
    )
