import pytest

from support.ci.github import GitHubRunner
from support.ci.gitlab import GitLabRunner


@pytest.fixture(params=[GitLabRunner, GitHubRunner], ids=["gitlab", "github"])
def runner_type(request):
    return request.param


@pytest.fixture
def runner_for(runner_type, tmp_path):
    """Given a project, its repository on that CI, with an open merge request."""
    with runner_type.Forge().serving() as forge:
        (tmp_path / "jobs").mkdir()
        yield lambda project, backend=None: runner_type(project, forge, tmp_path / "jobs", backend)
