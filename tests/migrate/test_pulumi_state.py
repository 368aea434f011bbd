"""Newer CLIs store more than the sandbox's does, so these states are written by hand."""

import io
import json

import pytest

from moorings import lifecycle
from moorings.exits import CouldNotRun
from moorings_cli.migrate import pulumi_state, terraform_state
from moorings_cli.migrate.recognised import Component, Import
from support.terraform_states import block, document

PREFIX = "urn:pulumi:s::p::"
NETWORK = Component("moorings:oci:OkeNetwork", "net")
LIST = Import(NETWORK, lifecycle.SECURITY_LIST, "workers", "list-id", only=("vcnId",))


def from_terraform(*imports, **attributes):
    blocks = [block("oci_core_security_list", child.name, attributes) for child in imports]
    state = terraform_state.read(io.BytesIO(json.dumps(document(blocks)).encode()), "the state")
    return dict(zip(state.managed, imports, strict=True))


class Backend:
    def __init__(self):
        inputs = {"vcnId": "vcn", "ingressSecurityRules": [{"protocol": "6"}]}
        found = {"type": LIST.type, "provider": "oci", "inputs": inputs, "outputs": inputs}
        self.resources = [
            {"urn": "stack", "type": "pulumi:pulumi:Stack"},
            {"urn": LIST.urn(PREFIX), **found},
        ]
        self.writes = 0

    def run(self, *command, given="", variables=None):
        if command == ("stack", "import"):
            self.resources = json.loads(given)["deployment"]["resources"]
            self.writes += 1
        elif command[0] == "refresh":
            self.resources = [
                resource for resource in self.resources if resource.get("id") != "gone"
            ]
        return json.dumps({"deployment": {"resources": self.resources}})

    def stored_resources(self):
        return self.resources


def test_the_controllers_rules_leave_the_inputs_once():
    backend = Backend()
    for _ in range(2):
        pulumi_state.complete(backend, PREFIX, from_terraform(LIST))
    assert backend.resources[1]["inputs"] == {"vcnId": "vcn"}
    assert backend.resources[1]["outputs"]["ingressSecurityRules"] == [{"protocol": "6"}]
    assert backend.writes == 1


def test_a_flag_that_the_cloud_does_not_report_keeps_terraforms_false():
    backend = Backend()
    backend.resources[1]["outputs"] = {"isUnread": None, "isRead": True}
    imports = from_terraform(LIST, is_unread=False, is_read=False, is_gone=False)
    pulumi_state.complete(backend, PREFIX, imports)
    assert backend.resources[1]["outputs"] == {"isUnread": False, "isRead": True}


def test_a_host_that_the_cloud_lacks_is_named():
    host = Import(NETWORK, lifecycle.OCI_INSTANCE, "host", "gone")
    with pytest.raises(CouldNotRun, match="The cloud has no gone"):
        pulumi_state.complete(Backend(), PREFIX, from_terraform(LIST, host))


def test_a_twin_that_awaits_deletion_does_not_take_the_live_ones_place():
    backend = Backend()
    live = {"urn": "twin", "type": "a:b:C", "id": "new"}
    twins = [live, live | {"id": "old", "delete": True}]
    backend.resources += twins
    pulumi_state.complete(backend, PREFIX, from_terraform(LIST))
    assert backend.resources[2:] == twins
