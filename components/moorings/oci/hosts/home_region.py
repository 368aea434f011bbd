"""OCI writes identity only in the tenancy's home region, which takes a provider of its own."""

import json
from inspect import signature
from typing import Any

import pulumi
import pulumi_oci as oci

from moorings.arguments.outputs import settle, settled
from moorings.component.scope import Scope
from moorings.lifecycle.properties import UNKNOWN, camel_case


def home_provider(scope: Scope, region: str | None) -> oci.Provider:
    """A new provider inherits nothing, so it is given every setting of the component's own."""
    own = scope.parent.get_provider("oci::")
    keys = signature(oci.ProviderArgs).parameters
    outputs = settle({key: vars(own)[key] for key in keys} if own else {})
    # A preview would pass an output with no value on as unknown.
    given = {
        key: each for key, each in outputs.items() if settled(each).value not in (None, UNKNOWN)
    }
    settings = {key: _setting(key, given.get(key), own is None) for key in keys}
    settings["region"] = region
    return oci.Provider(scope.name("home"), **settings, opts=scope.options())


def _setting(key: str, text: Any, is_default_provider: bool) -> Any:
    config, name = pulumi.Config("oci"), camel_case(key)
    # The tenancy stamps its tags whichever provider is used.
    if text is None and (is_default_provider or key == "ignore_defined_tags"):
        is_secret = pulumi.runtime.is_config_secret(f"oci:{name}")
        text = config.get_secret(name) if is_secret else config.get(name)
    # The SDK has an output for each setting that is text. The others travel as JSON.
    if text is None or hasattr(oci.Provider, key):
        return text
    return pulumi.Output.from_input(text).apply(json.loads)
