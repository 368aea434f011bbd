"""RDS: resource ids, keys, storage types, parameters, and which clusters scale."""

import base64
import secrets
from typing import Any

from moto.rds.models import DBCluster, DBInstance, DBParameterGroup, RDSBackend

from moorings_sandbox.aws.patching import Method, wraps

_DEFAULT_KEY = "00000000-0000-4000-8000-000000000000"

_scaling = DBCluster.scaling_configuration_info.fget
DBCluster.scaling_configuration_info = property(
    lambda self: _scaling(self) if self.scaling_configuration else None
)


@wraps(DBInstance, "__init__")
def _an_instance_has_its_own_id(original: Method, self: Any, *args: Any, **named: Any) -> None:
    original(self, *args, **named)
    self.dbi_resource_id = _resource_id()
    _name_the_default_keys(self)


@wraps(DBCluster, "__init__")
def _a_cluster_has_its_engines_storage(
    original: Method, self: Any, *args: Any, **named: Any
) -> None:
    original(self, *args, **named)
    _name_the_default_keys(self)
    if not named.get("storage_type") and self.engine.startswith(("aurora", "neptune")):
        self.storage_type = None  # AWS reports only a type that is not the standard one.


def _name_the_default_keys(database: Any) -> None:
    """moto's placeholder is no ARN, and even a database with no encryption has it."""
    arn = f"arn:aws:kms:{database.region}:{database.account_id}:key/{_DEFAULT_KEY}"
    for name, value in list(vars(database).items()):
        if value == "default_kms_key_id":
            is_used = "performance" in name or database.storage_encrypted
            setattr(database, name, arn if is_used else None)


@wraps(DBParameterGroup, "update_parameters")
def _a_parameter_has_a_source(original: Method, self: Any, parameters: Any) -> None:
    original(self, [{**parameter, "Source": "user"} for parameter in parameters])


@wraps(RDSBackend, "create_db_instance_read_replica")
def _a_replica_has_its_own_id(original: Method, self: Any, *args: Any, **named: Any) -> Any:
    replica = original(self, *args, **named)
    replica.dbi_resource_id = _resource_id()
    return replica


def _resource_id() -> str:
    return "db-" + base64.b32encode(secrets.token_bytes(16)).decode().rstrip("=")
