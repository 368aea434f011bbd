"""Keeps a plan's text from acting as Markdown, HTML, a mention or a quick action."""

import re

_PLAIN = re.compile(r"(?!.*[0-9A-Fa-f]{7})([A-Za-z]+(['-][A-Za-z]+)*|[0-9]+(\.[0-9]+)*)")
"""A word or a number that links to nothing. Seven hexadecimal digits could name a commit."""
_PUNCTUATED = r"(?P<before>\(?)(?:{})(?P<after>[.,:;)]{{0,3}})(?= |$)"
_WORD = re.compile(_PUNCTUATED.format(r"(?P<word>\S+?)"))
_SPAN_OR_WORD = re.compile(_PUNCTUATED.format(r"`(?P<span>[^`]+)`|(?P<word>\S+?)"))


def inert(text: str, has_code: bool = False) -> str:
    """One line of Markdown that shows the text, with every word that is not plain as code.

    GitLab and GitHub look for mentions and references after they have read a backslash, and
    everywhere but in code. With `has_code`, the text's own `spans` are kept.
    """
    words = (_SPAN_OR_WORD if has_code else _WORD).finditer(" ".join(text.split()))
    return " ".join(map(_inert_word, words))


def _inert_word(match: re.Match[str]) -> str:
    word, span = match["word"], match.groupdict().get("span")
    if span or not _PLAIN.fullmatch(word):
        word = as_code(span or word)
    return f"{match['before']}{word}{match['after']}"


def as_code(text: str) -> str:
    """A code span. A `|` goes between two spans, since parsers differ on escaping it in one."""
    printable = "".join(letter if letter.isprintable() else "?" for letter in text)
    return "&#124;".join(_span(part) if part else "" for part in printable.split("|"))


def _span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if text.strip() and text != text.strip("` ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"
