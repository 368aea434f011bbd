import pytest

from moorings.oci.hosts import boot
from moorings.oci.hosts.args import BastionSettings, OperatorSettings
from support.boot_checks import check_schema
from support.samples import SSH_KEY

pytestmark = pytest.mark.boot


@pytest.mark.parametrize("kind", [BastionSettings, OperatorSettings])
def test_cloud_init_accepts_the_boot_data(kind):
    settings = kind(tenancy_id="t", compartment_id="c", image_id="i", ssh_keys=[SSH_KEY])
    checked = check_schema(boot.render(settings))
    assert checked.returncode == 0, checked.stdout + checked.stderr
