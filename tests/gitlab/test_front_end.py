"""A server behind load balancers or addresses of the user's."""

import pytest

from moorings.aws import GitLabServer, GitLabServerArgs
from moorings.aws.gitlab.boot.changes import changed_settings
from moorings.aws.gitlab.boot.configuration import declared_gitlab_rb
from support.gitlab_facts import facts, restoring
from support.gitlab_host import boot_settings, user_data
from support.mocks import declared_by
from support.refusals import refused


def own(**front_end):
    return {"front_end": front_end, "hosted_zone_id": None}


def gitlab_rb(**settings):
    return declared_gitlab_rb(boot_settings(**settings), "eu-west-1", {})


def test_it_declares_no_way_in_but_the_links():
    args = {
        "version": "18.11.7",
        "ami": "ami-1",
        "availability_zone": "us-east-1a",
        "domain": "gitlab.example.com",
        "vpc_id": "vpc-1",
        "subnet_id": "subnet-1",
        "load_balancer_subnet_ids": [],
        "attach_to": {"elasticIp": "eipalloc-1", "classicLoadBalancers": ["old"]},
        **own(publicAddress=True),
    }
    declared = declared_by(lambda: GitLabServer("git", GitLabServerArgs(**args)))
    kinds = {label.partition(" ")[0] for label in declared}
    assert kinds.isdisjoint({"LoadBalancer", "Certificate", "Record", "SecurityGroupIngressRule"})
    assert declared["EipAssociation git-address"].inputs["allocationId"] == "eipalloc-1"
    assert declared["Attachment git-in-old"].inputs["elb"] == "old"
    assert declared["Instance git-host"].inputs["associatePublicIpAddress"]


def test_with_tls_on_the_host_the_certificate_is_left_to_the_volume():
    text = gitlab_rb(**own(tls="host", sshPort=2224), trusted_proxies=[])
    assert "nginx['listen_https'] = true" in text
    assert "gitlab_rails['gitlab_ssh_host'] = 'gitlab.example.com'" in text
    assert "gitlab_rails['gitlab_shell_ssh_port'] = 2224" in text
    assert "letsencrypt" not in text
    assert "real_ip" not in text
    assert "letsencrypt" in gitlab_rb(**own(tls="host"), gitlab_rb={"letsencrypt.enable": True})


def test_with_no_tls_the_url_is_plain():
    assert "'http://gitlab.example.com'" in gitlab_rb(**own(tls="none"))


@pytest.mark.parametrize("edit", [{"tls": "host"}, {"publicAddress": True}, {"cloneSshPort": 2200}])
def test_a_change_is_named(edit):
    assert changed_settings(user_data(**own()), user_data(**own(**edit))) == ["frontEnd"]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"hosted_zone_id": None}, "missing-setting"),
        ({"front_end": {}}, "setting-has-no-effect"),
        (own() | {"allowed_cidrs": ["10.0.0.0/8"]}, "setting-has-no-effect"),
        (own(sshPort=80), "conflicting-settings"),
        (own(otherPorts=[2222]), "conflicting-settings"),
        (own(tls="host", webPort=80), "conflicting-settings"),
        (own() | {"gitlab_rb": {"letsencrypt.enable": True}}, "reserved-gitlab-rb-key"),
    ],
)
def test_refused(settings, code):
    with refused(code):
        boot_settings(**settings)


def test_a_drill_cannot_take_the_originals_address():
    with refused("isolated-but-attached"):
        restoring(facts(), "vol-9", "moorings/other/git", attach_to={"elasticIp": "eipalloc-1"})
