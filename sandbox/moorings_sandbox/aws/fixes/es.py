"""Elasticsearch domains: their processing status, and changes to their settings."""

import inspect
import json
from typing import Any

from moto.es import urls
from moto.opensearch.models import OpenSearchDomain
from moto.opensearch.responses import OpenSearchServiceResponse

from moorings_sandbox.aws.patching import Method, wraps

_CONFIG = "{0}/2015-01-01/es/domain/(?P<domainname>[^/]+)/config"


@wraps(OpenSearchDomain, "to_dict")
def _reports_its_status_and_cluster(original: Method, self: Any) -> Any:
    cluster = {"InstanceType": "m4.large.elasticsearch", "InstanceCount": 1}
    defaults = {"ElasticsearchClusterConfig": cluster} if self.is_es else {}
    status = "Deleting" if self.deleted else "Active"
    return defaults | original(self) | {"DomainProcessingStatus": status}


def _config(request: Any, full_url: str, headers: Any) -> Any:
    """moto answers an update with the settings as they were."""
    if request.method == "POST":
        response = OpenSearchServiceResponse()
        response.setup_class(request)
        domain = response.opensearch_backend.describe_domain(request.url.split("/")[-2])
        given = {key.lower(): value for key, value in json.loads(request.data).items()}
        settings = inspect.signature(domain.update).parameters
        domain.update(**{name: given.get(name.replace("_", "")) for name in settings})
        if cluster := given.get("elasticsearchclusterconfig"):
            domain.elasticsearch_cluster_config = cluster
    return OpenSearchServiceResponse.describe_es_domain_config(request, full_url, headers)


urls.url_paths[_CONFIG] = _config
