"""Reads and runs the manual's code blocks."""

import os
import re
import shlex
import subprocess

from support.project import ROOT

_PACK = "$(moorings rules --path)"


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


def commands(text, *programs):
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines())
    bare = ([words[0].removeprefix(".venv/bin/"), *words[1:]] for words in lines if words)
    return [words for words in bare if words[0] in programs]


def follow(project, text, check=True, **how):
    """Run a block's commands, confirming each `pulumi up`, and return the last result."""
    result = None
    if _PACK in text:
        text = text.replace(_PACK, project.moorings("rules", "--path").stdout.strip())
    for words in commands(text, "pulumi", "moorings"):
        confirmed = ["--yes", "--skip-preview"] if words[1] == "up" else []
        result = project.run(*words, *confirmed, check=check, **how)
    return result


def typed(commands, folder, check=True, **variables):
    """Run a block unchanged in a shell, with the folder's own sandbox."""
    result = subprocess.run(
        ["bash", "-ec", commands],
        cwd=folder,
        env=os.environ | {"MOORINGS_SANDBOX_DIR": ""} | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not check or result.returncode == 0, result.stdout[-4000:] + result.stderr
    return result
