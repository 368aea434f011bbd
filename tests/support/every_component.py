"""One of each component, with ids that serve under mocks and in the sandbox."""

from moorings import aws, oci
from support.samples import CERTIFICATE, IMAGE, SSH_KEY

ZONES = ["us-east-1a", "us-east-1b"]
PLACE = {
    "tenancy_id": "ocid1.tenancy.oc1..sandbox",
    "compartment_id": "ocid1.compartment.oc1..sandbox",
}
# Every setting that adds to boot data.
OPTIONAL = {
    "gitlab": {
        "edition": "ee",
        "admin_ssh_keys": [SSH_KEY],
        "admin_ssh_port": 2222,
        "gitlab_rb": {"gitlab_rails": {"time_zone": "Zürich", "smtp_port": 587, "x": [None, 0.5]}},
        "gitlab_rb_secrets": {"gitlab_rails.smtp_password": "/gitlab/smtp"},
    },
    "runners": {
        "ca_certificate": CERTIFICATE,
        "manager_snippets": ["echo 'é'"],
        "worker_snippets": ["true"],
        "idle_policies": [aws.IdlePolicy(idle_count=1, scale_factor=0.5)],
        "docker": aws.DockerOptions(shm_size_mib=64, extra={"cap_add": ["NET_ADMIN"]}),
    },
    "pool": {"boot_volume_gb": 100},
    "host": {"snippets": ["true"]},
}


def declare(prefix="", site="sandbox.test", options=lambda name: None, optional=False):
    """`options` gives a component's options, from its name without the prefix."""
    more = OPTIONAL if optional else {key: {} for key in OPTIONAL}

    def make(component, name, args):
        return component(prefix + name, args, options(name))

    _declare_aws(make, site, more)
    _declare_oci(make, more)


def _declare_aws(make, site, more):
    network = make(aws.Network, "network", aws.NetworkArgs(zones=ZONES))
    subnets = network.private_subnet_ids
    gitlab = aws.GitLabServerArgs(
        version="18.11.7",
        ami=IMAGE,
        availability_zone=ZONES[0],
        domain=f"gitlab.{site}",
        registry_domain=f"registry.{site}",
        hosted_zone_id="Z0SANDBOX",
        allowed_cidrs=["10.0.0.0/8"],
        vpc_id=network.vpc_id,
        subnet_id=subnets[0],
        load_balancer_subnet_ids=subnets,
        **more["gitlab"],
    )
    runners = aws.RunnerFleetArgs(
        version="18.11.2",
        ami=IMAGE,
        gitlab_url=make(aws.GitLabServer, "gitlab", gitlab).url,
        token="glrt-0123456789abcdefghij",
        vpc_id=network.vpc_id,
        subnet_ids=subnets,
        **more["runners"],
    )
    make(aws.RunnerFleet, "runners", runners)
    group = aws.RollingGroupArgs(
        ami=IMAGE, instance_types=["t3.micro"], subnet_ids=subnets, min_size=1, max_size=1
    )
    make(aws.RollingGroup, "web", group)


def _declare_oci(make, more):
    vcn = make(oci.OkeNetwork, "oke-network", oci.OkeNetworkArgs(**PLACE))
    pool = oci.NodePool(
        version="v1.34.2",
        image_id="ocid1.image.oc1.phx.oke-1-34-2",
        autoscaled=True,
        **more["pool"],
    )
    cluster = oci.OkeClusterArgs(
        **PLACE,
        version="v1.34.2",
        pools={"general": pool},
        vcn_id=vcn.vcn_id,
        subnet_ids=vcn.subnet_ids,
        nsg_ids=vcn.nsg_ids,
    )
    cluster_id = make(oci.OkeCluster, "oke", cluster).cluster_id

    def host(role):
        return {
            **PLACE,
            **more["host"],
            "image_id": "ocid1.image.oc1.phx.linux-8",
            "ssh_keys": [SSH_KEY],
            "subnet_id": vcn.subnet_ids[role],
            "nsg_id": vcn.nsg_ids[role],
        }

    bastion = oci.OkeBastionArgs(**host("bastion"), allowed_cidrs=["192.0.2.0/24"])
    make(oci.OkeBastion, "oke-bastion", bastion)
    make(
        oci.OkeOperator,
        "oke-operator",
        oci.OkeOperatorArgs(**host("operator"), cluster_id=cluster_id),
    )
