"""Fixtures for the engine tests. A stack is deployed once, and each test gets a copy of it."""

import os

import pytest
from filelock import FileLock
from hypothesis import settings

from support.own_project import OwnProject
from support.project import PACK, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

AWS_ONLY = {"config": {"aws:region": "us-east-1"}}


@pytest.fixture(scope="session")
def deployed(tmp_path_factory):
    """Given system names, a stopped project with those deployed. Shared between workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def deploy(*systems):
        directory = shared / "-".join(("deployed", *systems))
        with FileLock(f"{directory}.lock"):
            if not directory.exists():
                project = Project.of_systems(tmp_path_factory.mktemp("deploying"), *systems)
                try:
                    project.up("--policy-pack", PACK)
                finally:
                    project.sandbox.stop()
                project.directory.rename(directory)
        return Project(directory)

    return deploy


@pytest.fixture
def cleanup():
    projects = []
    yield lambda project: projects.append(project) or project
    for project in projects:
        project.sandbox.reset()


@pytest.fixture
def copy_of(deployed, tmp_path, cleanup):
    return lambda *systems: cleanup(deployed(*systems).copy_to(tmp_path / "project"))


@pytest.fixture(scope="module")
def shared_copy_of(deployed, tmp_path_factory):
    """One copy for a module of refusals. It has an unrelated edit, which must not get through."""
    projects = []

    def copy(*systems):
        projects.append(deployed(*systems).copy_to(tmp_path_factory.mktemp("shared") / "project"))
        projects[-1].set({"tags.unrelated": "edit"})
        return projects[-1]

    yield copy
    for project in projects:
        project.sandbox.reset()


@pytest.fixture
def program(tmp_path, cleanup):
    """Given a program's text, a project with nothing deployed."""
    return lambda text, settings=AWS_ONLY: cleanup(Project.create(tmp_path / "own", text, settings))


@pytest.fixture
def own_project(tmp_path, cleanup):
    """Given system names, a project from `moorings init` with nothing deployed."""
    return lambda *systems, **how: cleanup(
        OwnProject.initialised(tmp_path / "team", *systems, **how)
    )
