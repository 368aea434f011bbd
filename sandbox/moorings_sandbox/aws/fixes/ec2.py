"""EC2: user data, attachments, snapshots, templates and tags."""

import base64
import copy
from typing import Any

from moto.core.types import Base64EncodedString
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import EC2Backend
from moto.ec2.models.core import TaggedEC2Resource
from moto.ec2.models.fleets import Fleet
from moto.ec2.models.instances import Instance
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.ec2.responses.customer_gateways import CustomerGateways
from moto.ec2.responses.dhcp_options import DHCPOptions
from moto.ec2.responses.elastic_block_store import ElasticBlockStore
from moto.ec2.responses.instances import InstanceResponse
from moto.ec2.utils import EC2_PREFIX_TO_RESOURCE, get_prefix

from moorings_sandbox.aws.patching import Method, adds, wraps

BACKUP_TAG = "aws:backup:source-resource"

# moto copies their tags at creation, and reports that copy ever after.
for _kind in (Fleet, LaunchTemplate):
    _kind.tags = property(lambda self: self.get_tags(), lambda self, _: None)


@adds(TaggedEC2Resource)
def get_tags(self: Any) -> list[dict[str, str]]:
    """moto matches a pattern against every tag of the region, for each resource that it lists."""
    tags = self.ec2_backend.tags.get(self.id, {}) if self.id else {}
    kind = EC2_PREFIX_TO_RESOURCE.get(get_prefix(self.id), "") if tags else ""
    return [
        {"resource_id": self.id, "resource_type": kind, "key": key, "value": value}
        for key, value in tags.items()
    ]


@wraps(InstanceResponse, "_dot_value_instance_attribute_handler")
def _user_data_changes_in_place(original: Method, self: Any) -> Any:
    """moto decodes the new value, and then rejects it for not being base64."""
    value = self._get_param("UserData.Value")
    if value is None:
        return original(self)
    encoded = Base64EncodedString(base64.b64encode(value).decode())
    self.ec2_backend.modify_instance_attribute(self._get_param("InstanceId"), "user_data", encoded)
    return True


@wraps(EC2Backend, "attach_volume")
def _a_volume_has_one_host(
    original: Method, self: Any, volume_id: str, *rest: Any, **named: Any
) -> Any:
    if self.get_volume(volume_id).attachment:
        raise EC2ClientError("VolumeInUse", f"{volume_id} is already attached to an instance")
    return original(self, volume_id, *rest, **named)


@wraps(EC2Backend, "delete_snapshot")
def _a_backup_goes_only_through_its_vault(original: Method, self: Any, snapshot_id: str) -> Any:
    if any(tag["key"] == BACKUP_TAG for tag in self.get_snapshot(snapshot_id).get_tags()):
        raise EC2ClientError("InvalidParameterValue", "This snapshot is managed by AWS Backup")
    return original(self, snapshot_id)


@wraps(Instance, "terminate")
def _termination_frees_a_kept_interface(original: Method, self: Any) -> Any:
    previous_state = original(self)
    for index, interface in list(self.nics.items()):
        if not interface.delete_on_termination and interface.instance is self:
            remembered = copy.copy(interface)  # moto cannot describe a host that has none.
            self.detach_eni(interface)
            self.nics[index] = remembered
    return previous_state


@wraps(Instance, "prep_nics")
def _a_host_has_the_groups_of_its_new_interface(
    original: Method, self: Any, interfaces: Any, *args: Any, **named: Any
) -> None:
    """A launch with a public address names its groups on the interface."""
    group_ids = [] if self.security_groups or not interfaces else interfaces[0].get("Groups") or []
    self.security_groups = self.security_groups or [
        self.ec2_backend.get_security_group_from_id(group_id) for group_id in group_ids
    ]
    original(self, interfaces, *args, **named)


@wraps(EC2Backend, "run_instances")
def _an_interface_has_one_host(original: Method, self: Any, *args: Any, **named: Any) -> Any:
    for wanted in named.get("nics") or []:
        interface_id = wanted.get("NetworkInterfaceId")
        if interface_id and self.get_network_interface(interface_id).instance:
            raise EC2ClientError("InvalidNetworkInterface.InUse", f"{interface_id} is in use")
    return original(self, *args, **named)


@wraps(EC2Backend, "run_instances")
def _disks_and_interface_go_with_their_host(
    original: Method, self: Any, *args: Any, **named: Any
) -> Any:
    reservation, disks = original(self, *args, **named), named.get("block_device_mappings")
    if not disks and (template := named.get("launch_template")):
        disks = self._get_template_from_args(template).data.get("BlockDeviceMappings")
    defaulted = [disk for disk in disks or [] if "DeleteOnTermination" not in disk.get("Ebs", {})]
    for host in reservation.instances:
        for name in {disk["DeviceName"] for disk in defaulted} & {*host.block_device_mapping}:
            host.block_device_mapping[name].delete_on_termination = True
        if not named.get("nics"):
            host.nics[0].delete_on_termination = True
    return reservation


@wraps(EC2Backend, "delete_nat_gateway")
def _a_gateway_frees_its_interface_and_address(original: Method, self: Any, gateway_id: str) -> Any:
    gateway = original(self, gateway_id)
    for address in self.addresses:
        if address.eni is gateway._eni:
            self.disassociate_address(address=address.public_ip)
    self.enis.pop(gateway._eni.id, None)
    return gateway


@wraps(EC2Backend, "delete_subnet")
def _a_subnet_with_a_host_stays(original: Method, self: Any, subnet_id: str) -> Any:
    hosts = [host for host in self.all_instances() if host.state != "terminated"]
    if any(nic.subnet.id == subnet_id for host in hosts for nic in host.nics.values()):
        message = f"The subnet '{subnet_id}' has dependencies and cannot be deleted."
        raise EC2ClientError("DependencyViolation", message)
    return original(self, subnet_id)


@wraps(EC2Backend, "modify_security_group_rules")
def _a_rule_keeps_its_peer_group(original: Method, self: Any, group_id: str, rules: Any) -> None:
    original(self, group_id, rules)
    for rule_id, change in rules.items():
        if "ReferencedGroupId" in change:
            rule = self.get_security_group_by_name_or_id(group_id).get_rule(rule_id)
            rule.source_group["GroupId"] = change["ReferencedGroupId"]


@wraps(EC2Backend, "create_launch_template")
def _a_templates_own_tags_stay_out_of_its_data(
    original: Method, self: Any, name: str, description: str, data: Any, tags: Any
) -> Any:
    specifications = data.get("TagSpecifications", [])
    specifications[:] = [
        spec for spec in specifications if spec["ResourceType"] != "launch-template"
    ]
    return original(self, name, description, data, tags)


@wraps(LaunchTemplate, "create_version")
def _a_new_version_keeps_its_user_data(original: Method, self: Any, data: Any, *rest: Any) -> Any:
    if isinstance(data.get("UserData"), str):
        data["UserData"] = Base64EncodedString(data["UserData"])
    return original(self, data, *rest)


@wraps(ElasticBlockStore, "describe_snapshots")
def _only_the_named_owners_snapshots(original: Method, self: Any) -> Any:
    answer, owners = original(self), self._get_param("OwnerIds", [])
    if owners:
        accounts = {self.current_account if owner == "self" else owner for owner in owners}
        found = answer.result["Snapshots"]
        found[:] = [snapshot for snapshot in found if snapshot.owner_id in accounts]
    return answer


@wraps(DHCPOptions, "create_dhcp_options")
def _dhcp_options_keep_their_tags(original: Method, self: Any) -> Any:
    answer = original(self)
    answer.result["DhcpOptions"].add_tags(self._parse_tag_specification().get("dhcp-options", {}))
    return answer


@wraps(CustomerGateways, "create_customer_gateway")
def _a_customer_gateway_keeps_its_settings(original: Method, self: Any) -> Any:
    answer = original(self)
    gateway = answer.result["CustomerGateway"]
    gateway.device_name = self._get_param("DeviceName")
    gateway.bgp_asn_extended = self._get_param("BgpAsnExtended")
    return answer
