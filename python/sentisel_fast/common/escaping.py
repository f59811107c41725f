"""Keeps terms and labels plain text, wherever they are written."""

import re
import unicodedata
from html import escape as _escape_html

# Controls that reorder the text around them.
_BIDI = {*map(chr, range(0x202A, 0x202F)), *map(chr, range(0x2066, 0x206A))}
_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    # Braces stop ligatures, and keep the previous row's \\ from taking an argument.
    | {c: f"{{{c}}}" for c in "[]*-"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
)


def visible(text: str) -> str:
    r"""With control characters spelt out, so that it stays on one line and steers nothing.

    >>> print(visible("red\x1b[31m\n"))
    red\x1b[31m\n
    """
    if text.isprintable():
        return text
    unsafe = ("Cc", "Cs", "Zl", "Zp")
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in unsafe or c in _BIDI else c for c in text
    )


def html(text: str) -> str:
    return _escape_html(visible(text))


def latex(text: str) -> str:
    return visible(text).translate(_LATEX)


def markdown(text: str) -> str:
    """An underscore within a word is no markup, so names such as log_odds stay as they are."""
    return re.sub(
        r"[\\`*\[\]<>|~&$:@]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.", r"\\\g<0>", visible(text)
    )


def spreadsheet(text: str) -> str:
    """``visible``, with an apostrophe before what a spreadsheet would take for a formula.

    >>> spreadsheet("=1+1"), spreadsheet("a=b")
    ("'=1+1", 'a=b')
    """
    text = visible(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
