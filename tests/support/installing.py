"""Releases of this checkout, and environments that install them with no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from support.project import ROOT

SOURCES = ("components", "policies", "gate", "commands", "sandbox")
# pip reads the second as the value of `build_isolation`, so 0 turns that off.
OFFLINE = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_BUILD_ISOLATION": "0",
    "PIP_NO_CACHE_DIR": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


def source_copy(folder):
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def git(folder, *arguments):
    identity = ("-c", "user.name=Moorings", "-c", "user.email=tests@example.com")
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def commit_all(folder):
    for command in (("init", "--quiet"), ("add", "."), ("commit", "--message=Release")):
        git(folder, *command)


def git_url(source):
    commit_all(source)
    return f"git+file://localhost{source}"


def wheel(source):
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "."]
    subprocess.run(command, cwd=source, env=os.environ | OFFLINE, check=True)
    return next(source.glob("*.whl")).as_uri()


def borrowing(venv):
    """An environment with this one's libraries and no Moorings. Returns its site-packages.

    pip still resolves every requirement, and fails on a version that the tests do not run on.
    """
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    borrowed = venv / "borrowed"
    borrowed.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "moorings" not in entry.name:
            (borrowed / entry.name).symlink_to(entry)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(borrowed))
    (venv / "bin/pip").write_text('#!/bin/sh\nexec "${0%/*}/python" -m pip "$@"\n')
    (venv / "bin/pip").chmod(0o755)
    return packages
