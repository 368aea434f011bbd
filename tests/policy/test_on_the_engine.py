import pytest

from support.project import PACK
from support.samples import IMAGE

pytestmark = [pytest.mark.engine, pytest.mark.both_clis]

HOST = f"""
import pulumi_aws as aws
vpc = aws.ec2.Vpc("vpc", cidr_block="10.0.0.0/16")
aws.ec2.Instance("host", ami="{IMAGE}", instance_type="t3.micro", user_data=vpc.id, FLAG)
"""


def test_user_data_without_the_flag_fails_even_while_it_is_unknown(program):
    project = program(HOST.replace("FLAG", ""))
    said = project.refusal("preview", "--policy-pack", PACK)
    assert "user-data-replaces-host" in said
    assert "Set `userDataReplaceOnChange: true`" in said

    project.write_program(HOST.replace("FLAG", "user_data_replace_on_change=True"))
    assert "user-data" not in project.pulumi("preview", "--policy-pack", PACK).output
