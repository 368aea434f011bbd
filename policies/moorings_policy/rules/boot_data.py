"""Boot data is read once, so a change to it must reach a new host."""

from collections.abc import Iterator

from moorings import lifecycle
from moorings.properties import covers, parse_path
from moorings_policy.model import Resource


def user_data_replaces_host(resource: Resource) -> Iterator[str]:
    """A change to an EC2 host's user data replaces the host."""
    if resource.type not in (lifecycle.EC2_INSTANCE, lifecycle.SPOT_REQUEST):
        return
    has_user_data = any(resource.get(path) for path in lifecycle.of(resource.type).boot_data)
    if has_user_data and not resource.get("userDataReplaceOnChange"):
        yield (
            "A change to this user data would restart the host and never run, since cloud-init "
            "runs once per instance. Set user_data_replace_on_change=True "
            "(userDataReplaceOnChange). No policy can see replace_on_changes, so the flag is "
            "needed beside it."
        )


def boot_data_not_ignored(resource: Resource) -> Iterator[str]:
    """No ignore path covers boot data."""
    boot_data = [parse_path(path) for path in lifecycle.of(resource.type).boot_data]
    for text, ignored in resource.ignored_paths():
        if any(covers(ignored, path) for path in boot_data):
            yield (
                f"The ignore path {text} covers boot data, so edits to it would reach no host. "
                "Remove the path, or narrow it to the field that something else owns."
            )
