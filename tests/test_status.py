"""How `moorings status` reads a group. The rollouts on the engine cover the common paths."""

import pytest

from moorings_cli.status.groups import GroupProbe

STORED = {
    "urn": "urn:pulumi:dev::p::aws:autoscaling/group:Group::web",
    "id": "web-1",
    "outputs": {
        "launchTemplate": {"id": "lt-1", "version": "2"},
        "instanceRefresh": {"strategy": "Rolling"},
    },
}


class AutoScaling:
    def __init__(self, hosts, refresh, suspended):
        instances = [
            {
                "InstanceId": f"i-{number}",
                "LifecycleState": state,
                "HealthStatus": "Healthy",
                "LaunchTemplate": {"LaunchTemplateId": "lt-1", "Version": version},
            }
            for number, (state, version) in enumerate(hosts)
        ]
        processes = [{"ProcessName": each} for each in suspended]
        self.group = {"MinSize": 1, "Instances": instances, "SuspendedProcesses": processes}
        self.refreshes = [{"Status": refresh}] if refresh else []

    def describe_auto_scaling_groups(self, **_):
        return {"AutoScalingGroups": [self.group]}

    def describe_instance_refreshes(self, **_):
        return {"InstanceRefreshes": self.refreshes}


@pytest.mark.parametrize(
    ("hosts", "refresh", "suspended", "states", "words"),
    [
        ([("InService", "1")], None, [], ["failed"], "No rollout is running"),
        ([("InService", "1")], "Cancelled", [], ["failed"], "ended as Cancelled"),
        ([("InService", "1")], "InProgress", ["Launch"], ["waiting"], "paused, with Launch"),
        ([("Pending:Wait", "2")], "Failed", [], ["failed"], "ended as Failed"),
        ([("Pending:Wait", "2")], None, [], ["waiting"], "0 of 1 hosts"),
        ([("InService", "2")], "Failed", [], ["ok"], "1 in service"),
        (
            [("InService", "2"), ("Terminating:Wait", "1")],
            "Successful",
            [],
            ["ok", "waiting"],
            "1 outgoing",
        ),
    ],
)
def test_a_group_is_read_as(hosts, refresh, suspended, states, words):
    seen = list(GroupProbe(STORED, AutoScaling(hosts, refresh, suspended), None)())
    assert [each.state for each in seen] == states
    assert words in seen[-1].message
