"""Recognises a GitLab server: an EC2 host with a data volume, and evidence that it runs GitLab."""

from collections.abc import Iterator

from moorings_cli.migrate.gitlab.evidence import runs_gitlab
from moorings_cli.migrate.gitlab.server import recognise
from moorings_cli.migrate.gitlab.volumes import attachments_of
from moorings_cli.migrate.terraform_state import State, TerraformResource

__all__ = ["candidates", "near_misses", "possible", "recognise"]


def candidates(state: State) -> Iterator[TerraformResource]:
    return (host for host in _hosts_with_a_volume(state) if runs_gitlab(state, host))


def possible(state: State) -> Iterator[TerraformResource]:
    """The hosts that only the user can call a GitLab, with `--module ADDRESS`."""
    return (host for host in _hosts_with_a_volume(state) if not runs_gitlab(state, host))


def near_misses(state: State) -> Iterator[str]:
    """One sentence for each host that has a data volume or looks like GitLab, but not both."""
    for host in state.of_type("aws_instance"):
        has_volume, has_evidence = bool(attachments_of(state, host)), runs_gitlab(state, host)
        if has_volume and not has_evidence:
            yield (
                f"{host.address} has a data volume, but its name, tags, user data and DNS names do "
                f"not show a GitLab server: if it is one, give --module {host.address}."
            )
        elif has_evidence and not has_volume:
            yield (
                f"{host.address} looks like GitLab, but this state attaches no data volume to it: "
                "move its data to an EBS volume of its own first."
            )


def _hosts_with_a_volume(state: State) -> Iterator[TerraformResource]:
    return (host for host in state.of_type("aws_instance") if attachments_of(state, host))
