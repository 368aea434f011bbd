"""Records the settings that an adopted host cannot follow, so that a later change to one shows."""

import copy
from typing import Any

from moorings.arguments.base import declarations
from moorings.aws import GitLabSettings, RunnerSettings
from moorings.lifecycle.properties import PropertyPath, value_at
from moorings.oci.hosts.args import BastionSettings, OperatorSettings

_HOSTS: dict[PropertyPath, type] = {
    ("gitlab",): GitLabSettings,
    ("runners",): RunnerSettings,
    ("oke", "bastion"): BastionSettings,
    ("oke", "operator"): OperatorSettings,
}


def hold_boot_settings(system: str, written: dict[str, Any]) -> None:
    for path, kind in _HOSTS.items():
        settings = value_at({system: written}, path)
        if host := value_at(settings, ("adopted", "host")):
            held = (each.key for each in declarations(kind) if each.setting.waits_for_cutover)
            host["settings"] = {
                key: copy.deepcopy(settings[key]) for key in held if key in settings
            }
