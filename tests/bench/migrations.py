"""A whole migration on the engine, of a small root and of one ten times as large."""

from functools import partial

from bench.figures import ratio, side_by_side
from support.moving import WholeRoot

_PROVIDERS = """
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
"""
_SERVICE = """
variable "name" {}
resource "aws_cloudwatch_log_group" "this" { name = var.name }
resource "aws_sns_topic" "this" { name = var.name }
resource "aws_iam_role" "this" {
  name = var.name
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }
  ] })
}
resource "aws_iam_instance_profile" "this" { role = aws_iam_role.this.name }
resource "aws_iam_role_policy" "this" {
  role = aws_iam_role.this.name
  policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Allow", Action = "sns:Publish", Resource = aws_sns_topic.this.arn },
    { Effect = "Allow", Action = "logs:*", Resource = "${aws_cloudwatch_log_group.this.arn}:*" }
  ] })
}
"""
_CALL = """
module "service" {
  source = "./service"
  count  = COUNT
  name   = "service-${count.index}"
}
"""
_RESOURCES_IN_A_SERVICE = 5


def of_whole_roots(folder):
    roots = {str(size): _root(folder / str(size), size) for size in (1_000, 100)}
    try:
        for root in roots.values():
            root.apply()
        rehearsals = {size: partial(root.migrate, "--rehearse") for size, root in roots.items()}
        seconds = side_by_side(**rehearsals)
    finally:
        for root in roots.values():
            root.project.sandbox.reset()
    yield ratio("A migration: 1,000 resources / 100", seconds["1000"], seconds["100"], 12)


def _root(folder, size):
    calls = _CALL.replace("COUNT", str(size // _RESOURCES_IN_A_SERVICE))
    (folder / "root/service").mkdir(parents=True)
    (folder / "root/main.tf").write_text(_PROVIDERS + calls)
    (folder / "root/service/main.tf").write_text(_PROVIDERS + _SERVICE)
    return WholeRoot(folder / "infra", [folder / "root"])
