"""Questions about what is really in the sandbox's Auto Scaling groups."""

import json


def group(project, name):
    found = project.aws("autoscaling").describe_auto_scaling_groups(AutoScalingGroupNames=[name])
    return found["AutoScalingGroups"][0]


def hosts(project, name):
    """Each host's template version, by instance id."""
    return {
        each["InstanceId"]: int(each["LaunchTemplate"]["Version"])
        for each in group(project, name)["Instances"]
    }


def sizes_in_service(project, name, start):
    """Replays the group's activities, to give its size after each."""
    activities = project.aws("autoscaling").describe_scaling_activities(AutoScalingGroupName=name)
    sizes = [start]
    for activity in reversed(activities["Activities"]):
        sizes.append(sizes[-1] + (1 if activity["Description"].startswith("Launching") else -1))
    return sizes


def status(project, *options):
    """The exit code, and the observations as "state: message"."""
    result = project.moorings("status", "--json", "--timeout", "60", *options, check=False)
    assert result.returncode in (0, 1), result.output
    seen = json.loads(result.stdout)["observations"]
    return result.returncode, "\n".join(f"{each['state']}: {each['message']}" for each in seen)
