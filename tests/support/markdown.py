"""Reads Markdown as GitLab and GitHub do: they parse it, and then search all but its code."""

import re

from hypothesis import strategies as st
from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PIECES = [
    *"ab1 \t\n\r*_`[](){}<>|\\&#!~:/@$%^+-.'\"=\x00\x1b\u2028\u202e\ud800é",
    *("@all", "@org/team", "#12", "!12", "GH-12", "JIRA-1", "~bug", "%v1", "&1", "$1", "defaced"),
    *("\n/merge\n", "\n/close", "```", "\\|", "<b>", "</details>", "<!--", "-->", "&#64;all"),
    *("[a](b)", "![a](b)", "[[_TOC_]]", "https://a.test", "www.a.test", "a@b.test", ":tada:"),
    *("{+a+}", "[-a-]", "$`a`$", "[issue:1]", "0123abc", "> ", "1. ", "- [ ] "),
]
HOSTILE_TEXT = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=8).map("".join)

# Mentions, references, commits, autolinks, emoji, mathematics and inline diffs.
_ACTS = re.compile(r"[@#!~%&$\[{]|[A-Za-z]-[0-9]|\b[0-9a-f]{7,}\b|://|www\.|:\w+:")
_OUR_HTML = re.compile(r"<details><summary>[\w ]+</summary>|</details>|<!-- moorings [^<>]+ -->")
_QUICK_ACTION = re.compile(r"(?m)^\s*/.*")


def cells(text):
    """What each cell of the tables' bodies shows."""
    tokens = _PARSER.parse(text)
    inline = (tokens[index + 1] for index, token in enumerate(tokens) if token.type == "td_open")
    return ["".join(part.content for part in cell.children) for cell in inline]


def acting_parts(text):
    """Whatever would do more than show text. Our own bold lines and folds do not count."""
    found = _QUICK_ACTION.findall(text)
    for token in _PARSER.parse(text):
        if token.type == "html_block" and not _OUR_HTML.fullmatch(token.content.strip()):
            found.append(token.content)
        elif token.type in ("fence", "code_block", "blockquote_open", "ordered_list_open", "hr"):
            found.append(token.type)
        is_our_bold = re.match(r"\*\*[\w ,.]+\*\*", token.content)
        for part in token.children or ():
            if part.type == "text":
                found += _ACTS.findall(part.content)
            elif part.type != "code_inline" and not (is_our_bold and "strong" in part.type):
                found.append(part.attrs.get("href", part.type))
    return found
