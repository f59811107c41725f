"""Labels that show users' text as it is, in any script."""

import unicodedata
import warnings
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from ...common import escaping

_LONGEST = 34
_NO_GLYPH = "□"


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


def find_fonts(labels: Iterable[Text]) -> None:
    """Adds installed fonts for the characters that need them, and warns of those that have none."""
    if lacking := sorted(set().union(*map(_add_fonts, labels))):
        names = (unicodedata.name(c, "UNNAMED").split()[0] for c in lacking if c.isalpha())
        kinds = [*dict.fromkeys(names), *["symbols"] * (not all(map(str.isalpha, lacking)))]
        warnings.warn(
            f"No installed font has some characters of this plot ({', '.join(kinds)}), so each is "
            f"drawn as {_NO_GLYPH}. Install a font for them, such as Noto, and clear Matplotlib's "
            "cache. An HTML page needs neither, since it uses the browser's fonts.",
            stacklevel=5,
        )


def _add_fonts(label: Text) -> set[str]:
    """Returns the visible characters that no font has."""
    if label.get_text().isascii():
        return set()
    own = font_manager.get_font(font_manager.findfont(label.get_fontproperties()))
    missing = (c for c in label.get_text() if c != "\n" and not own.get_char_index(ord(c)))
    families = {c: _family_with(c) for c in missing}
    label.set_fontfamily([*label.get_fontfamily(), *dict.fromkeys(filter(None, families.values()))])
    lacking = {c for c, family in families.items() if family is None}
    visible = {c for c in lacking if unicodedata.category(c) != "Cf"}
    label.set_text(
        label.get_text().translate({ord(c): _NO_GLYPH * (c in visible) for c in lacking})
    )
    return visible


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
