"""Terraform's helper resources, such as `random_password`, which have no cloud object."""

from collections.abc import Iterator

from moorings_cli.migrate.terraform_state import TerraformResource

_PREFIXES = (
    *("archive_", "cloudinit_", "local_", "null_", "random_", "template_", "terraform_data"),
    *("time_", "tls_"),
)
_GENERATED = {
    "random_bytes": ("base64",),
    "random_id": ("hex",),
    "random_pet": ("id",),
    "time_offset": ("rfc3339",),
    "time_rotating": ("rfc3339",),
    "time_static": ("rfc3339",),
    "tls_cert_request": ("cert_request_pem",),
    "tls_locally_signed_cert": ("cert_pem",),
    "tls_private_key": ("private_key_pem", "public_key_openssh"),
    "tls_self_signed_cert": ("cert_pem",),
}
# Before Terraform 1.7, a state does not mark what the provider's schema calls sensitive.
SECRET_ATTRIBUTES = {
    "local_sensitive_file": ("content", "content_base64"),
    "random_bytes": ("base64", "hex"),
    "random_password": ("result", "bcrypt_hash"),
    "tls_private_key": ("private_key_pem", "private_key_pem_pkcs8", "private_key_openssh"),
}


def is_helper(resource: TerraformResource) -> bool:
    return resource.type.startswith(_PREFIXES)


def generated(helper: TerraformResource) -> Iterator[str]:
    """The attributes that nothing could generate again."""
    usual = ("result",) if helper.type.startswith("random_") else ()
    return (name for name in _GENERATED.get(helper.type, usual) if helper[name] is not None)
