"""Broken on purpose. A new version only restarts this host, and cloud-init never runs again."""

import pulumi
import pulumi_aws as aws

version = pulumi.Config().get("version", "14.7.4")
aws.ec2.Instance(
    "gitlab",
    ami="ami-0703bfb5ad27af657",
    instance_type="m6i.xlarge",
    user_data=f"#!/bin/sh\ndocker run -d gitlab/gitlab-ce:{version}-ce.0\n",
)
