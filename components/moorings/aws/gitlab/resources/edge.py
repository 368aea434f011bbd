"""GitLab's load balancers, with their certificate and DNS records."""

from collections.abc import Mapping
from typing import Any

import pulumi
import pulumi_aws as aws

from moorings.aws.firewall import Firewall
from moorings.aws.gitlab import children
from moorings.aws.gitlab.children import HOST_PORTS, PUBLIC_PORTS
from moorings.aws.gitlab.resources.certificate import validated_certificate
from moorings.aws.gitlab.settings.args import GitLabServerArgs
from moorings.component.scope import Scope
from moorings.lifecycle.children import Child


class Edge:
    def __init__(
        self, scope: Scope, args: GitLabServerArgs, host_firewall: Firewall, clients: Firewall
    ) -> None:
        self._scope = scope
        self._args = args
        self._host_firewall = host_firewall
        self.firewall = Firewall(scope, "edge", args.vpc_id, "GitLab load balancers")
        self.clients = clients
        self.target_groups: dict[str, aws.lb.TargetGroup] = {}
        self.validations: list[pulumi.Resource] = []
        """Certificate validations that must finish before DNS records change."""
        self.certificate_arn = args.certificate_arn
        if self.certificate_arn is None:
            validation = validated_certificate(scope, args)
            self.certificate_arn, self.validations = validation.certificate_arn, [validation]
        self.records: list[aws.route53.Record] = []

        self.web = self._load_balancer(children.WEB_BALANCER, "application", args.web_domains)
        self.ssh = self._load_balancer(children.SSH_BALANCER, "network", {"ssh": args.git_domain})
        for route, port in PUBLIC_PORTS.items():
            self._forward(route, self.web if route == "https" else self.ssh, port)
            self.firewall.admit(route, port, self.clients)
        if args.admin_ssh_port is not None:
            self._forward("admin", self.ssh, args.admin_ssh_port)

    def register_target(self, host: aws.ec2.Instance, accepted: pulumi.Input[Any]) -> None:
        for purpose, group in self.target_groups.items():
            aws.lb.TargetGroupAttachment(
                self._scope.name(children.TARGET.of(purpose)),
                target_group_arn=group.arn,
                target_id=host.id,
                opts=self._scope.options(depends_on=[accepted]),
            )

    def _load_balancer(
        self, child: Child, kind: str, domains: Mapping[str, str]
    ) -> aws.lb.LoadBalancer:
        scope, args, is_web = self._scope, self._args, kind == "application"
        balancer = aws.lb.LoadBalancer(
            scope.name(child),
            name_prefix=f"{child.part}-",  # An automatic name could pass 32 characters.
            load_balancer_type=kind,
            internal=args.internal,
            subnets=args.load_balancer_subnet_ids,
            security_groups=[self.firewall.id, *args.load_balancer_security_group_ids],
            idle_timeout=children.IDLE_SECONDS if is_web else None,
            enable_cross_zone_load_balancing=None if is_web else True,
            tags=scope.tags(child),
            opts=scope.options(),
        )
        for purpose, domain in domains.items():
            record = aws.route53.Record(
                scope.name(children.RECORD.of(purpose)),
                zone_id=args.hosted_zone_id,
                name=domain,
                type="A",
                aliases=[
                    {
                        "name": balancer.dns_name,
                        "zone_id": balancer.zone_id,
                        "evaluate_target_health": False,
                    }
                ],
                # An old record that a failed update left behind would block the way back to it.
                opts=scope.options(delete_before_replace=True, depends_on=self.validations),
            )
            self.records.append(record)
        return balancer

    def _forward(self, purpose: str, balancer: aws.lb.LoadBalancer, port: int) -> None:
        scope, is_web = self._scope, balancer is self.web
        host_port = HOST_PORTS[purpose]
        ssh_pins = scope.pins.get(children.SSH_BALANCER.pin_key(scope.prefix), {})
        self.firewall.admit_cidrs(purpose, port, self._args.allowed_cidrs)
        self._host_firewall.admit(purpose, host_port, self.firewall)
        if not is_web and "security_groups" in ssh_pins:
            # An NLB created with no security group can never get one, and passes client IPs on.
            self._host_firewall.admit_cidrs(purpose, host_port, self._args.allowed_cidrs)
        group = self.target_groups[purpose] = aws.lb.TargetGroup(
            scope.name(children.TARGET_GROUP.of(purpose)),
            name_prefix=f"{purpose}-",
            vpc_id=self._args.vpc_id,
            port=host_port,
            protocol="HTTP" if is_web else "TCP",
            deregistration_delay=30,
            health_check={"path": "/users/sign_in", "matcher": "200-399"} if is_web else None,
            tags=scope.tags(purpose),
            opts=scope.options(),
        )
        aws.lb.Listener(
            scope.name(children.LISTENER.of(purpose)),
            load_balancer_arn=balancer.arn,
            port=port,
            protocol="HTTPS" if is_web else "TCP",
            certificate_arn=self.certificate_arn if is_web else None,
            ssl_policy="ELBSecurityPolicy-TLS13-1-2-2021-06" if is_web else None,
            default_actions=[{"type": "forward", "target_group_arn": group.arn}],
            tags=scope.tags(purpose),
            # A target group serves one load balancer at a time.
            opts=scope.options(delete_before_replace=True),
        )
