"""cloud-init's own verdict on the runner hosts' boot data."""

import pytest

from support.boot_checks import check_schema
from support.runner_host import manager_user_data, worker_user_data
from support.samples import CERTIFICATE

pytestmark = pytest.mark.boot

EXTRAS = {"ca_certificate": CERTIFICATE, "snippets": ["\techo 'MIME-Version: Zo\u00eb {{ 1 }}'"]}


@pytest.mark.parametrize(
    "user_data",
    [manager_user_data(**EXTRAS), worker_user_data(**EXTRAS)],
    ids=["manager", "worker"],
)
def test_boot_data_passes_the_schema(user_data):
    verdict = check_schema(user_data)
    assert verdict.returncode == 0, verdict.stderr
