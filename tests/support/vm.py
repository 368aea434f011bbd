"""Boots user data under real cloud-init, in QEMU with no network."""

import json
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from support.guest_image import guest_root

PATIENCE = 600

# Runs each line from the second serial port, and answers with its output and exit status.
_AGENT = """#!/bin/bash
exec <>/dev/ttyS1 >&0
stty raw -echo
printf '\\n@@ready\\n'
while read -r command; do
  bash -c "$command" </dev/null 2>&1
  printf '\\n@@%s\\n' $?
done
"""
_AGENT_UNIT = "[Service]\nExecStart=/usr/local/bin/test-agent\n"
_CLOUD_CFG = """
datasource_list: [NoCloud, None]
locale: false
network: {config: disabled}
ssh_genkeytypes: [ed25519]
system_info: {default_user: {name: ec2-user}}
"""


def build_image(directory: Path, additions: Mapping[str, Path]) -> Path:
    """Pack the guest root, with `additions` copied in, into a folder that `booted` can use."""
    root = directory / "root"
    subprocess.run(["cp", "-a", guest_root(), root], check=True)
    for destination, source in additions.items():
        subprocess.run(["cp", "-r", source, root / destination.lstrip("/")], check=True)
    (root / "etc/cloud/cloud.cfg.d/99-test.cfg").write_text(_CLOUD_CFG)
    (root / "usr/local/bin/test-agent").write_text(_AGENT)
    (root / "usr/local/bin/test-agent").chmod(0o755)
    units = root / "etc/systemd/system"
    (units / "test-agent.service").write_text(_AGENT_UNIT)
    (units / "multi-user.target.wants/test-agent.service").symlink_to("../test-agent.service")
    for name in ("vmlinuz", "initrd.img"):
        shutil.copy(next(root.glob(f"boot/{name}-*")), directory / name)
    subprocess.run(["mkfs.ext4", "-q", "-d", root, directory / "root.img", "2G"], check=True)
    shutil.rmtree(root)
    return directory


class _Lines:
    """A conversation over a socket, a line at a time."""

    def __init__(self, end: socket.socket) -> None:
        end.settimeout(PATIENCE)
        self._end = end

    def send(self, line: str) -> None:
        self._end.sendall(f"{line}\n".encode())

    def receive(self) -> str:
        line = bytearray()
        while not line.endswith(b"\n"):
            if not (byte := self._end.recv(1)):
                raise EOFError("The machine stopped.")
            line += byte
        return line.decode(errors="replace")


class Machine:
    def __init__(self, qemu: subprocess.Popen[bytes], agent: _Lines, monitor: _Lines) -> None:
        self._qemu, self._agent, self._monitor = qemu, agent, monitor
        self._ask_qemu("qmp_capabilities")
        self._ask_qemu("cont")
        self._read_until_mark()

    def run(self, command: str) -> str:
        """Run one line of shell as root. It must succeed."""
        self._agent.send(command)
        output, status = self._read_until_mark()
        assert status == "0", f"`{command}` exited with {status}:\n{output}"
        return output

    def write(self, path: str, line: str) -> None:
        self.run(f"mkdir -p {Path(path).parent} && echo {shlex.quote(line)} >{path}")

    def wait_until(self, condition: str) -> None:
        loop = shlex.quote(f"until {condition}; do sleep 1; done")
        self.run(f"timeout {PATIENCE // 2} bash -c {loop} || ! journalctl -n 60 --no-pager")

    def attach(self, disk: Path, serial: str) -> None:
        """Plug an NVMe disk into the running machine, as EC2 does."""
        file = {"driver": "file", "filename": str(disk)}
        self._ask_qemu("blockdev-add", driver="raw", file=file, **{"node-name": serial})
        self._ask_qemu("device_add", driver="nvme", drive=serial, serial=serial)

    def reboot(self) -> None:
        self._agent.send("systemctl reboot")
        while self._read_until_mark()[1] != "ready":
            pass

    def power_off(self) -> None:
        self._agent.send("systemctl poweroff")
        self._qemu.wait(PATIENCE)

    def _read_until_mark(self) -> tuple[str, str]:
        lines = []
        while not (line := self._agent.receive()).startswith("@@"):
            lines.append(line)
        return "".join(lines).strip(), line[2:].strip()

    def _ask_qemu(self, command: str, **arguments: Any) -> None:
        self._monitor.send(json.dumps({"execute": command, "arguments": arguments}))
        replies = map(json.loads, iter(self._monitor.receive, None))
        reply = next(reply for reply in replies if reply.keys() & {"return", "error"})
        assert "error" not in reply, reply


@contextmanager
def booted(image: Path, user_data: str, console_log: Path) -> Iterator[Machine]:
    """A new host: its root disk and its instance id are its own."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        seed = _seed_disk(scratch, user_data)
        agent, agent_end = map(stack.enter_context, socket.socketpair())
        monitor, monitor_end = map(stack.enter_context, socket.socketpair())
        qemu = subprocess.Popen(
            [
                *("qemu-system-x86_64", "-accel", "tcg", "-nic", "none", "-m", "1G", "-S"),
                *("-nodefaults", "-display", "none", "-device", "virtio-rng-pci"),
                *("-kernel", image / "vmlinuz", "-initrd", image / "initrd.img"),
                *("-append", "root=/dev/vda rw console=ttyS0"),
                *("-drive", f"file={image / 'root.img'},format=raw,if=virtio,snapshot=on"),
                *("-drive", f"file={seed},format=raw,if=virtio"),
                *("-chardev", f"socket,id=agent,fd={agent_end.fileno()}"),
                *("-chardev", f"socket,id=monitor,fd={monitor_end.fileno()}"),
                *("-serial", f"file:{console_log}", "-serial", "chardev:agent"),
                *("-mon", "chardev=monitor,mode=control"),
            ],
            pass_fds=(agent_end.fileno(), monitor_end.fileno()),
        )
        stack.enter_context(qemu)
        stack.callback(qemu.kill)
        # With only QEMU holding the far ends, its death reads as the end of the stream.
        agent_end.close()
        monitor_end.close()
        yield Machine(qemu, _Lines(agent), _Lines(monitor))


def _seed_disk(scratch: Path, user_data: str) -> Path:
    (scratch / "user-data").write_text(user_data, encoding="utf-8")
    (scratch / "meta-data").write_text(f"instance-id: i-{time.time_ns():x}\n")
    seed = scratch / "seed.img"
    subprocess.run(["mkfs.vfat", "-n", "CIDATA", "-C", seed, "1024"], check=True)
    subprocess.run(["mcopy", "-i", seed, "user-data", "meta-data", "::"], cwd=scratch, check=True)
    return seed
