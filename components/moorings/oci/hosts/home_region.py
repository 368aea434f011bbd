"""OCI writes identity only in the tenancy's home region, which takes a provider of its own."""

from typing import Any

import pulumi
import pulumi_oci as oci

from moorings.arguments import if_set
from moorings.component import Scope
from moorings.lookups import look_up
from moorings.properties import camel_case

_PLAIN = (
    *("auth", "config_file_profile", "fingerprint", "private_key_path", "tenancy_ocid"),
    *("user_ocid", "workload_identity_token_path"),
)
_SECRET = ("private_key", "private_key_password")


def home_provider(scope: Scope, tenancy_id: str) -> oci.Provider:
    """A new provider inherits nothing, so it is given the credentials of the component's own."""
    config = pulumi.Config("oci")
    credentials: dict[str, Any]
    if explicit := scope.parent.get_provider("oci::"):
        credentials = {key: if_set(getattr(explicit, key)) for key in (*_PLAIN, *_SECRET)}
    else:
        credentials = {key: config.get(camel_case(key)) for key in _PLAIN}
        credentials |= {key: config.get_secret(camel_case(key)) for key in _SECRET}
    found = look_up(oci.identity.get_region_subscriptions, tenancy_id=tenancy_id, opts=scope.lookup)
    return oci.Provider(
        scope.name("home"),
        region=next(each.region_name for each in found.region_subscriptions if each.is_home_region),
        ignore_defined_tags=config.get_object("ignoreDefinedTags"),
        **credentials,
        opts=scope.options(),
    )
