"""The boot data of a pool's nodes."""

from base64 import b64encode

from moorings.host_files import HostFiles
from moorings.oci.cluster.args import NodePool

_IMAGE_GB = 50


def node_metadata(pool: NodePool) -> dict[str, str]:
    script = pool.cloud_init
    if not script and pool.boot_volume_gb > _IMAGE_GB:
        script = HostFiles(__package__, pool.boot_revision).file("grow-and-join.sh", "").content
    user_data = {"user_data": b64encode(script.encode()).decode()} if script else {}
    return {"areLegacyImdsEndpointsDisabled": "true", **user_data}
