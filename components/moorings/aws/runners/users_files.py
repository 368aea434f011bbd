"""What users add to a runner host's boot data: a private CA, and snippets."""

import re
from collections.abc import Iterator, Sequence

from moorings import cloud_config
from moorings.cloud_config import File

SCRIPT_DIR = "/opt/moorings"
CA_FILE = "/etc/pki/ca-trust/source/anchors/moorings.crt"

_CERTIFICATE = re.compile(
    r"-----BEGIN CERTIFICATE-----\s+[A-Za-z0-9+/][A-Za-z0-9+/=\s]*-----END CERTIFICATE-----"
)


def users_files(ca_certificate: str | None, snippets: Sequence[str]) -> Iterator[File]:
    if ca_certificate is not None:
        blocks = "\n".join(_CERTIFICATE.findall(ca_certificate))
        lines = (line.strip() for line in blocks.splitlines())
        yield File(CA_FILE, "".join(f"{line}\n" for line in lines if line))
    yield from cloud_config.snippet_files(snippets, SCRIPT_DIR)


def users_files_problems(ca_certificate: str | None, snippets: Sequence[str]) -> Iterator[str]:
    if ca_certificate is not None:
        whole = len(_CERTIFICATE.findall(ca_certificate))
        if "PRIVATE KEY" in ca_certificate:
            yield "the CA certificate holds a private key. Give only the CERTIFICATE blocks."
        elif not 0 < whole == ca_certificate.count("-----BEGIN"):
            yield "the CA certificate is not PEM. Give the text of its whole CERTIFICATE blocks."
    if isinstance(snippets, str):
        yield "snippets must be a list of scripts, and not one string."
    elif any("\0" in snippet for snippet in snippets):
        yield "a snippet holds a NUL character, which no shell can read. Remove it."
