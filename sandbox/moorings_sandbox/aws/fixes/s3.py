"""S3: tags given at creation, and lifecycle rules."""

from typing import Any

import xmltodict
from moto.s3.responses import S3Response

from moorings_sandbox.aws.patching import Method, wraps

_MINIMUM_SIZE = "x-amz-transition-default-minimum-object-size"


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
