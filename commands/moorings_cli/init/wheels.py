"""The wheel of the Moorings that is running, as its file's name and content."""

import csv
import hashlib
import io
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping
from importlib.metadata import Distribution
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

PACKAGES = ("moorings", "moorings_cli", "moorings_gate", "moorings_policy", "moorings_sandbox")
_METADATA = ("METADATA", "WHEEL", "entry_points.txt")


def original(origin: Mapping[str, Any]) -> tuple[str, bytes] | None:
    """The wheel that was installed, if it is still on this machine and has not been rebuilt."""
    url = urlsplit(origin.get("url", ""))
    file = Path(url2pathname(url.path))
    if url.scheme != "file" or file.suffix != ".whl" or not file.is_file():
        return None
    content, hashes = file.read_bytes(), origin.get("archive_info", {}).get("hashes", {})
    is_same = hashlib.sha256(content).hexdigest() == hashes.get("sha256")
    return (file.name, content) if is_same else None


def repacked(installed: Distribution) -> tuple[str, bytes]:
    """A wheel of the installed files. It needs no network, and the same files give the same one."""
    stem = f"moorings-{installed.version}"
    members = dict(_package_files())
    for name in _METADATA:
        members[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    members[record] = _record(members, record)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as wheel:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", archive.getvalue()


def _package_files() -> Iterator[tuple[str, bytes]]:
    for package in PACKAGES:
        folder = Path(str(files(package)))
        for file in sorted(folder.rglob("*")):
            path = file.relative_to(folder.parent)
            # An editor may leave hidden files in a checkout.
            if file.is_file() and not any(
                part.startswith((".", "__pycache__")) for part in path.parts
            ):
                yield path.as_posix(), file.read_bytes()


def _record(members: Mapping[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in members.items():
        digest = urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
