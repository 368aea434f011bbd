"""A component's scripts and units, at the revision that its settings pin.

A changed byte replaces a host, so a released file is never edited. Its mended copy goes into
`host/revision-N/`, and reaches those who raise `boot_revision` to N.
"""

from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable

from moorings.cloud_config import File, packaged
from moorings.errors import Refusal


@dataclass(frozen=True)
class HostFiles:
    package: str
    revision: int

    def file(self, name: str, directory: str) -> File:
        folders = self._folders()
        if self.revision not in range(1, len(folders) + 1):
            raise Refusal(
                f"There is no boot revision {self.revision}. The newest here is {len(folders)}: "
                "set that, or upgrade Moorings."
            )
        copies = (folder / name for folder in reversed(folders[: self.revision]))
        return packaged(next(each for each in copies if each.is_file()), directory)

    def _folders(self) -> list[Traversable]:
        folders = [files(self.package) / "host"]
        while (later := folders[0] / f"revision-{len(folders) + 1}").is_dir():
            folders.append(later)
        return folders
