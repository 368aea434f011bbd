"""S3: tags given at creation, lifecycle rules, and settings that moto lacks."""

from typing import Any

import xmltodict
from moto.s3.exceptions import S3ClientError
from moto.s3.responses import S3Response

from moorings_sandbox.aws.patching import Method, attached, wraps

_MINIMUM_SIZE = "x-amz-transition-default-minimum-object-size"
_LACKED = {
    "analytics": "",
    "intelligent-tiering": "",
    "metrics": "",
    "requestPayment": (
        "<RequestPaymentConfiguration><Payer>BucketOwner</Payer></RequestPaymentConfiguration>"
    ),
}
"""Each with what a new bucket has."""


@wraps(S3Response, "_bucket_response_put")
def _a_new_bucket_keeps_its_tags(
    original: Method, self: Any, request: Any, name: str, query: Any
) -> Any:
    response = original(self, request, name, query)
    if not query and self.body:
        settings = xmltodict.parse(self.body, force_list=["Tag"])["CreateBucketConfiguration"] or {}
        if tags := settings.get("Tags"):
            self.backend.put_bucket_tagging(name, {tag["Key"]: tag["Value"] for tag in tags["Tag"]})
    return response


@wraps(S3Response, "_bucket_response_put")
def _keeps_the_lifecycle_as_given(
    original: Method, self: Any, request: Any, name: str, query: Any
) -> Any:
    response = original(self, request, name, query)
    if "lifecycle" in query:
        minimum = request.headers.get(_MINIMUM_SIZE, "all_storage_classes_128K")
        self.backend.get_bucket(name).given_lifecycle = {_MINIMUM_SIZE: minimum}, self.body
    return response


@wraps(S3Response, "get_bucket_lifecycle")
def _reports_the_lifecycle_as_given(original: Method, self: Any) -> Any:
    """moto drops size filters, counts of versions and more. The provider waits to see them all."""
    response = original(self)
    given = getattr(self.backend.get_bucket(self.bucket_name), "given_lifecycle", None)
    return (200, dict(given[0]), given[1]) if given else response


def _setting(self: Any, name: str, query: Any) -> tuple[dict[Any, Any], tuple[str, str]] | None:
    """The bucket's settings that moto lacks, and the key of the one that a request is about."""
    if kind := next((kind for kind in _LACKED if kind in query), None):
        return attached(self.backend.get_bucket(name), "lacked", {}), (
            kind,
            query.get("id", [""])[0],
        )
    return None


@wraps(S3Response, "_bucket_response_put")
def _stores_what_moto_lacks(
    original: Method, self: Any, request: Any, name: str, query: Any
) -> Any:
    """moto would take each for a request to create the bucket."""
    if not (found := _setting(self, name, query)):
        return original(self, request, name, query)
    found[0][found[1]] = self.body
    return ""


@wraps(S3Response, "_bucket_response_get")
def _reports_what_moto_lacks(original: Method, self: Any, name: str, query: Any) -> Any:
    if not (found := _setting(self, name, query)):
        return original(self, name, query)
    settings, key = found
    if not (body := settings.get(key) or _LACKED[key[0]]):
        raise S3ClientError("NoSuchConfiguration", "The configuration does not exist.")
    return 200, {}, body


@wraps(S3Response, "_bucket_response_delete")
def _deletes_what_moto_lacks(original: Method, self: Any, name: str, query: Any) -> Any:
    """moto would delete the bucket."""
    if not (found := _setting(self, name, query)):
        return original(self, name, query)
    found[0].pop(found[1], None)
    return 204, {}, ""
