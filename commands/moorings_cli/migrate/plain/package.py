"""Puts the generated files into the project, and has its program declare them."""

import ast
import shutil
from collections.abc import Mapping
from pathlib import Path

from moorings.exits import CouldNotRun

FOLDER = "migrated"
"""Also the namespace of the generated code's config."""

_CALL = f"{FOLDER}.declare()"
_LOADER = f'''"""Resources that came from Terraform, in a package for each stack."""

from importlib import import_module

import pulumi


def declare() -> None:
    """Declares the package that the stack's config names, if it names one."""
    if package := pulumi.Config("{FOLDER}").get("package"):
        import_module(f".{{package}}", __name__)
'''


def config_key(name: str) -> str:
    return f"{FOLDER}:{name}"


class Package:
    """One stack's generated code."""

    def __init__(self, project: Path, name: str) -> None:
        self.name = name
        self.folder = project / FOLDER / name
        self._main = project / "__main__.py"
        self._loader = project / FOLDER / "__init__.py"
        self._hooked_main = self._with_call()
        if self._loader.exists() and b"def declare(" not in self._loader.read_bytes():
            raise CouldNotRun(f"{self._loader.parent} is a package of your own. Rename it first.")

    def holds(self, files: Mapping[str, bytes]) -> bool:
        paths = {self.folder / name: content for name, content in files.items()}
        return all(path.is_file() and path.read_bytes() == paths[path] for path in paths)

    def write(self, files: Mapping[str, bytes]) -> None:
        """A folder that exists is kept, with any edits. A new one appears whole, or not at all."""
        if not self.folder.exists():
            draft = self.folder.with_name(f".{self.name}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            draft.rename(self.folder)
        if not self._loader.exists():
            self._loader.write_text(_LOADER, encoding="utf-8")
        self._main.write_bytes(self._hooked_main)

    def _with_call(self) -> bytes:
        try:
            source = self._main.read_bytes()
            statements = ast.parse(source).body
        except (OSError, SyntaxError) as error:
            raise CouldNotRun(
                f"--all adds Python to {self._main}, which is missing or has a syntax error. "
                "Fix it, or start a project with `moorings init`."
            ) from error
        if _CALL.encode() in source:
            return source
        newline = b"\r\n" if b"\r\n" in source else b"\n"
        lines = source.splitlines()
        docstring = statements[:1] if ast.get_docstring(ast.Module(statements, [])) else []
        imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        end = max((node.end_lineno or 0 for node in (*docstring, *imports)), default=0)
        lines[end:end] = (
            [b"", f"import {FOLDER}".encode()] if end else [f"import {FOLDER}".encode()]
        )
        return newline.join([*lines, b"", _CALL.encode(), b""])
