import pytest

from support.emulated import Emulated


@pytest.fixture
def cloud(tmp_path):
    return Emulated(tmp_path)
