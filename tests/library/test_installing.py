"""Moorings as another team gets it: from a wheel or a git URL, far from this checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from moorings.problems import codes_in
from support import docs
from support.installing import OFFLINE, SOURCES, borrowing, source_copy, wheel
from support.project import PACK, ROOT, Project

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PROJECT_REQUIREMENTS = sum(_PROJECT["optional-dependencies"].values(), _PROJECT["dependencies"])


def brought_by(name, extra=""):
    for needed in map(Requirement, requires(name) or []):
        if not needed.marker or needed.marker.evaluate({"extra": extra}):
            yield canonicalize_name(needed.name)
            for wanted in needed.extras or [""]:
                yield from brought_by(needed.name, wanted)


@pytest.mark.parametrize(
    ("extra", "sdks"),
    [("aws", {"pulumi-aws"}), ("oci", {"pulumi-oci"}), ("policy", set()), ("cli", set())],
)
def test_an_extra_brings_only_its_own_sdk(extra, sdks):
    assert set(brought_by("moorings", extra)) & {"pulumi-aws", "pulumi-oci"} == sdks


def test_every_import_is_declared():
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT_REQUIREMENTS}
    homes = packages_distributions()
    imported = {
        name
        for folder in SOURCES
        for file in (ROOT / folder).rglob("*.py")
        for name in re.findall(
            r"^ *(?:import|from) (\w+)(?:[\w.]* import|[\w.]*$)", file.read_text(), re.M
        )
    }
    libraries = {name for name in imported - sys.stdlib_module_names if "moorings" not in name}
    assert len(libraries) > 15
    undeclared = [
        name for name in libraries if not declared & set(map(canonicalize_name, homes[name]))
    ]
    assert undeclared == []


def test_the_production_install_has_all_that_it_needs_and_no_sandbox():
    pinned = re.findall(r"^([\w-]+)==", (ROOT / "requirements.txt").read_text(), re.M)
    needed = {name for extra in ("aws", "oci", "cli") for name in brought_by("moorings", extra)}
    assert set(pinned) == needed - {"moorings"} | {"pip"}
    assert "moto" not in needed


@pytest.mark.engine
@pytest.mark.current
def test_the_oldest_sdk_that_we_claim_deploys_and_is_checked(tmp_path, cleanup):
    project = cleanup(Project.of_systems(tmp_path / "team", "network", "gitlab", "runners", "oke"))
    oldest = ROOT / "build/oldest-sdk"
    with (project.directory / "__main__.py").open("a") as program:
        program.write(f"import pulumi; assert pulumi.__file__.startswith({str(oldest)!r})\n")
    on_it = ("env", f"PYTHONPATH={oldest}")
    project.run(*on_it, "pulumi", "up", "--yes", "--skip-preview", "--policy-pack", PACK)
    project.set({"gitlab.version": "18.11.6"})
    checked = project.run(*on_it, "moorings", "check", check=False)
    assert (checked.returncode, codes_in(checked.stdout)) == (1, ["downgrade"])


def test_without_the_cli_extra_the_command_says_so():
    lacking = "import sys; sys.modules['typer'] = None; from moorings_cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", lacking], capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.endswith("Install Moorings with its `cli` extra.\n")


def install(url, venv):
    packages = borrowing(venv)
    command = [venv / "bin/pip", "install", "--quiet", f"moorings[aws,sandbox] @ {url}"]
    subprocess.run(command, env=os.environ | OFFLINE, check=True)
    return packages


@pytest.mark.engine
def test_the_first_program_deploys_and_is_checked_by_the_installed_pack(tmp_path, cleanup):
    source, folder = source_copy(tmp_path / "source"), tmp_path / "team"
    packages = install(wheel(source), folder / ".venv")
    shutil.rmtree(source)
    shipped = {path.relative_to(packages) for path in packages.glob("moorings/**/*")}
    assert {Path("moorings/py.typed"), Path("moorings/aws/gitlab/host/gitlab.service")} <= shipped

    for name, kind in (("Pulumi.yaml", "yaml"), ("__main__.py", "python")):
        (folder / name).write_text(*docs.under("docs/library.md", "A first program", kind))
    cleanup(Project(folder))
    [commands] = docs.under("docs/library.md", "A first program", "sh")
    said = docs.typed(commands, folder).stdout
    assert "moorings@v" in said
    assert said.endswith("Passed.\n")

    with (folder / "__main__.py").open("a") as program:
        program.write("import pulumi_aws as aws, moorings\n")
        program.write(f"assert moorings.__file__.startswith({str(packages)!r})\n")
        program.write("aws.ebs.Volume('data', availability_zone='us-east-1a', size=1)\n")
    checked = docs.typed(".venv/bin/moorings sandbox run -- moorings check", folder, check=False)
    assert checked.returncode == 1
    assert "mandatory: data-is-protected: data" in checked.stdout


@pytest.mark.engine
@pytest.mark.both_clis
def test_the_exported_pack_runs_where_moorings_is_not_installed(program, tmp_path):
    project = program(
        "import pulumi_aws as aws\naws.ebs.Volume('data', availability_zone='us-east-1a', size=1)"
    )
    pack = tmp_path / "pack"
    project.moorings("rules", "--export", pack)
    assert "is in use" in project.moorings("rules", "--export", pack, check=False).stderr
    required = {Requirement(line).name for line in (pack / "requirements.txt").read_text().split()}
    assert required == {"pulumi"}

    # As the CLI leaves a published pack that it has installed.
    borrowing(pack / "venv")
    manifest = yaml.safe_load((pack / "PulumiPolicy.yaml").read_text())
    manifest["runtime"]["options"]["virtualenv"] = "venv"
    (pack / "PulumiPolicy.yaml").write_text(yaml.safe_dump(manifest))
    (tmp_path / "poetry.lock").touch()
    assert project.run(pack / "venv/bin/python", "-c", "import moorings", check=False).returncode
    assert "data-is-protected" in project.refusal("preview", "--policy-pack", pack)
