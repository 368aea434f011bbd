"""The boot data of a pool's nodes."""

from base64 import b64encode
from hashlib import sha256

from moorings.boot import keeping
from moorings.boot.cloud_config import packaged

IMAGE_GB = 50
_UNSTAMPED_SCRIPT = "1b41ce7a1f67c42ebe6e77375202e49ef076f6f44548baff57683b089674a85f"
"""The digest of `grow-and-join.sh` in pools that were deployed before boot data had stamps."""


def grow_and_join(_: object) -> str:
    return packaged(__package__, "grow-and-join.sh", "").content


def is_ours(script: str) -> bool:
    return keeping.is_stamped(script) or sha256(script.encode()).hexdigest() == _UNSTAMPED_SCRIPT


def node_metadata(script: str | None) -> dict[str, str]:
    user_data = {"user_data": b64encode(script.encode()).decode()} if script else {}
    return {"areLegacyImdsEndpointsDisabled": "true", **user_data}
