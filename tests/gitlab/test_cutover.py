"""What a cutover keeps of the adopted host, and when it is refused."""

from dataclasses import replace

import pytest

from moorings.aws.gitlab import children
from moorings.aws.gitlab.guards.cutover import RootDisk
from moorings.aws.gitlab.guards.facts import Snapshot
from moorings.aws.gitlab.guards.warnings import warnings
from moorings.aws.gitlab.records import ROOT_DISK_TAG
from support.gitlab_facts import LIVE, decided, facts, stored
from support.gitlab_host import boot_settings
from support.refusals import refused

VOLUME = replace(
    LIVE, tags={"moorings-deployed": "18.11.7-ce host=1 boot=adopted"}, on_our_host=True
)
ADOPTED = {"volume_id": VOLUME.id, "adopted": {"host": {"id": "i-old"}}}
CUTOVER = ADOPTED | {"cutover": True}
ROOT = RootDisk("i-old", "vol-root")
ROOT_SNAPSHOT = stored(
    children.ROOT_SNAPSHOT.of("2"),
    id="snap-root",
    inputs={"volumeId": "vol-root", "tags": {ROOT_DISK_TAG: "i-old"}},
)


def old_host(**outputs):
    disk = {"rootBlockDevice": {"volumeId": "vol-root"}}
    return stored(children.HOST, id="i-old", outputs=disk | outputs)


def known(*resources, replaced=()):
    found = facts(
        VOLUME, children.ADOPTED_VOLUME, None, resources, named_volume=VOLUME, adopted_user_data=""
    )
    return replace(found, deployed=replace(found.deployed, replaced=replaced))


def halfway():
    return known(stored(children.HOST, id="i-new"), replaced=[old_host()])


@pytest.mark.parametrize("situation", [known(old_host()), halfway()])
def test_every_attempt_keeps_the_old_host_and_snapshots_its_root_disk(situation):
    decision = decided(situation, **CUTOVER)
    assert (decision.outgoing_host, decision.root_disk) == ("i-old", ROOT)


def test_a_later_host_waits_for_no_old_one():
    decision = decided(known(stored(children.HOST, id="i-new")), **CUTOVER)
    assert (decision.outgoing_host, decision.root_disk) == (None, None)


def test_another_attempt_does_not_take_an_earlier_snapshot_of_the_root_disk_for_its_own():
    situation = replace(known(old_host(), ROOT_SNAPSHOT), root_snapshots=["snap-root"])
    assert decided(situation, **CUTOVER).record.host == 3


def test_taking_the_setting_away_halfway_would_delete_the_old_host_and_is_refused():
    with refused("cutover-unfinished"):
        decided(halfway(), **ADOPTED)


@pytest.mark.parametrize("protection", ["disableApiStop", "disableApiTermination"])
def test_a_protected_host_is_refused_before_it_is_stopped(protection):
    with refused("host-is-protected"):
        decided(known(old_host(**{protection: True})), **CUTOVER)


def test_the_root_disk_cannot_be_restored_as_the_data():
    snapshot = Snapshot(id="snap-1", size=30, tags={ROOT_DISK_TAG: "i-old"})
    with refused("snapshot-of-root-disk"):
        decided(facts(named_snapshot=snapshot), snapshot_id="snap-1")


def test_the_preview_names_the_secrets_the_ports_and_a_profile_that_is_lost():
    situation = known(old_host(iamInstanceProfile="shared"))
    settings = CUTOVER | {"front_end": {"tls": "host"}, "hosted_zone_id": None}
    said = " ".join(warnings(boot_settings(**settings), decided(situation, **settings), situation))
    for words in ("gitlab-secrets.json", "ports 80, 443, and git over SSH on 22", "profile shared"):
        assert words in said
