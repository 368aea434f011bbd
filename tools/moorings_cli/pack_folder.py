"""A folder that `--policy-pack` can run, for the pack as it is installed here."""

import json
import sys
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


def pack_folder() -> Path:
    """Written on demand, since only an absolute `virtualenv` works on every CLI."""
    options = {"virtualenv": sys.prefix} if sys.prefix != sys.base_prefix else {}
    manifest = {"version": version("moorings"), "runtime": {"name": "python", "options": options}}
    text = json.dumps(manifest)  # JSON is YAML, and keeps any path as text.
    folder = (
        user_cache_path("moorings") / "packs" / sha256(text.encode()).hexdigest()[:12] / "moorings"
    )
    if not (folder / "PulumiPolicy.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "__main__.py").write_text("from moorings_policy.pack import serve\n\nserve()\n")
        (folder / "PulumiPolicy.yaml").write_text(text)
    return folder
