import pytest


@pytest.fixture
def gitlab(copy_of):
    return copy_of("network", "gitlab")
