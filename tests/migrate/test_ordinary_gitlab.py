"""Which hosts are taken for a GitLab, and the settings that keep each reachable."""

import gzip
import io
import json
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moorings.aws import GitLabSettings
from moorings.exits import CouldNotRun
from moorings.settings import parse
from moorings_cli.migrate import gitlab, terraform_state
from support.terraform_states import ARN, block, document, gitlab_server, verdicts

ADDRESSES = {"private_ip": "10.0.0.5", "private_dns": "ip-10-0-0-5.ec2.internal"}


def host(name="gitlab", module=None, volume=True, **attributes):
    usual = {"id": "i-1", "ami": "ami-1", "subnet_id": "subnet-id", **ADDRESSES}
    usual |= {"availability_zone": "eu-west-1a", "instance_type": "m6i.xlarge"}
    link = {"device_name": "/dev/sdf", "volume_id": "data-id", "instance_id": "i-1"}
    disk = [block("aws_ebs_volume", "data", {}), block("aws_volume_attachment", "data", link)]
    return [
        block("aws_subnet", "subnet", {"vpc_id": "vpc-1"}),
        block("aws_instance", name, usual | attributes, module),
        *(disk if volume else []),
    ]


def record(name, value, kind="A", **more):
    attributes = {"name": name, "type": kind, "zone_id": "Z1", "ttl": 300, "records": [value]}
    return block("aws_route53_record", name.replace(".", "_"), attributes | more)


def balancer(name, *routes, prefix="aws_lb", target="i-1"):
    """Each route is a listener's protocol and port, and then its group's."""
    blocks = [block(prefix, name, {"dns_name": f"{name}.elb"})]
    for protocol, port, host_protocol, host_port in routes:
        key = f"{name}{port}"
        group = {"target_group_arn": ARN + key}
        listener = {"protocol": protocol, "port": port, "load_balancer_arn": ARN + name}
        blocks += [
            block(f"{prefix}_target_group", key, {"protocol": host_protocol, "port": host_port}),
            block(f"{prefix}_listener", f"{key}_in", listener | {"default_action": [group]}),
            block(f"{prefix}_target_group_attachment", key, {"target_id": target, **group}),
        ]
    return blocks


def classic(*routes, **more):
    keys = ("lb_protocol", "lb_port", "instance_protocol", "instance_port")
    listeners = [dict(zip(keys, route, strict=True)) for route in routes]
    attributes = {"id": "old", "dns_name": "old.elb", "listener": listeners, "instances": ["i-1"]}
    return block("aws_elb", "old", attributes | more)


def state_of(blocks):
    return terraform_state.read(io.BytesIO(json.dumps(document(blocks)).encode()), "the state")


def recognised(blocks):
    state = state_of(blocks)
    [anchor] = gitlab.candidates(state)
    return gitlab.recognise(state, anchor)


def settings_of(blocks):
    """As written, and checked as the program would check them."""
    written = recognised(blocks).config["gitlab"]
    answers = {"version": "18.11.7", "domain": "asked.test"}
    assert list(parse("gitlab", GitLabSettings, answers | written, "dev").problems()) == []
    return written


def import_ids(blocks):
    return {
        child.type.rpartition(":")[2]: child.id for child in recognised(blocks).imports.values()
    }


PACKED = b64encode(gzip.compress(b"apt-get install gitlab-ee", mtime=0)).decode()


@pytest.mark.parametrize(
    "blocks",
    [
        host("GitLab"),
        host("this", "module.gitlab"),
        host("scm", tags={"Name": "prod-gitlab"}),
        host("scm", user_data="docker run gitlab/gitlab-ce:18.11.7-ce.0"),
        host("scm", user_data_base64=PACKED),
        [*host("scm"), record("gitlab.example.com", "10.0.0.5")],
        [
            *host("scm"),
            classic(("tcp", 443, "tcp", 443)),
            record("gitlab.a.io", "old.elb", "CNAME"),
        ],
    ],
)
def test_a_name_a_tag_user_data_or_dns_shows_a_gitlab(blocks):
    state = state_of(blocks)
    assert [found.id for found in gitlab.candidates(state)] == ["i-1"]
    assert [*gitlab.possible(state), *gitlab.near_misses(state)] == []


@pytest.mark.parametrize(
    "blocks",
    [
        host("wiki"),
        host("gitlab_runner", user_data="docker run gitlab/gitlab-runner"),
        host("gitlab_gitaly", user_data="apt-get install gitlab-ee"),
        host("this", "module.gitlab_ci"),
        host("wiki", "module.gitlab"),
        host("wiki", tags={"Repository": "gitlab.com/a/b"}, tags_all={"Service": "gitlab"}),
        host("wiki", user_data="git clone https://gitlab.com/a/b"),
        [*host("wiki"), record("wiki.gitlab.example.com", "10.0.0.5")],
    ],
)
def test_any_other_host_with_a_volume_waits_to_be_chosen(blocks):
    state = state_of(blocks)
    [found], [sentence] = gitlab.possible(state), gitlab.near_misses(state)
    assert list(gitlab.candidates(state)) == []
    assert sentence.endswith(f"give --module {found.address}.")
    assert gitlab.recognise(state, found).config["gitlab"]["volumeId"] == "data-id"


def test_a_gitlab_with_no_data_volume_is_a_near_miss_and_a_plain_host_is_nothing():
    state = state_of(host(volume=False, user_data="CANARY gitlab-ctl"))
    [sentence] = gitlab.near_misses(state)
    assert "aws_instance.gitlab looks like GitLab, but this state attaches no data" in sentence
    assert [*gitlab.candidates(state), *gitlab.possible(state)] == []
    assert list(gitlab.near_misses(state_of(host("wiki", volume=False)))) == []


WEB, SSH = ("HTTPS", 443, "HTTP", 80), ("TCP", 22, "TCP", 22)


@pytest.mark.parametrize(
    ("front", "expected", "trusts_a_proxy"),
    [
        (balancer("a", WEB), {"tls": "front", "webPort": 80}, True),
        (balancer("a", WEB, prefix="aws_alb"), {"tls": "front", "webPort": 80}, True),
        (balancer("a", ("HTTP", 80, "HTTP", 8080)), {"tls": "none", "webPort": 8080}, True),
        (balancer("a", ("HTTPS", 443, "HTTPS", 443)), {"tls": "host", "webPort": 443}, True),
        (balancer("a", WEB) + balancer("b", SSH), {"tls": "front", "webPort": 80}, True),
        (
            balancer("n", ("TLS", 443, "TCP", 80), ("TCP", 22, "TCP", 2224)),
            {"tls": "front", "webPort": 80, "sshPort": 2224, "cloneSshPort": 22},
            False,
        ),
        (
            balancer("n", *(("TCP", port, "TCP", port) for port in (80, 443, 5050, 22))),
            {"tls": "host", "webPort": 443, "otherPorts": [5050]},
            False,
        ),
        (
            [classic(("https", 443, "http", 80), ("tcp", 22, "tcp", 22))],
            {"tls": "front", "webPort": 80},
            True,
        ),
        ([], {"tls": "host"}, False),
    ],
)
def test_a_new_host_would_serve_what_the_front_end_sends(front, expected, trusts_a_proxy):
    written = settings_of(host() + front)
    assert written["frontEnd"] == {"sshPort": 22} | expected
    assert written.get("trustedProxies") == (None if trusts_a_proxy else [])


def test_with_no_balancer_the_user_data_or_the_security_groups_say_how_it_serves():
    script = "docker run -e \"external_url 'http://Code.example.com'\" -p 2224:22 gitlab/gitlab-ce"
    written = settings_of(host(user_data=script))
    assert written["frontEnd"] == {"tls": "none", "sshPort": 2224}
    assert written["domain"] == "code.example.com"

    rule = {"protocol": "tcp", "from_port": 80, "to_port": 80}
    group = block("aws_security_group", "web", {"ingress": [rule]})
    written = settings_of([*host(vpc_security_group_ids=["web-id"]), group])
    assert (written["frontEnd"]["tls"], written["hostSecurityGroupIds"]) == ("none", ["web-id"])


def test_the_names_come_from_dns_and_an_unclear_one_is_asked():
    front = [*host(), *balancer("a", WEB), *balancer("b", SSH)]
    names = {"code.a.io": "a", "registry.code.a.io": "a", "ssh.code.a.io": "b"}
    front += (record(name, f"{to}.elb", "CNAME") for name, to in names.items())
    written = settings_of(front)
    assert [written[key] for key in ("domain", "registryDomain", "sshDomain")] == list(names)
    assert "gitlab.domain" in recognised([*front, record("b.a.io", "a.elb", "CNAME")]).questions


def test_behind_a_shared_balancer_the_rule_gives_the_name():
    shared = balancer("a", WEB)
    [forward] = shared[2]["instances"][0]["attributes"].pop("default_action")
    rule = {"listener_arn": f"{ARN}a443_in", "action": [{"type": "authenticate-oidc"}, forward]}
    rule["condition"] = [{"host_header": [{"values": ["code.a.io"]}]}]
    others = [block("aws_lb_listener_rule", "code", rule), record("a.io", "a.elb", "CNAME")]
    written = settings_of([*host(), *shared, *others])
    assert (written["domain"], written["frontEnd"]["tls"]) == ("code.a.io", "front")


def test_only_the_links_of_a_front_end_are_adopted():
    blocks = [*host(), *balancer("b", SSH, target="10.0.0.5"), *balancer("a", WEB)]
    assert settings_of(blocks)["attachTo"]["targetGroups"] == [
        {"arn": f"{ARN}a443"},
        {"arn": f"{ARN}b22", "byAddress": True},
    ]
    found = verdicts(document(blocks))
    assert found["aws_lb_target_group_attachment.b22"] == "adopt"
    assert (found["aws_lb_target_group.a443"], found["aws_lb.a"]) == ("reference", "leave")


@pytest.mark.parametrize("is_inline", [True, False])
def test_an_elastic_ip_follows_the_host_and_its_record_stays(is_inline):
    address = {"id": "eipalloc-1", "public_ip": "192.0.2.1"}
    link = {"id": "eipassoc-1", "allocation_id": "eipalloc-1", "instance_id": "i-1"}
    inline = {"instance": "i-1", "association_id": "eipassoc-1"} if is_inline else {}
    blocks = [
        *host(public_ip="192.0.2.1"),
        block("aws_eip", "address", address | inline),
        *([] if is_inline else [block("aws_eip_association", "address", link)]),
        record("code.a.io", "192.0.2.1"),
    ]
    written = settings_of(blocks)
    assert (written["attachTo"], written["domain"]) == ({"elasticIp": "eipalloc-1"}, "code.a.io")
    assert written["frontEnd"]["publicAddress"]
    assert import_ids(blocks)["EipAssociation"] == "eipassoc-1"
    assert verdicts(document(blocks))["aws_eip.address"] == "reference"
    assert {found.type: field for found, field in recognised(blocks).ceded.items()} == {
        "aws_eip": "instance"
    }


def test_a_classic_balancer_gets_each_new_host():
    link = block("aws_elb_attachment", "old", {"elb": "old", "instance": "i-1"})
    system = recognised([*host(), classic(("tcp", 443, "tcp", 443), instances=[]), link])
    assert system.config["gitlab"]["attachTo"] == {"classicLoadBalancers": ["old"]}
    adopted = {found.address: child.known_outputs for found, child in system.imports.items()}
    assert adopted["aws_elb_attachment.old"] == {"id": "old-id", "elb": "old", "instance": "i-1"}
    assert list(system.ceded.values()) == ["instances"]


@pytest.mark.parametrize(
    ("value", "kind", "to"),
    [
        ("10.0.0.5", "A", "privateIp"),
        ("192.0.2.1", "A", "publicIp"),
        ("ip-10-0-0-5.ec2.internal.", "CNAME", "privateDns"),
    ],
)
def test_a_record_of_the_hosts_own_address_follows_it(value, kind, to):
    blocks = [*host(public_ip="192.0.2.1"), record("code", value, kind, fqdn="code.a.io")]
    expected = {"zoneId": "Z1", "name": "code.a.io", "to": to, "ttl": 300}
    assert settings_of(blocks)["attachTo"] == {"records": [expected]}
    assert import_ids(blocks)["Record"] == f"Z1_code.a.io_{kind}"


def test_a_record_that_could_not_follow_is_blocked():
    blocks = [*host(), record("a.io", "", records=["10.0.0.9", "10.0.0.5"])]
    assert verdicts(document(blocks))["aws_route53_record.a_io"] == "blocked"


def test_a_volume_that_is_a_block_of_the_instance_is_adopted_too():
    disk = {"device_name": "/dev/sdh", "volume_id": "vol-9", "volume_type": "gp2"}
    disk |= {"encrypted": False, "tags_all": {"cost": "42"}}
    blocks = host(volume=False, ebs_block_device=[disk])
    assert import_ids(blocks) == {
        "Instance": "i-1",
        "VolumeAttachment": "/dev/sdh:vol-9:i-1",
        "Volume": "vol-9",
    }
    pins = settings_of(blocks)["adopted"]["pins"]["Volume gitlab-data-adopted"]
    assert pins == {"tags.cost": "42", "type": "gp2", "encrypted": False}
    assert verdicts(document(host(ebs_block_device=[disk])))["aws_instance.gitlab"] == "blocked"


@pytest.mark.parametrize("profile", ["", "from-another-state"])
def test_the_host_keeps_its_profile_or_its_lack_of_one_until_the_cutover(profile):
    pins = settings_of(host(iam_instance_profile=profile))["adopted"]["host"]["pins"]
    assert pins["Instance gitlab-host"]["iam_instance_profile"] == profile


@pytest.mark.parametrize(
    ("attributes", "is_binary"),
    [
        ({"user_data_base64": PACKED}, True),
        ({"user_data": "é"}, False),
        ({"user_data": "f" * 40}, False),
    ],
)
def test_only_binary_user_data_is_read_as_base64(attributes, is_binary):
    system = recognised(host(**attributes))
    assert ("userDataBase64" in system.imports[system.anchor].known_outputs) == is_binary


def test_the_vpc_is_asked_if_the_state_lacks_it():
    assert "network.vpcId" in recognised(host()[1:]).questions
    assert recognised(host()).config["network"]["vpcId"] == "vpc-1"


def test_balancers_like_ours_are_adopted_whole_if_route_53_names_them():
    alias = record("code.a.io", "", records=None, alias=[{"name": "dualstack.web.elb."}])
    for blocks in (gitlab_server(), [*gitlab_server(), alias]):
        is_ours = verdicts(document(blocks))["aws_lb.web_lb"] == "adopt"
        assert (
            is_ours == (alias in blocks) == ("frontEnd" not in recognised(blocks).config["gitlab"])
        )


def test_the_providers_default_tags_are_kept_on_every_adopted_resource():
    blocks = host(root_block_device=[{"tags_all": {"cost.centre": "42"}}])
    for resource in blocks[1:3]:
        tags = {"tags": {"team": "a"}, "tags_all": {"team": "a", "cost.centre": "42"}}
        resource["instances"][0]["attributes"] |= tags
    pins = settings_of(blocks)["adopted"]["pins"]
    kept = {"tags.team": "a", 'tags["cost.centre"]': "42"}
    assert kept.items() <= pins["Volume gitlab-data-adopted"].items()
    assert pins["Instance gitlab-host"] == kept | {'root_block_device.tags["cost.centre"]': "42"}


def test_a_tag_that_no_pin_can_hold_is_not_lost_in_silence():
    [reason] = recognised(host(tags_all={"backed-up": ""})).blocked.values()
    assert "the tag backed-up, which has no value" in reason


@given(st.data())
def test_a_damaged_state_never_gives_a_traceback(data):
    address = block("aws_eip", "address", {"instance": "i-1", "association_id": "eipassoc-1"})
    front = [classic(("tcp", 22, "tcp", 22)), record("a.io", "10.0.0.5"), address]
    blocks = [*host(user_data="CANARY", tags={}), *balancer("a", WEB), *front]
    attributes = data.draw(st.sampled_from(blocks))["instances"][0]["attributes"]
    key = data.draw(st.sampled_from(sorted(attributes)))
    attributes[key] = data.draw(st.sampled_from([None, 7, "x", [], {}, [[]]]))
    try:
        assert len(verdicts(document(blocks))) == len(blocks)
    except CouldNotRun as error:
        assert "CANARY" not in str(error)
