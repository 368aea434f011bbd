"""The examples that the manual shows."""

import re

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
