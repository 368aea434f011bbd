"""Fills in a project's templates."""

import json
from importlib.resources import files

import yaml

STACKS = ("dev", "prod")
"""The stacks that a new project's pipeline deploys."""
SANDBOX_STACK = "sandbox"


def template(name: str) -> str:
    return (files(__package__) / "templates" / "project" / name).read_text(encoding="utf-8")


def program_files(project: str) -> dict[str, str]:
    """The program and its stacks. Moorings' own top level has the same."""
    # A name such as `no` or `null` is text only in quotes.
    name = project if yaml.safe_load(project) == project else json.dumps(project)
    stacks = (f"Pulumi.{stack}.yaml" for stack in (*STACKS, SANDBOX_STACK))
    return {
        "Pulumi.yaml": template("Pulumi.yaml.in").replace("${project}", name),
        "__main__.py": template("__main__.py.in"),
        **{file: template(f"{file}.in").replace("${project}", project) for file in stacks},
    }


def readme(project: str, pipeline: str) -> str:
    return template("README.md.in").replace("${pipeline}", pipeline).replace("${project}", project)
