"""Prints every figure, or those of the parts that are named."""

import sys
import tempfile
from pathlib import Path

from bench import growth, imports, migrations, previews, terraform_plans, timeline

PARTS = {
    "judging": growth.of_judging,
    "dry-run": growth.of_dry_run,
    "migration": migrations.of_whole_roots,
    "imports": imports.unused_sdks,
    "terraform": growth.of_terraform,
    "checkov": terraform_plans.against_checkov,
    "tofu": previews.against_tofu,
    "timeline": timeline.rows,
}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        for figure in PARTS[name](Path(folder)):
            print(figure, flush=True)
