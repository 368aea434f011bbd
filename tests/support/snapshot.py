"""What the components declared at the last release. `make snapshot` records a harmless change."""

import json
import sys
from functools import partial
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from moorings import lifecycle, payloads
from moorings.properties import parse_path, value_at
from support import every_component
from support.mocks import declared_by

FOLDER = Path(__file__).parents[1] / "library" / "snapshot"
PHYSICAL_NAMES = ("name", "namePrefix", "bucket", "bucketPrefix", "displayName", "dnsLabel")
_HOW_TO_FIX_A_SCRIPT = "docs/library.md says how a fix reaches users."


def current():
    """The inputs by URN, and the text of each host's boot data by a file's name."""
    inputs, boot_data = {}, {}
    for variant in ("default", "optional"):
        declare = partial(every_component.declare, optional=variant == "optional")
        for each in declared_by(declare).values():
            given = MessageToDict(each.request.object)
            for *parents, key in map(parse_path, lifecycle.of(each.type).boot_data):
                if text := (value_at(given, tuple(parents)) or {}).pop(key, None):
                    boot_data[f"{each.name}.{variant}.{key}.txt"] = payloads.decoded(text).decode()
            inputs.setdefault(each.urn, given)
    return inputs, boot_data


def recorded():
    lines = (FOLDER / "resources.jsonl").read_text().splitlines()
    boot_data = {file.name: file.read_bytes().decode() for file in FOLDER.glob("*.txt")}
    return dict(map(json.loads, lines)), boot_data


def harms(old, new):
    """What a library upgrade from `old` to `new` would do to a stack whose settings stay."""
    (old_inputs, old_boot), (new_inputs, new_boot) = old, new
    for urn, inputs in old_inputs.items():
        if urn not in new_inputs:
            yield f"{urn} is gone, so an upgrade would delete it from users' stacks. Keep its URN."
            continue
        for key in PHYSICAL_NAMES:
            if inputs.get(key) != new_inputs[urn].get(key):
                yield f"The {key} of {urn} differs, so an upgrade would replace or rename it."
    for file in sorted(old_boot.keys() | new_boot.keys()):
        host = file.partition(".")[0]
        existed = any(urn.endswith(f"::{host}") for urn in old_inputs)
        if existed and old_boot.get(file) != new_boot.get(file):
            yield (
                f"The boot data in {file} differs, so a library upgrade would replace the hosts "
                f"of {host} in every user's stack. {_HOW_TO_FIX_A_SCRIPT}"
            )


def record(inputs, boot_data):
    lines = [json.dumps(each, sort_keys=True) + "\n" for each in sorted(inputs.items())]
    (FOLDER / "resources.jsonl").write_text("".join(lines))
    for name, text in boot_data.items():
        (FOLDER / name).write_bytes(text.encode())


if __name__ == "__main__":
    now = current()
    if found := list(harms(recorded(), now)):
        sys.exit("\n".join(found))
    record(*now)
