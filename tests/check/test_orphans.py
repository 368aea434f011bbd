"""What a crashed CLI leaves running is ended, and nothing else is."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from moorings_cli.shared.engine import Engine

# Like the CLI, this gives each plugin pipes and a process group of its own.
CLI = """
import os, subprocess, sys

def start(setup="", **how):
    code = f"import signal, time; {setup}\\nprint(flush=True); time.sleep(60)"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    child = subprocess.Popen([sys.executable, "-c", code], **pipes, **how)
    child.stdout.readline()
    print(child.pid, flush=True)

start(process_group=0)
start("signal.signal(signal.SIGTERM, signal.SIG_IGN)", process_group=0)
start(start_new_session=True)
exec(sys.argv[3])
"""
ENDINGS = {
    "panic": ("sys.exit('panic: secret\\n\\ngoroutine 81 [running]:')", ["daemon"]),
    "killed": ("os.kill(os.getpid(), 9)", ["daemon"]),
    "failure": ("sys.exit('error: update failed')", ["plugin", "stubborn", "daemon"]),
}


def runs(pid):
    """A process loses its memory a moment before it becomes a zombie."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).memory_info().rss > 0
    return False


@pytest.mark.parametrize(("ending", "survivors"), ENDINGS.values(), ids=ENDINGS)
def test_only_a_crash_ends_the_clis_children(ending, survivors, tmp_path):
    (cli := tmp_path / "pulumi").write_text(f"#!{sys.executable}{CLI}")
    cli.chmod(0o755)
    engine = Engine(tmp_path, None, environment={"PATH": str(tmp_path)})
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"MOORINGS_RUN": "other"}) as other:
        pids = map(int, engine.attempt(ending).stdout.split())
        children = dict(zip(("plugin", "stubborn", "daemon"), pids, strict=True))
        left = [name for name, pid in children.items() if runs(pid)]
        for name in left:
            os.kill(children[name], 9)
        assert other.poll() is None
    assert left == survivors
