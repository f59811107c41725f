"""Keeps terms and labels plain text, wherever they are written."""

import re
from html import escape as _escape_html

# Control characters, lone surrogates, line separators, and marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")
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
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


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
