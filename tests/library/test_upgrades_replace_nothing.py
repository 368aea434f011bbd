"""Incident 2: a new version of the library must not replace what users run."""

import copy

import pytest

from moorings.errors import Refusal
from moorings.host_files import HostFiles
from support import snapshot


def test_urns_physical_names_and_boot_data_are_as_released():
    recorded, current = snapshot.recorded(), snapshot.current()
    harms = list(snapshot.harms(recorded, current))
    assert not harms, "\n".join(harms)
    assert current == recorded, (
        "An input or a resource is new. If no provider would replace anything for it, "
        "run `make snapshot`."
    )


def test_each_kind_of_harm_is_explained():
    recorded = snapshot.recorded()
    inputs, boot_data = changed = copy.deepcopy(recorded)
    del inputs[next(urn for urn in inputs if urn.endswith("Volume::gitlab-data"))]
    inputs[next(urn for urn in inputs if urn.endswith("::runners-cache"))]["bucketPrefix"] = "x"
    boot_data["gitlab-host.default.userData.txt"] += "\n"
    inputs["urn:something::new"] = {}

    gone, renamed, rebooted = snapshot.harms(recorded, changed)
    assert "gitlab-data is gone, so an upgrade would delete it" in gone
    assert "The bucketPrefix of" in renamed
    assert "would replace the hosts of gitlab-host" in rebooted


def test_a_mended_script_reaches_only_those_who_raise_the_revision(tmp_path, monkeypatch):
    later = tmp_path / "a_component/host/revision-2"
    later.mkdir(parents=True)
    (tmp_path / "a_component/__init__.py").touch()
    (later.parent / "mended").write_text("old")
    (later.parent / "kept").write_text("same")
    (later / "mended").write_text("new")
    monkeypatch.syspath_prepend(tmp_path)

    def contents(revision):
        host = HostFiles("a_component", revision)
        return [host.file(name, "/opt").content for name in ("mended", "kept")]

    assert contents(1) == ["old\n", "same\n"]
    assert contents(2) == ["new\n", "same\n"]
    with pytest.raises(Refusal, match=r"no boot revision 3\. The newest here is 2"):
        contents(3)
