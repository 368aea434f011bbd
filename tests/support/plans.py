"""Previews written by hand, for what the sandbox's engine cannot produce."""

import json
from pathlib import Path

from moorings_cli.check.pack_config import PackConfig
from moorings_cli.check.preview import read_preview
from moorings_cli.check.source import Source
from moorings_cli.check.verdict import judge


def step(op, kind, name, old=None, new=None, **more):
    return {
        "op": op,
        "urn": f"urn:pulumi:test::p::{kind}::{name}",
        "oldState": old,
        "newState": new,
        **more,
    }


def verdict(*steps, cli=(3, 125, 0), allow=(), code=0, diagnostics=(), folder="."):
    digest = json.dumps({"steps": steps, "diagnostics": diagnostics})
    return judge(read_preview(code, digest, "", [], cli), Source(Path(folder)), PackConfig(), allow)
