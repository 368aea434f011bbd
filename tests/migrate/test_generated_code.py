"""The Python that `migrate --all` writes, from small states."""

import ast
import json
import random
import subprocess
import sys
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorings.exits import CouldNotRun
from moorings_cli.migrate.plain.layout import into_files
from moorings_cli.migrate.plain.package import Package
from moorings_cli.migrate.plain.python import Attribute, Writer
from moorings_cli.migrate.plain.source import files_of
from support.plain import ACCOUNT, arn, code_of, marked, program_of, resource
from support.terraform_states import block, gitlab_server

VPC = resource("module.network.aws_vpc.this", {"id": "vpc-0123456789", "cidr_block": "10.0.0.0/16"})
BUCKET = resource(
    "aws_s3_bucket.logs", {"id": "logs", "bucket": "logs", "arn": "arn:aws:s3:::logs"}
)
ROLE = resource("aws_iam_role.web", {"id": "web", "name": "web", "arn": arn("iam", "role/web", "")})


def queue(address, *dependencies, **attributes):
    more = {key: attributes.pop(key) for key in ("alias", "index_key") if key in attributes}
    name = attributes.setdefault("name", "jobs")
    usual = {"id": f"https://sqs.eu-west-1.amazonaws.com/{ACCOUNT}/{name}", "arn": arn("sqs", name)}
    return resource(address, usual | attributes, *dependencies, **more)


def function(variables, **more):
    attributes = {"id": "f", "function_name": "f", "role": "r"}
    environment = {"environment": [{"variables": variables}]}
    return resource("aws_lambda_function.f", attributes | environment, **more)


def test_an_id_becomes_a_reference_into_its_modules_file():
    subnet = {"id": "subnet-0123456789", "vpc_id": "vpc-0123456789"}
    code = code_of(program_of(VPC, resource("aws_subnet.a", subnet, "module.network.aws_vpc.this")))
    assert "from . import network" in code["main.py"]
    assert "vpc_id=network.vpc.id" in code["main.py"]
    assert "vpc-0123456789" not in "".join(code.values())


def test_a_name_is_a_reference_only_where_the_field_speaks_of_that_type():
    profile = {"id": "web", "name": "web", "role": "web"}
    host = {"id": "i-0123456789", "iam_instance_profile": "web", "key_name": "web"}
    code = code_of(
        program_of(
            ROLE,
            resource("aws_iam_instance_profile.web", profile, "aws_iam_role.web"),
            resource("aws_instance.web", host, "aws_iam_role.web", "aws_iam_instance_profile.web"),
        )
    )["main.py"]
    assert code.count('    name="web"') + code.count(', name="web"') == 2
    assert "role=iam_role_web.name" in code
    assert "iam_instance_profile=iam_instance_profile_web.name" in code
    assert 'key_name="web"' in code
    assert "depends_on" not in code


def test_a_bucket_is_referred_to_and_not_the_setting_that_repeats_its_id():
    blocks = [
        BUCKET,
        resource("aws_s3_bucket_acl.a", {"id": "logs", "bucket": "logs"}, "aws_s3_bucket.logs"),
    ]
    policy = json.dumps(
        {"Statement": [{"Resource": ["arn:aws:s3:::logs/*", "arn:aws:s3:::logs2"]}]}
    )
    attributes = {"id": "logs", "bucket": "logs", "policy": policy}
    blocks.append(
        resource("aws_s3_bucket_policy.b", attributes, "aws_s3_bucket.logs", "aws_s3_bucket_acl.a")
    )
    code = code_of(program_of(*blocks))["main.py"]
    assert code.count("bucket=s3_bucket_logs.bucket") == 2
    assert 'pulumi.Output.format("{0}/*", s3_bucket_logs.arn)' in code
    assert '"arn:aws:s3:::logs2"' in code
    assert "depends_on=[s3_bucket_acl_a]" in code


def test_a_group_follows_its_templates_latest_version():
    template = resource("aws_launch_template.a", {"id": "lt-0123456789", "latest_version": 3})

    def code_with(version):
        group = {
            "id": "g",
            "name": "g",
            "launch_template": [{"id": "lt-0123456789", "version": version}],
        }
        blocks = template, resource("aws_autoscaling_group.a", group, "aws_launch_template.a")
        return code_of(program_of(*blocks))["main.py"]

    assert "launch_template_a.latest_version" in code_with("3")
    assert '"version": "2"' in code_with("2")


def test_an_alarm_and_an_output_follow_a_components_host():
    server = gitlab_server()
    alarm = block(
        "aws_cloudwatch_metric_alarm",
        "down",
        {"dimensions": {"InstanceId": "host-id"}},
        dependencies=["aws_instance.host"],
    )
    program = program_of(
        *server, alarm, outputs={"gitlab": {"value": "text"}, "host_id": {"value": "host-id"}}
    )
    code = code_of(program)
    assert 'instance_host = child_named(aws.ec2.Instance, "gitlab-host")' in code["components.py"]
    assert '{"InstanceId": components.instance_host.id}' in code["main.py"]
    assert 'pulumi.export("host_id", components.instance_host.id)' in code["outputs.py"]
    assert 'pulumi.export("terraform_gitlab", "text")' in code["outputs.py"]


def test_default_tags_regions_and_aliases_stay_on_providers():
    tags = {"tags": {"Own": "1"}, "tags_all": {"Own": "1", "Team": "a"}}
    program = program_of(
        queue("aws_sqs_queue.a", **tags),
        queue("aws_sqs_queue.b", name="b", tags={"Team": "b"}, tags_all={"Team": "b"}),
        queue(
            "aws_sqs_queue.c", name="c", arn=arn("sqs", "c", "us-east-2"), tags_all={"Team": "a"}
        ),
        queue("aws_sqs_queue.d", name="d", arn=arn("sqs", "d", "us-west-2", "999"), alias=".dr"),
    )
    assert program.selection.config == {
        "aws:region": "eu-west-1",
        "aws:allowedAccountIds": [ACCOUNT],
        "aws:defaultTags": {"tags": {"Team": "a"}},
    }
    assert list(program.selection.questions) == ["migrated:aws_dr_role_arn"]
    inputs = [statement.inputs for statement in program.statements]
    assert [(own.get("tags"), own.get("region")) for own in inputs] == [
        ({"Own": "1"}, None),
        ({"Team": "b"}, None),
        (None, "us-east-2"),
        (None, None),
    ]
    code = code_of(program)
    assert "provider=providers.aws_dr" in code["main.py"]
    assert 'assume_roles=[{"role_arn": config.require("aws_dr_role_arn")}]' in code["providers.py"]


def test_empty_tags_are_left_out():
    vcn = resource("oci_core_vcn.a", {"id": "a", "compartment_id": "c", "freeform_tags": {}})
    assert (
        "tags"
        not in code_of(program_of(vcn, queue("aws_sqs_queue.a", tags={}, tags_all={})))["main.py"]
    )


PASSWORD = resource("random_password.db", {"id": "none", "result": "CANARY-1234"})
SECRETS = {
    "marked": [function({"A": "CANARY"}, sensitive_attributes=marked("environment"))],
    "by its schema": [resource("aws_db_instance.a", {"id": "a", "password": "CANARY"})],
    "by its name": [function({"DB_PASSWORD": "CANARY"})],
    "a copy of one": [function({"API_KEY": "CANARY-1234", "COPY": "Key CANARY-1234"})],
    "from a helper": [PASSWORD, function({"A": "x CANARY-1234 y"})],
    "in a URL": [function({"A": "postgres://me:CANARY@db/app"})],
    "in a container": [
        resource(
            "aws_ecs_task_definition.a",
            {
                "id": "a",
                "container_definitions": json.dumps(
                    [{"environment": [{"name": "TOKEN", "value": "CANARY"}]}]
                ),
            },
        )
    ],
    "in boot data": [
        resource(
            "aws_launch_template.a",
            {"id": "a", "user_data": b64encode(b"chpasswd CANARY").decode()},
        )
    ],
}


@pytest.mark.parametrize("blocks", SECRETS.values(), ids=SECRETS)
def test_a_secret_is_in_the_config_and_nowhere_in_clear(blocks):
    program = program_of(*blocks)
    entries = list(program.entries("urn:").values())
    stored = json.loads(
        json.dumps(entries), object_hook=lambda found: {} if "plaintext" in found else found
    )
    in_clear = str([code_of(program), program.assets.config, stored])
    assert program.assets.secrets
    assert "CANARY" not in in_clear
    assert not any(secret in in_clear for secret in program.assets.secrets.values())
    assert "config.require_secret(" in code_of(program)["main.py"]


def test_what_only_mentions_secrets_stays_readable():
    statement = {
        "Action": "secretsmanager:GetSecretValue",
        "Condition": {"Null": {"aws:TokenIssueTime": "true"}},
    }
    program = program_of(
        resource("aws_iam_policy.a", {"id": "a", "policy": json.dumps({"Statement": [statement]})}),
        function({"DB_SECRET": arn("secretsmanager", "secret:db"), "STAGE": "production"}),
        resource(
            "aws_ssm_parameter.a",
            {"id": "a", "type": "String", "value": "production"},
            sensitive_attributes=marked("value"),
        ),
    )
    assert list(program.assets.secrets) == ["a_value"]


def test_helpers_values_are_kept_and_used():
    pet = resource("module.app.random_pet.this", {"id": "brave-otter"})
    unused = resource(
        "tls_private_key.deploy", {"private_key_pem": "PEM", "public_key_openssh": "ssh"}
    )
    database = resource("aws_db_instance.a", {"id": "a", "password": "CANARY-1234"})
    outputs = {"login": {"value": {"password": "CANARY-1234"}, "sensitive": True}}
    program = program_of(PASSWORD, pet, unused, database, outputs=outputs)
    assert program.assets.config == {
        "app_pet": "brave-otter",
        "deploy_private_key_public_key_openssh": "ssh",
    }
    assert program.assets.secrets == {
        "db_password": "CANARY-1234",
        "deploy_private_key_private_key_pem": "PEM",
        "login": '{"password": "CANARY-1234"}',
    }
    assert 'password=config.require_secret("db_password")' in code_of(program)["main.py"]


def test_awkward_names_and_text_give_code_that_ruff_accepts(tmp_path):
    keys = ["class", "a-b", "a_b", "", "été", '"; import os #', "9", "x" * 200, "json"]
    text = 'it\'s "long" \\ {0} \u202e' * 20
    blocks = [
        queue(
            f"module.m[{json.dumps(key)}].aws_sqs_queue.this",
            name=f"q{at}",
            index_key=key,
            tags_all={"A": text, key: ""},
            tags={"A": text, key: ""},
        )
        for at, key in enumerate(keys)
    ]
    blocks += [
        queue(f"module.{name}.aws_sqs_queue.this", name=name) for name in ("files", "import")
    ]
    attachment = {"id": "a", "role": "r", "policy_arn": "p"}
    name = "aws_iam_role_policy_attachment.this"
    blocks.append(resource(name, attachment, index_key="AmazonSSMManagedInstanceCore"))
    program = program_of(*blocks, VPC, outputs={"a\nb": {"value": [1.5e30, None, {"x": text}]}})
    (tmp_path / "__main__.py").write_text('"""Mine."""\n\nimport pulumi\n\npulumi.export("a", 1)\n')
    Package(tmp_path, "prod").write(files_of(program))

    assert len({statement.resource.name for statement in program.statements}) == len(blocks) + 1
    for command in (
        ["check", "--extend-select=I"],
        ["format", "--diff"],
        ["format", "--diff", "--line-length=100"],
    ):
        ruff = [sys.executable, "-m", "ruff", *command, "--isolated", "--no-cache"]
        result = subprocess.run(ruff, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout


def test_a_long_reference_is_not_left_for_a_formatter_to_break():
    value = {"k" * 40: Attribute("endpoint", ".dns_entries[0].hosted_zone_id_of_it")}
    assert (
        Writer(str).statement(value).splitlines()[2]
        == "        endpoint.dns_entries[0].hosted_zone_id_of_it"
    )


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=150)
    | st.text(" \n'\"\\-a", min_size=90, max_size=200),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(VALUES)
def test_a_value_is_written_as_the_python_that_gives_it(value):
    assert ast.literal_eval(Writer(str).statement(value)) == value


@pytest.mark.parametrize("seed", range(20))
def test_every_file_uses_only_earlier_ones(seed):
    chance = random.Random(seed)
    modules = {item: ("m",) * chance.randrange(5) for item in range(30)}
    uses = {item: chance.sample(range(item), min(item, chance.randrange(3))) for item in modules}
    files = into_files(modules, uses)
    order = [item for file in files for item in file]
    assert sorted(order) == list(modules)
    assert all(len({modules[item] for item in file}) == 1 for file in files)
    assert all(order.index(used) < order.index(item) for item in uses for used in uses[item])


def test_a_module_is_split_only_if_it_is_used_both_ways():
    modules = {"key": (), "role": ("app",), "host": ("app",), "alarm": (), "other": ()}
    uses = {"key": [], "role": [], "host": ["role", "key"], "alarm": ["key"], "other": []}
    assert into_files(modules, uses) == [["key", "alarm", "other"], ["role", "host"]]
    uses["alarm"] = ["host"]
    assert into_files(modules, uses) == [["key"], ["role", "host"], ["alarm", "other"]]


@pytest.mark.parametrize(
    "source", [b"", b'\xef\xbb\xbf"""Mine."""\r\nimport os\r\nprint(os)', b"# Mine.\nprint()\n"]
)
def test_the_program_is_given_one_call_however_it_was_saved(tmp_path, source):
    main = tmp_path / "__main__.py"
    main.write_bytes(source)
    for _ in range(2):
        Package(tmp_path, "prod").write({"__init__.py": b""})
    statements = [ast.unparse(node) for node in ast.parse(main.read_bytes()).body]
    assert statements.count("import migrated") == 1
    assert statements[-1] == "migrated.declare()" != statements[-2]
    assert (b"\r\n" in source) == (
        main.read_bytes().count(b"\r\n") == main.read_bytes().count(b"\n")
    )


def test_a_project_that_is_not_python_is_refused(tmp_path):
    with pytest.raises(CouldNotRun, match="moorings init"):
        Package(tmp_path, "prod")
