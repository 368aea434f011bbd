"""What Terraform built in several compartments stays in them."""

import pytest

from moorings_cli.migrate import proof
from moorings_gate.pulumi_reader.digest import read_plan
from support.plans import life
from support.terraform_states import block, document, migration_of


def settings(networks, hosts, subnet_is_ours=True):
    in_vcn = {"vcn_id": "vcn-id", "compartment_id": networks}
    cluster = {
        "compartment_id": "clusters",
        "vcn_id": "vcn-id",
        "endpoint_config": [{"subnet_id": "cp-id" if subnet_is_ours else "x", "nsg_ids": ["g-id"]}],
    }
    vcn = {"compartment_id": networks, "default_security_list_id": "default-id"}
    host = {"compartment_id": hosts, "subnet_id": "op-id", "source_details": [{"source_id": "i"}]}
    subnet = in_vcn | {"security_list_ids": ["default-id"]}
    state = document(
        [
            block("oci_containerengine_cluster", "cluster", cluster),
            block("oci_core_vcn", "vcn", vcn),
            block("oci_core_subnet", "cp", subnet),
            block("oci_core_subnet", "op", subnet),
            block("oci_core_network_security_group", "g", in_vcn),
            block("oci_core_instance", "operator", host),
        ]
    )
    [system] = migration_of(state).systems
    return system.config["oke"]


@pytest.mark.parametrize("subnet_is_ours", [True, False])
def test_each_part_keeps_its_compartment(subnet_is_ours):
    oke = settings("networks", "hosts", subnet_is_ours)
    assert ("vcnId" not in oke["network"]) is subnet_is_ours
    parts = (oke, oke["network"], oke["operator"])
    assert [part["compartmentId"] for part in parts] == ["clusters", "networks", "hosts"]


def test_one_compartment_is_written_once():
    oke = settings("clusters", "clusters")
    assert "compartmentId" not in oke["network"] | oke["operator"]


def test_the_proof_fails_for_a_move():
    here, there = ({"compartmentId": name} for name in ("here", "there"))
    steps = life("update", "oci.Core.Subnet", "it", here, there, diff=["compartmentId"])
    assert list(proof.disruptions(read_plan({"steps": steps}, (3, 281)), {})) == [
        "it (Subnet) would be moved to another compartment."
    ]
