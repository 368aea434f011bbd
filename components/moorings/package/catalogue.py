"""The package's components, and the outputs that other languages get from each."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, get_type_hints


class OutputSpec(NamedTuple):
    type: Any
    doc: str


_TEXTS, _BY_NAME = Sequence[str], Mapping[str, str]

OUTPUTS: Mapping[str, Mapping[str, OutputSpec]] = {
    "moorings:aws:Network": {
        "vpcId": OutputSpec(str, "The VPC."),
        "publicSubnetIds": OutputSpec(_TEXTS, "One for each zone, in the order of `zones`."),
        "privateSubnetIds": OutputSpec(_TEXTS, "One for each zone, in the order of `zones`."),
        "natPublicIps": OutputSpec(_TEXTS, "The addresses from which private hosts go out."),
    },
    "moorings:aws:GitLabServer": {
        "url": OutputSpec(str, "Where users reach GitLab."),
        "sshHost": OutputSpec(str, "The host name for Git over SSH."),
        "release": OutputSpec(str, "The version and edition, such as `18.11.7-ce`."),
        "instanceId": OutputSpec(str, "The host. It changes with each upgrade."),
        "volumeId": OutputSpec(str, "The volume that holds the data."),
        "interfaceId": OutputSpec(str, "The host's network interface."),
        "targetGroupArn": OutputSpec(
            str, "The web load balancer's target group. With `frontEnd`, the first in `attachTo`."
        ),
        "clientSecurityGroupId": OutputSpec(
            str, "Attach it to whatever in the VPC should reach GitLab."
        ),
        "buckets": OutputSpec(_BY_NAME, "With object storage, each bucket by what it holds."),
        "restoreRoleArn": OutputSpec(
            str | None, "The role with which AWS Backup restores the buckets."
        ),
        "isolated": OutputSpec(bool, "It has another server's data, and has not been promoted."),
    },
    "moorings:aws:RollingGroup": {
        "groupName": OutputSpec(str, "The Auto Scaling group."),
        "templateVersion": OutputSpec(str, "The launch template's version that new hosts get."),
    },
    "moorings:aws:RunnerFleet": {
        "managerGroup": OutputSpec(str, "The Auto Scaling group of the runner manager."),
        "workerGroup": OutputSpec(str, "The Auto Scaling group of the hosts that run jobs."),
        "cacheBucket": OutputSpec(str, "The bucket of the jobs' cache."),
        "logGroup": OutputSpec(str, "The CloudWatch log group of the manager."),
    },
    "moorings:oci:OkeNetwork": {
        "vcnId": OutputSpec(str, "The VCN."),
        "subnetIds": OutputSpec(_BY_NAME, "By role, such as `workers`."),
        "nsgIds": OutputSpec(_BY_NAME, "The network security groups, by role."),
        "defaultSecurityListId": OutputSpec(str | None, "Unset for a VCN that existed already."),
        "serviceAnnotations": OutputSpec(Mapping[str, Any], "For a `LoadBalancer` service."),
    },
    "moorings:oci:OkeCluster": {
        "clusterId": OutputSpec(str, "The cluster."),
        "poolIds": OutputSpec(_BY_NAME, "The node pools, by name."),
        "addonVersions": OutputSpec(_BY_NAME, "The version of each add-on, by name."),
    },
    "moorings:oci:OkeBastion": {
        "bastionId": OutputSpec(str, "The host."),
        "bastionIp": OutputSpec(str, "Its public address."),
    },
    "moorings:oci:OkeOperator": {
        "operatorId": OutputSpec(str, "The host."),
        "operatorIp": OutputSpec(str, "Its private address."),
    },
}


def component_class(token: str) -> Any:
    """Imported on demand, since that loads its cloud's SDK."""
    package, cloud, name = token.split(":")
    return getattr(import_module(f"{package}.{cloud}"), name)


def arguments_class(token: str) -> Any:
    return get_type_hints(component_class(token).__init__)["args"]
