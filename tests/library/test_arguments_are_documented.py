"""Each argument has a docstring that gives its default and says what a change does."""

import ast
import dataclasses
import inspect
import re
from itertools import pairwise

import pytest

from moorings import aws, oci
from moorings.properties import camel_case
from support.project import ROOT

PUBLIC = [getattr(package, name) for package in (aws, oci) for name in package.__all__]
KINDS = {
    kind.__name__: kind
    for each in PUBLIC
    for kind in each.__mro__
    if "__dataclass_fields__" in vars(kind)
}
EFFECT = re.compile(r"(?i)\b(change|replace|refuse|resize|rolls|cycles|delete)")
MANUAL = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))


def own_fields(kind):
    [definition] = ast.parse(inspect.getsource(kind)).body
    for statement, after in pairwise([*definition.body, ast.Pass()]):
        if isinstance(statement, ast.AnnAssign):
            docstring = after.value.value if isinstance(after, ast.Expr) else ""
            yield statement.target.id, statement.value is not None, docstring


@pytest.mark.parametrize("name", sorted(KINDS))
def test_the_docstrings(name):
    kind = KINDS[name]
    # A small value, such as a rule or a policy, may say once what any change does.
    said_for_all = re.search(r"(?i)\b(a|any) change (to these|reaches|rolls|swaps)", kind.__doc__)
    lacking = [
        field
        for field, has_default, docstring in own_fields(kind)
        if (has_default and "Default" not in docstring)
        or not (said_for_all or EFFECT.search(docstring))
    ]
    assert lacking == []


@pytest.mark.parametrize("name", sorted(KINDS))
def test_the_manual_names_each_one(name):
    fields = [each.name for each in dataclasses.fields(KINDS[name])]
    assert [
        each for each in fields if not re.search(rf"[`(]({each}|{camel_case(each)})\b", MANUAL)
    ] == []
