"""The components inside someone else's program, with that program's options."""

import pytest

from support.project import PACK, ROOT

pytestmark = pytest.mark.engine

PROGRAM = """
import sys
sys.path.append({tests!r})

import pulumi, pulumi_aws as aws, pulumi_oci as oci
from support import every_component

providers = [
    aws.Provider("aws", region="us-east-1", access_key="own", secret_key="own"),
    oci.Provider("oci", region="us-phoenix-1", auth="ApiKey", retry_duration_seconds=7),
]
team = pulumi.ComponentResource("own:index:Team", "team")

def marked(child):
    outputs = pulumi.ResourceOptions(additional_secret_outputs=["marked"])
    return pulumi.ResourceTransformationResult(child.props, child.opts.merge(outputs))

for prefix, was in {prefixes!r}.items():
    every_component.declare(
        prefix,
        site=f"{{was}}site.sandbox.test",
        options=lambda name: pulumi.ResourceOptions(
            parent=team,
            providers=providers,
            transformations=[marked],
            aliases=[pulumi.Alias(name=was + name)] if was != prefix else [],
        ),
    )
"""


def test_two_of_each_coexist_and_providers_parents_transformations_and_aliases_reach_the_children(
    program,
):
    def text(prefixes):
        return PROGRAM.format(tests=str(ROOT / "tests"), prefixes=prefixes)

    only_explicit_providers = {"config": {"pulumi:disable-default-providers": ["aws", "oci"]}}
    project = program(text({"a-": "a-", "b-": "b-"}), only_explicit_providers)
    assert set(project.planned().values()) == {"create"}
    project.up("--policy-pack", PACK)
    assert project.planned() == {}

    children = [each for each in project.stored() if each["type"].startswith(("aws:", "oci:"))]
    names = [each["urn"].rpartition("::")[2] for each in children]
    assert len([each for each in names if each[:2] == "a-"]) == len(children) / 2 > 170
    assert all("::own:index:Team$moorings:" in each["urn"] for each in children)
    assert all("marked" in each["additionalSecretOutputs"] for each in children)
    [home, _] = [each for each in project.stored() if each["urn"].endswith("-operator-home")]
    settings = ("region", "auth", "retryDurationSeconds")
    assert [home["inputs"][key] for key in settings] == ["us-ashburn-1", "ApiKey", "7"]

    project.write_program(text({"a-": "a-", "renamed-": "b-"}))
    with project.mutations() as calls:
        project.up("--refresh=false")
    after = [each for each in project.stored() if each["type"].startswith(("aws:", "oci:"))]
    assert sorted(each["id"] for each in after) == sorted(each["id"] for each in children)
    assert {"StartInstanceRefresh", "StopInstances"}.isdisjoint(call.action for call in calls)
