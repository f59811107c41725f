"""Labels that show users' text as it is, in any script."""

import unicodedata
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from ...common import escaping

_LONGEST = 34


def shortened(value: object) -> str:
    """Users' text on one line that leaves room for the plot. Paths differ at their ends."""
    text = escaping.visible(str(value))
    return text if len(text) <= _LONGEST else f"{text[:12]}…{text[13 - _LONGEST :]}"


def as_plain_text(figure: Figure) -> list[Text]:
    """Every label so far, now safe from being read as mathematics or TeX."""
    labels = [label for label in figure.findobj(Text) if label.get_text()]
    for label in labels:
        label.set(parse_math=False, usetex=False)
    return labels


def find_fonts(label: Text) -> None:
    """Adds installed fonts for the characters that need them, and names those that have none."""
    if label.get_text().isascii():
        return
    own = font_manager.get_font(font_manager.findfont(label.get_fontproperties()))
    missing = (c for c in label.get_text() if c != "\n" and not own.get_char_index(ord(c)))
    families = {c: _family_with(c) for c in missing}
    label.set_fontfamily([*label.get_fontfamily(), *dict.fromkeys(filter(None, families.values()))])
    names = {ord(c): _name(c) for c, family in families.items() if family is None}
    label.set_text(label.get_text().translate(names))


def _name(character: str) -> str:
    if unicodedata.category(character) == "Cf":
        return ""
    name = unicodedata.name(character, f"U+{ord(character):04X}")
    return f"[{name.removeprefix('EMOJI MODIFIER ').lower()}]"


@cache
def _family_with(character: str) -> str | None:
    for font in _fonts():
        if font_manager.get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return None


@cache
def _fonts() -> list[font_manager.FontEntry]:
    """Upright fonts, sans-serif first. A last resort font has only boxes, for every character."""
    usable = (
        font
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and "lastresort" not in font.name.lower().replace(" ", "")
        and "color" not in font.name.lower()
    )
    return sorted(usable, key=lambda font: ("Sans" not in font.name, len(font.name), font.name))
