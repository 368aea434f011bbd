"""Which disks the host formats, which it mounts, and which it leaves alone."""

import os
import random
import time

import pytest

from support.gitlab_host import REFUSED, Host, aws_account, disk_tool

MIB = 1 << 20
SIZE = 8 * MIB
GITLAB_FILES = ["config/gitlab.rb", "data/gitlab-rails/VERSION"]
NOISE = random.Random(0).randbytes(SIZE)


def zeros(disk):
    disk.write_bytes(b"")
    os.truncate(disk, SIZE)


def noise(disk):
    disk.write_bytes(NOISE)


def patch(disk, offset, content):
    with disk.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def ext4(disk, files=("photos/cat.jpg",), label="theirs"):
    tree = disk.with_name("tree")
    tree.mkdir()
    for name in files:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text("precious")
    zeros(disk)
    disk_tool("mkfs.ext4", "-q", "-L", label, "-d", tree, disk)


def partition_table(disk):
    zeros(disk)
    entry = bytes([0, 0, 0, 0, 0x83, 0, 0, 0]) + (2048).to_bytes(4, "little") * 2
    patch(disk, 446, entry.ljust(64, b"\0") + b"\x55\xaa")


def swap(disk):
    zeros(disk)
    disk_tool("mkswap", disk)


def luks(disk):
    noise(disk)
    patch(disk, 0, b"LUKS\xba\xbe\x00\x01")


def ours_without_its_superblock(disk):
    ext4(disk, GITLAB_FILES, "moorings-gitlab")
    patch(disk, 0, bytes(4096))


def one_byte_at_the_end(disk):
    zeros(disk)
    patch(disk, SIZE - 1, b"x")


def noise_around_text(disk):
    noise(disk)
    patch(disk, SIZE // 2, b"ledger " * 600)


def label(disk):
    return disk_tool("blkid", "-p", "-o", "value", "-s", "LABEL", disk)


def assert_left_alone(host, status=REFUSED):
    before = host.disk.read_bytes()
    result = host.run("mount-volume")
    assert result.returncode == status, result.stdout
    assert host.disk.read_bytes() == before
    assert not host.is_mounted


def assert_mounted(host):
    result = host.run("mount-volume")
    assert result.returncode == 0, result.stdout
    assert host.is_mounted


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.mark.parametrize("blank", [zeros, noise])
def test_a_blank_volume_is_formatted(host, blank):
    blank(host.disk)
    assert_mounted(host)
    assert label(host.disk) == "moorings-gitlab"


def test_a_blank_volume_that_we_did_not_create_is_not(tmp_path):
    host = Host(tmp_path, may_format=False)
    zeros(host.disk)
    assert_left_alone(host)


@pytest.mark.parametrize(
    "fill",
    [
        ext4,
        partition_table,
        swap,
        luks,
        ours_without_its_superblock,
        one_byte_at_the_end,
        noise_around_text,
    ],
)
def test_anything_else_is_left_alone(host, fill):
    fill(host.disk)
    assert_left_alone(host)


@pytest.mark.parametrize(
    "history",
    [
        {"Encrypted": False},
        {"SnapshotId": "snap-0123456789abcdef0"},
        {"Tags": [{"Key": "moorings-report", "Value": "18.11.7-ce ready"}]},
    ],
)
def test_noise_with_a_history_is_data(host, history):
    noise(host.disk)
    host.pretend("aws.json", aws_account(**history))
    assert_left_alone(host)


def test_noise_waits_for_ec2_to_answer(host):
    noise(host.disk)
    host.pretend("offline")
    assert_left_alone(host, status=1)


@pytest.mark.parametrize(("command", "status"), [("blkid", 4), ("blkid", 8), ("dd", 1)])
def test_a_probe_that_fails_means_data(host, command, status):
    zeros(host.disk)
    host.replace_command(command, f"exit {status}")
    assert_left_alone(host)


@pytest.mark.parametrize(
    ("files", "name"), [(GITLAB_FILES, "theirs"), ([], "moorings-gitlab")], ids=["adopted", "ours"]
)
def test_a_gitlab_volume_is_mounted_as_it_is(host, files, name):
    ext4(host.disk, files, name)
    before = host.disk.read_bytes()
    assert_mounted(host)
    assert host.disk.read_bytes() == before


def interrupt_the_format(host):
    superblock = 'dd if=/dev/zero of="${*: -2:1}" bs=4096 count=1 conv=notrunc'
    cut_short = host.replace_command("mkfs.ext4", f'mkfs.ext4 "$@"; {superblock}; exit 1')
    assert host.run("mount-volume").returncode == 1
    cut_short.unlink()


@pytest.mark.parametrize("blank", [zeros, noise])
def test_another_host_finishes_an_interrupted_format(host, tmp_path_factory, blank):
    blank(host.disk)
    interrupt_the_format(host)
    successor = Host(tmp_path_factory.mktemp("successor"))
    host.disk.rename(successor.disk)
    assert_mounted(successor)
    assert label(successor.disk) == "moorings-gitlab"


def test_an_interrupted_format_gives_no_right_to_what_came_later(host):
    zeros(host.disk)
    interrupt_the_format(host)
    disk_tool("mkswap", host.disk)
    assert_left_alone(host)


def test_a_finished_format_is_never_repeated(host):
    zeros(host.disk)
    assert_mounted(host)
    (host.state / "mounted-gitlab").unlink()
    patch(host.disk, 0, bytes(4096))
    assert_left_alone(host)


def test_the_host_waits_for_its_own_volume(host):
    other = host.disk.with_name("nvme-Amazon_Elastic_Block_Store_vol0aaaaaaaaaaaaaaaa")
    late = host.disk.with_name("late")
    zeros(other)
    zeros(late)
    with host.start("mount-volume") as script:
        while len(host.calls("sleep")) < 2 and script.poll() is None:
            time.sleep(0.01)
        late.rename(host.disk)
        assert script.wait() == 0
    assert label(host.disk) == "moorings-gitlab"
    assert other.read_bytes() == bytes(SIZE)


@pytest.mark.parametrize(("kind", "tool"), [("ext4", "resize2fs"), ("xfs", "xfs_growfs")])
def test_the_filesystem_grows_once_for_each_new_size(host, kind, tool):
    zeros(host.disk)
    host.pretend_mounted(kind=kind)
    for size in (SIZE, SIZE, 2 * SIZE, 2 * SIZE):
        os.truncate(host.disk, size)
        assert host.run("grow-filesystem").returncode == 0
    assert len(host.calls(tool)) == 2


def test_noise_that_happens_to_hold_a_signature_is_still_blank(tmp_path):
    host = Host(tmp_path)
    noise(host.disk)
    patch(host.disk, 0x20, b"ORCLDISK")
    assert disk_tool("blkid", "-p", host.disk)
    assert host.run("mount-volume").returncode == 0
    assert host.is_mounted
