"""The linters that are no Python packages."""

import subprocess

from moorings_sandbox.toolchain import Toolchain

_LINTERS = Toolchain.for_user({"shellcheck": "0.11.0", "actionlint": "1.7.12"})


def shellcheck(scripts):
    """A sourced file is followed, and is itself checked only if it is among the scripts."""
    return _run("shellcheck", "--external-sources", "--source-path=SCRIPTDIR", *scripts)


def actionlint(workflow):
    """It checks expressions and actions' inputs, and gives each script to shellcheck."""
    return _run("actionlint", f"-shellcheck={_LINTERS.bin / 'shellcheck'}", workflow)


def _run(program, *arguments):
    _LINTERS.install()
    return subprocess.run([_LINTERS.bin / program, *arguments], capture_output=True, text=True)
