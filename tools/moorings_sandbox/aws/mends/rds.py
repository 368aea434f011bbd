"""RDS: only a serverless cluster has scaling settings."""

from moto.rds.models import DBCluster

_scaling = DBCluster.scaling_configuration_info.fget
DBCluster.scaling_configuration_info = property(
    lambda self: _scaling(self) if self.scaling_configuration else None
)
