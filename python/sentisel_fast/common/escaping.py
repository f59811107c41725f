"""Keeps terms and labels plain text, wherever they are written."""

import re

# Control characters, lone surrogates, line separators, and marks that reorder the text around them.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]"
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
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text)


def width(text: str) -> int:
    """The columns that ``text`` takes in a terminal. Rich is slow to import, and ASCII is plain."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def latex(text: str) -> str:
    return visible(text).translate(_LATEX)


def markdown(text: str) -> str:
    """An underscore within a word is no markup, so names such as log_odds stay as they are."""
    return re.sub(
        r"[\\`*\[\]<>|~&$:@]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.", r"\\\g<0>", visible(text)
    )


def csv_field(text: str) -> str:
    """In quotes if it needs them. Spreadsheets in many countries split at semicolons too."""
    # The csv module, or a pattern, would take longer than reading a workbook does.
    needs_quotes = "," in text or '"' in text or ";" in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def spreadsheet(value: object) -> str:
    """A CSV field that is ``visible``, with an apostrophe before what would start a formula.

    >>> print(*map(spreadsheet, ["=1+1", "a,b", -2]))
    '=1+1 "a,b" -2
    """
    if isinstance(value, int | float):
        return str(value)
    text = "" if value is None else visible(str(value))
    return csv_field(f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text)
