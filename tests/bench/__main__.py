"""Prints every figure, or those of the parts that are named."""

import sys
import tempfile
from pathlib import Path

from bench import growth, imports, previews

PARTS = {
    "judging": lambda _: growth.of("judging", "Pack and gate"),
    "dry-run": lambda _: growth.of("dry_run", "Migration's dry run"),
    "imports": imports.unused_sdks,
    "pack": previews.pack_and_gate,
    "tofu": previews.against_tofu,
}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        for figure in PARTS[name](Path(folder)):
            print(figure, flush=True)
