"""Writes the manual's tables of settings from their declarations. `make docs` runs it.

A table follows a line such as `<!-- moorings.aws.GitLabSettings -->`. After the class may come
`python`, for snake_case names, and `but CLASS`, to leave out what another table has.
"""

import re
from pkgutil import resolve_name

from moorings.arguments import wording
from moorings.arguments.base import declarations
from support.project import ROOT

_TABLE = re.compile(r"^(<!-- (\S+)( python)?(?: but (\S+))? -->\n)(?:\|.*\n)*", re.MULTILINE)


def listed(match):
    elsewhere = declarations(resolve_name(match[4])) if match[4] else []
    own = [each for each in declarations(resolve_name(match[2])) if each not in elsewhere]
    return sorted(own, key=lambda each: each.name in ("tags", "adopted", "cutover"))


def table(match):
    declared = listed(match)
    columns = {"Means": wording.meaning, "Default": wording.default}
    if any(each.setting.effect for each in declared):
        columns["A change"] = wording.effects
    rows = [
        ["Argument" if match[3] else "Setting", *columns],
        *(
            [f"`{each.name if match[3] else each.key}`", *(cell(each) for cell in columns.values())]
            for each in declared
        ),
    ]
    header, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    return "".join([match[1], header, "|---" * len(rows[0]) + "|\n", *body])


def pages():
    """Each page, with its text as it should be."""
    return {page: _TABLE.sub(table, page.read_text()) for page in (ROOT / "docs").glob("*.md")}


def documented():
    return [
        each
        for text in pages().values()
        for match in _TABLE.finditer(text)
        for each in listed(match)
    ]


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
