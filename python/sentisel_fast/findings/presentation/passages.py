"""What people wrote, made fit to show: on one line, without markup or e-mail addresses."""

import html
import re

from ..result_types import Contrast, Finding, Quote
from . import wording

_MARKUP = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(\s[^<>]*=[^<>]*)?\s*/?>|\\r|\\n")
_TAGS = re.compile(r"</?(a|b|br|div|em|font|h\d|i|img|li|ol|p|span|strong|u|ul)\b", re.IGNORECASE)
# Latin, Greek and Cyrillic. Any letter would swallow the Chinese sentence around an address.
_LETTERS = "a-zA-Z0-9\u00c0-\u052f"
_AT = re.compile("@|＠|%40|&(?:amp;)?(?:#0*64|#x40|commat);")
# A passage may end inside an address, and then its domain has no dot.
_ADDRESS = re.compile(
    rf"[{_LETTERS}_][{_LETTERS}._%+'-]{{0,63}}(?:{_AT.pattern})"
    rf"[{_LETTERS}-]+(?:[.{_LETTERS}-]{{0,255}}\.[^\W\d_\u0530-\U0010ffff]{{2,}}|(?=\.?$))"
)
_MASK = "[e-mail]"


def masked_text(text: str) -> str:
    """
    >>> masked_text("Write to a.b@example.org, not @support.")
    'Write to [e-mail], not @support.'
    """
    return _ADDRESS.sub(_MASK, text)


def masked(quote: Quote) -> Quote:
    """Without e-mail addresses. One that the match lies in, or reaches into, joins the match."""
    text = quote.left + quote.match + quote.right
    fields = tuple(masked_text(x) if isinstance(x, str) else x for x in quote.fields)
    if not _AT.search(text):
        return quote._replace(fields=fields)
    start, end = len(quote.left), len(text) - len(quote.right)
    for address in _ADDRESS.finditer(text):
        if address.start() < end and start < address.end():
            start, end = min(start, address.start()), max(end, address.end())
    left, match, right = map(masked_text, (text[:start], text[start:end], text[end:]))
    return quote._replace(left=left, match=match, right=right, fields=fields)


def readable(quote: Quote, is_html: bool) -> list[str]:
    """Its left, match and right on one line, and without markup if the texts have any."""

    def plain(text: str) -> str:
        if is_html:
            text = _MARKUP.sub(lambda x: " " if x[0][0] != "<" or _TAGS.match(x[0]) else x[0], text)
            text = re.sub(r"&(amp;)?(#?\w+;)", lambda x: html.unescape(f"&{x[2]}"), text)
        return re.sub(r"\s+", " ", text)

    left, match, right = map(plain, (quote.left, quote.match, quote.right))
    quote = masked(quote._replace(left=left, match=match, right=right))
    return [quote.left.lstrip(), quote.match, quote.right.rstrip()]


def attribution(contrast: Contrast, finding: Finding, quote: Quote) -> list[str]:
    """A quote's label, and its value in each field that was asked for."""
    classes = contrast.comparison.classes
    label = [wording.shortened(classes[finding.number], 60)] if len(classes) > 1 else []
    # The quotes of 0.2.0 have no fields.
    values = zip(contrast.trends, masked(quote).fields, strict=False)
    named = (
        f"{wording.field_name(x)} {wording.field_value(y)}" for x, y in values if y is not None
    )
    return [*label, *named]
