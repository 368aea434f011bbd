"""What a preview should tell the operator, beyond the steps that Pulumi shows."""

from collections.abc import Iterator

from moorings.aws.gitlab import boot, children
from moorings.aws.gitlab.boot.changes import changed_settings
from moorings.aws.gitlab.boot.configuration import gitlab_rb_warnings, has_external_database
from moorings.aws.gitlab.guards.decision import Decision, HostAction
from moorings.aws.gitlab.guards.facts import ServerFacts
from moorings.aws.gitlab.guards.hosts import serving_host
from moorings.aws.gitlab.settings.args import GitLabSettings
from moorings.component.adoption import what_stops_running
from moorings.component.stored import stored_value


def warnings(settings: GitLabSettings, decision: Decision, facts: ServerFacts) -> Iterator[str]:
    if decision.action is HostAction.CUT_OVER:
        yield what_stops_running(facts.adopted_user_data or "")
        yield from _cutover_warnings(settings, facts)
    elif names := _behind_the_new_host(settings, decision, facts):
        yield f"GitLab gets a new host, for a change to: {', '.join(names)}."
    yield from gitlab_rb_warnings(settings)
    if decision.extras.is_isolated:
        yield (
            "This GitLab has another server's data, so it is isolated: it sends no mail or "
            "webhooks, and syncs no mirrors. To put it in that server's place, set promote to "
            f"{decision.extras.isolated_from}."
        )
    interface = facts.deployed.find(children.INTERFACE)
    if interface and not decision.keeps_interface:
        yield (
            f"GitLab loses its private address, {stored_value(interface, 'outputs', 'privateIp')}: "
            "from now on each host has an interface of its own. Move whatever uses that address "
            "to GitLab's names."
        )
    if decision.needs_snapshot and has_external_database(settings):
        yield (
            "The snapshot does not cover the external database, which the new host may migrate. "
            "Back that up first."
        )


def _cutover_warnings(settings: GitLabSettings, facts: ServerFacts) -> Iterator[str]:
    yield (
        "GitLab starts only if its volume holds config/gitlab-secrets.json, and /var/opt/gitlab "
        "as data/. A package install has neither until you lay its data out."
    )
    if front := settings.front_end:
        ports = sorted([front.http_port, *(port for port, _ in front.more_ports)])
        yield (
            f"The new host serves {settings.url} on its ports {', '.join(map(str, ports))}, and "
            f"git over SSH on {front.ssh_port}. If the old one differs, correct frontEnd."
        )
    host, own = facts.deployed.find(children.HOST), facts.deployed.find(children.PROFILE)
    if (profile := stored_value(host, "outputs", "iamInstanceProfile")) not in (
        None,
        "",
        own.get("id"),
    ):
        yield (
            f"The new host does not get the instance profile {profile}. List the policies that "
            "GitLab needs in policyArns."
        )


def _behind_the_new_host(
    settings: GitLabSettings, decision: Decision, facts: ServerFacts
) -> list[str]:
    old = serving_host(facts) or facts.deployed.find(children.HOST)
    if not old or not (decision.action.launches or old in facts.deployed.replaced):
        return []
    text, volume = decision.boot_data.text, decision.choice.volume
    names = changed_settings(
        stored_value(old, "inputs", "userData") or "",
        boot.with_volume(text, volume.id) if volume else text,
    )
    return names if stored_value(old, "inputs", "ami") == settings.ami else ["ami", *names]
