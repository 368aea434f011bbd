"""Which versions of GitLab have an image. A host pulls its own after the old host is gone."""

from collections.abc import Iterator

from moorings.aws.gitlab.versions import Version

# From the tags of omnibus-gitlab on 2026-08-21: each series at its last patch.
_LAST_PATCHES = """
    14.0.12 14.1.8 14.2.7 14.3.6 14.4.5 14.5.4 14.6.7 14.7.7 14.8.6 14.9.5 14.10.5
    15.0.5 15.1.6 15.2.5 15.3.5 15.4.6 15.5.9 15.6.8 15.7.9 15.8.6 15.9.8 15.10.8 15.11.13
    16.0.10 16.1.8 16.2.11 16.3.9 16.4.7 16.5.10 16.6.10 16.7.10 16.8.10 16.9.11 16.10.10 16.11.10
    17.0.8 17.1.8 17.2.9 17.3.7 17.4.6 17.5.5 17.6.5 17.7.7 17.8.7 17.9.8 17.10.8 17.11.7
    18.0.6 18.1.6 18.2.8 18.3.6 18.4.6 18.5.7 18.6.8 18.7.7 18.8.11 18.9.8 18.10.8 18.11.11
    19.0.8
"""
_SKIPPED = """
    15.5.8 15.6.5 16.5.5 16.6.3 16.7.1 17.1.5 17.2.3 18.11.10 19.0.7 19.1.5 19.2.3
"""
_LAST = {each.series: each for each in map(Version.parse, _LAST_PATCHES.split())}
"""Later series were still getting patches."""


def publication_problems(version: Version) -> Iterator[str]:
    last = _LAST.get(version.series)
    if str(version) in _SKIPPED.split():
        hint = "GitLab skipped that number"
    elif last and version > last:
        hint = f"the series ends at {last}"
    elif not version.is_plausible or (not last and version.series < max(_LAST)):
        hint = "check it for a typo"
    else:
        return
    yield (
        f"GitLab {version} is not published, as far as Moorings knows: {hint}. Choose another, or "
        "set allowUnlistedVersion if you have seen its image."
    )
