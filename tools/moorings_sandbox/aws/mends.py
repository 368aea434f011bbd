"""Places where moto differs from AWS, mended here so that no component has to work around them."""

import base64
import copy
import copyreg
from typing import Any
from weakref import WeakValueDictionary

import xmltodict
from cryptography import x509
from cryptography.hazmat.bindings._rust import openssl
from cryptography.hazmat.primitives import serialization
from moto.core.types import Base64EncodedString
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import EC2Backend
from moto.ec2.models.instances import Instance
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.ec2.responses.instances import InstanceResponse
from moto.iam.models import IAMBackend
from moto.s3.responses import S3Response
from moto.ssm.models import ParameterDict

from moorings_sandbox.aws.patching import Mend, wraps


@wraps(InstanceResponse, "_dot_value_instance_attribute_handler")
def _user_data_changes_in_place(original: Mend, self: Any) -> Any:
    """moto decodes the new value, and then rejects it for not being base64."""
    value = self._get_param("UserData.Value")
    if value is None:
        return original(self)
    encoded = Base64EncodedString(base64.b64encode(value).decode())
    self.ec2_backend.modify_instance_attribute(self._get_param("InstanceId"), "user_data", encoded)
    return True


@wraps(EC2Backend, "attach_volume")
def _a_volume_has_one_host(
    original: Mend, self: Any, volume_id: str, *rest: Any, **named: Any
) -> Any:
    if self.get_volume(volume_id).attachment:
        raise EC2ClientError("VolumeInUse", f"{volume_id} is already attached to an instance")
    return original(self, volume_id, *rest, **named)


@wraps(Instance, "terminate")
def _termination_frees_a_kept_interface(original: Mend, self: Any) -> Any:
    previous_state = original(self)
    for index, interface in list(self.nics.items()):
        if not interface.delete_on_termination and interface.instance is self:
            remembered = copy.copy(interface)  # moto cannot describe a host that has none.
            self.detach_eni(interface)
            self.nics[index] = remembered
    return previous_state


@wraps(EC2Backend, "run_instances")
def _an_interface_has_one_host(original: Mend, self: Any, *args: Any, **named: Any) -> Any:
    for wanted in named.get("nics") or []:
        interface_id = wanted.get("NetworkInterfaceId")
        if interface_id and self.get_network_interface(interface_id).instance:
            raise EC2ClientError("InvalidNetworkInterface.InUse", f"{interface_id} is in use")
    return original(self, *args, **named)


@wraps(EC2Backend, "modify_security_group_rules")
def _a_rule_keeps_its_peer_group(original: Mend, self: Any, group_id: str, rules: Any) -> None:
    original(self, group_id, rules)
    for rule_id, change in rules.items():
        if "ReferencedGroupId" in change:
            rule = self.get_security_group_by_name_or_id(group_id).get_rule(rule_id)
            rule.source_group["GroupId"] = change["ReferencedGroupId"]


@wraps(EC2Backend, "create_launch_template")
def _a_templates_own_tags_stay_out_of_its_data(
    original: Mend, self: Any, name: str, description: str, data: Any, tags: Any
) -> Any:
    specifications = data.get("TagSpecifications", [])
    specifications[:] = [
        each for each in specifications if each["ResourceType"] != "launch-template"
    ]
    return original(self, name, description, data, tags)


@wraps(LaunchTemplate, "create_version")
def _a_new_version_keeps_its_user_data(original: Mend, self: Any, data: Any, *rest: Any) -> Any:
    if isinstance(data.get("UserData"), str):
        data["UserData"] = Base64EncodedString(data["UserData"])
    return original(self, data, *rest)


@wraps(S3Response, "_bucket_response_put")
def _a_new_bucket_keeps_its_tags(
    original: Mend, self: Any, request: Any, name: str, query: Any
) -> Any:
    response = original(self, request, name, query)
    if not query and self.body:
        settings = xmltodict.parse(self.body, force_list=["Tag"])["CreateBucketConfiguration"] or {}
        if tags := settings.get("Tags"):
            self.backend.put_bucket_tagging(name, {tag["Key"]: tag["Value"] for tag in tags["Tag"]})
    return response


@wraps(IAMBackend, "_init_aws_policies")
def _managed_policies_load_once(original: Mend, self: Any) -> Any:
    """moto loads them for each of AWS's partitions, which takes seconds."""
    return original(self) if self.partition == "aws" else []


def _save_key(key: Any) -> Any:
    der = key.private_bytes(
        serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return _load_key, (der,)


def _load_key(der: bytes) -> Any:
    return serialization.load_der_private_key(der, None)


def _save_certificate(certificate: x509.Certificate) -> Any:
    return _load_certificate, (certificate.public_bytes(serialization.Encoding.DER),)


def _load_certificate(der: bytes) -> x509.Certificate:
    return x509.load_der_x509_certificate(der)


def _save_parameters(parameters: Any) -> Any:
    arguments = (parameters.account_id, parameters.region_name)
    return ParameterDict, arguments, vars(parameters), None, iter(dict.items(parameters))


# These do not pickle by themselves.
copyreg.pickle(WeakValueDictionary, lambda each: (WeakValueDictionary, (dict(each),)))
copyreg.pickle(ParameterDict, _save_parameters)
copyreg.pickle(openssl.rsa.RSAPrivateKey, _save_key)
copyreg.pickle(x509.Certificate, _save_certificate)
