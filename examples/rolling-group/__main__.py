"""A group that rolls each change out to its hosts. The ids are the sandbox's."""

import pulumi_aws as aws

from moorings.aws import AutomaticRollout, RollingGroup, RollingGroupArgs, Spot

RollingGroup(
    "web",
    RollingGroupArgs(
        ami="ami-0703bfb5ad27af657",
        instance_types=["m6i.large", "m6a.large"],
        spot=Spot(on_demand_base=1),
        subnet_ids=aws.ec2.get_subnets().ids,
        min_size=4,
        max_size=8,
        user_data="#!/bin/sh\necho hello\n",
        rollout=AutomaticRollout(batch_size=2, min_in_service=3),
    ),
)
