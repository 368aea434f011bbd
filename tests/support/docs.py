"""The examples that the manual shows."""

import os
import re
import subprocess

from support.project import ROOT


def blocks(page, kind):
    """Each fenced block of this kind, with the heading above it."""
    heading = None
    text = (ROOT / page).read_text()
    for match in re.finditer(r"^#+ (.*?)$|^( *)```(.*?)\n(.*?)^\2```", text, re.M | re.S):
        if match[1]:
            heading = match[1]
        elif match[3] == kind:
            yield heading, match[4]


def under(page, heading, kind):
    return [text for above, text in blocks(page, kind) if above == heading]


def typed(commands, folder, check=True):
    """Run a block in a shell as it stands, with the folder's own sandbox."""
    result = subprocess.run(
        ["bash", "-ec", commands],
        cwd=folder,
        env=os.environ | {"MOORINGS_SANDBOX_DIR": ""},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not check or result.returncode == 0, result.stdout[-4000:] + result.stderr
    return result
