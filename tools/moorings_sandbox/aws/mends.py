"""Places where moto differs from AWS, mended here so that no component has to work around them."""

import base64
import copyreg
import functools
from collections.abc import Callable
from typing import Any

from cryptography import x509
from cryptography.hazmat.bindings._rust import openssl
from cryptography.hazmat.primitives import serialization
from moto.core.types import Base64EncodedString
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import EC2Backend
from moto.ec2.responses.instances import InstanceResponse
from moto.iam.models import IAMBackend

_Mend = Callable[..., Any]


def wraps(owner: type, method: str) -> Callable[[_Mend], None]:
    """Put the decorated function in a method's place. It is passed the original first."""

    def install(mend: _Mend) -> None:
        original = getattr(owner, method)
        mended = functools.wraps(original)(lambda *args, **named: mend(original, *args, **named))
        setattr(owner, method, mended)

    return install


@wraps(InstanceResponse, "_dot_value_instance_attribute_handler")
def _user_data_changes_in_place(original: _Mend, self: Any) -> Any:
    """moto decodes the new value, and then rejects it for not being base64."""
    value = self._get_param("UserData.Value")
    if value is None:
        return original(self)
    encoded = Base64EncodedString(base64.b64encode(value).decode())
    self.ec2_backend.modify_instance_attribute(self._get_param("InstanceId"), "user_data", encoded)
    return True


@wraps(EC2Backend, "attach_volume")
def _a_volume_has_one_host(
    original: _Mend, self: Any, volume_id: str, *rest: Any, **named: Any
) -> Any:
    if self.get_volume(volume_id).attachment:
        raise EC2ClientError("VolumeInUse", f"{volume_id} is already attached to an instance")
    return original(self, volume_id, *rest, **named)


@wraps(EC2Backend, "modify_security_group_rules")
def _a_rule_keeps_its_peer_group(original: _Mend, self: Any, group_id: str, rules: Any) -> None:
    original(self, group_id, rules)
    for rule_id, change in rules.items():
        if "ReferencedGroupId" in change:
            rule = self.get_security_group_by_name_or_id(group_id).get_rule(rule_id)
            rule.source_group["GroupId"] = change["ReferencedGroupId"]


@wraps(IAMBackend, "_init_aws_policies")
def _managed_policies_load_once(original: _Mend, self: Any) -> Any:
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


# ACM and KMS hold keys and certificates, which do not pickle by themselves.
copyreg.pickle(openssl.rsa.RSAPrivateKey, _save_key)
copyreg.pickle(x509.Certificate, _save_certificate)
