"""The deployer's policy allows what the manual says to do by hand, and the reader's only reads."""

import fnmatch
import re

import botocore.session
import pytest

from support import docs, reader
from support.deployer import STATEMENTS
from support.iam import allows

PAGES = ("docs/deploying.md", "docs/mail-and-sign-on.md", "docs/object-storage.md")
SSM = "arn:aws:ssm:us-east-1:123456789012"
HOST = "arn:aws:ec2:us-east-1:123456789012:instance/i-1"
BUCKET = "arn:aws:s3:::gitlab-registry-0123456789ab"


def requests(service, command, *rest):
    """The actions and resources that IAM is asked about for one `aws` command."""

    def option(name, default=None):
        return rest[rest.index(name) + 1] if name in rest else default

    action = f"{service.removesuffix('api')}:{command.title().replace('-', '')}"
    match service, command:
        case "ssm", "start-session":
            document = option("--document-name", "SSM-SessionManagerRunShell")
            owner = "" if document.startswith("AWS-") else "123456789012"
            yield action, HOST
            yield action, f"arn:aws:ssm:us-east-1:{owner}:document/{document}"
            yield "ssmmessages:OpenDataChannel", f"{SSM}:session/ada-1"
            yield "ssm:TerminateSession", f"{SSM}:session/ada-1"
        case "ssm", _:
            yield action, f"{SSM}:parameter{option('--name')}"
        case "route53", "associate-vpc-with-hosted-zone":
            yield "route53:AssociateVPCWithHostedZone", "arn:aws:route53:::hostedzone/Z1"
            yield "ec2:DescribeVpcs", "*"
        case "backup", "start-restore-job":
            yield action, "*"
            yield "iam:PassRole", "arn:aws:iam::123456789012:role/gitlab-restores-0a1b2c3"
        case "s3" | "s3api", _:
            yield {"ls": "s3:ListBucket", "rm": "s3:DeleteObject"}.get(command, action), BUCKET
        case _:
            yield action, "*"


@pytest.mark.parametrize("page", PAGES)
def test_every_aws_command_on_the_page_is_allowed(page):
    blocks = [block for kind in ("sh", "text") for _, block in docs.blocks(page, kind)]
    shown = docs.commands(re.sub(r"sudo -E ", "", "".join(blocks)), "aws")
    asked = [request for words in shown for request in requests(*words[1:])]
    assert asked
    assert [request for request in asked if not allows(STATEMENTS, *request)] == []


def test_so_is_a_plain_shell_and_no_write_to_the_parameters_of_others():
    assert all(allows(STATEMENTS, *request) for request in requests("ssm", "start-session"))
    assert not allows(STATEMENTS, "ssm:PutParameter", f"{SSM}:parameter/payroll/password")


def test_the_reader_may_call_nothing_that_writes():
    session, services = botocore.session.get_session(), {"elasticloadbalancing": "elbv2"}
    granted = [
        action
        for statement in reader.STATEMENTS
        if statement["Effect"] == "Allow"
        for action in statement["Action"]
    ]
    assert [action for action in granted if not re.match(r"\w+:(Describe|Get|List)", action)] == [
        "kms:Decrypt"
    ]
    # A misspelt action would grant nothing. S3 alone names its actions apart from its calls.
    for service, _, pattern in (action.partition(":") for action in granted):
        calls = session.get_service_model(services.get(service, service)).operation_names
        assert service == "s3" or fnmatch.filter(calls, pattern), pattern


def test_the_reader_opens_the_state_and_takes_no_lock():
    state = "arn:aws:s3:::YOUR-STATE-BUCKET/.pulumi"
    assert reader.may("s3:GetObject", f"{state}/stacks/infra/prod.json")
    assert reader.may("kms:Decrypt", reader.SECRETS_KEY)
    assert not reader.may("s3:PutObject", f"{state}/locks/organization/infra/prod/1.json")


def test_the_reader_gets_no_data_and_no_secret_that_the_state_lacks():
    assert not reader.may("s3:GetObject", f"{BUCKET}/file")
    assert not reader.may("kms:Decrypt", "arn:aws:kms:us-east-1:123456789012:key/another")
    assert not reader.may("ssm:GetParameter", f"{SSM}:parameter/payroll/password")
    assert not reader.may("ec2:GetConsoleOutput", HOST)
    assert not reader.may("logs:GetLogEvents", "*")
    # A guard asks whether the parameter exists. Only a Deny holds against SSM's default key.
    password, token = f"{SSM}:parameter/gitlab/smtp", f"{SSM}:parameter/runners-token-0a1b2c3"
    assert reader.may("ssm:GetParameter", password)
    assert not reader.may("kms:Decrypt", reader.SECRETS_KEY, parameter=password)
    assert reader.may("kms:Decrypt", reader.SECRETS_KEY, parameter=token)
