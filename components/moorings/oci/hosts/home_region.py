"""OCI writes identity only in the tenancy's home region, which takes a provider of its own."""

import json
from inspect import signature
from typing import Any

import pulumi
import pulumi_oci as oci

from moorings.arguments import if_set
from moorings.component import Scope
from moorings.lookups import look_up
from moorings.properties import camel_case


def home_provider(scope: Scope, tenancy_id: str) -> oci.Provider:
    """A new provider inherits nothing, so it is given every setting of the component's own."""
    own = scope.parent.get_provider("oci::")
    settings = {key: _setting(own, key) for key in signature(oci.ProviderArgs).parameters}
    found = look_up(oci.identity.get_region_subscriptions, tenancy_id=tenancy_id, opts=scope.lookup)
    regions = found.region_subscriptions
    settings["region"] = next(each.region_name for each in regions if each.is_home_region)
    return oci.Provider(scope.name("home"), **settings, opts=scope.options())


def _setting(own: pulumi.ProviderResource | None, key: str) -> Any:
    config, name = pulumi.Config("oci"), camel_case(key)
    text: Any = if_set(vars(own)[key]) if own else None
    # The tenancy stamps its tags whichever provider is used.
    if text is None and (own is None or key == "ignore_defined_tags"):
        is_secret = pulumi.runtime.is_config_secret(f"oci:{name}")
        text = config.get_secret(name) if is_secret else config.get(name)
    # The SDK has an output for each setting that is text. The others travel as JSON.
    if text is None or hasattr(oci.Provider, key):
        return text
    return pulumi.Output.from_input(text).apply(json.loads)
