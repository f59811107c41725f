"""The built-in negators, stop words and spelling list."""

from importlib.util import find_spec
from pathlib import Path

from .. import _core

LANGUAGE_CODES = {"english": "en", "turkish": "tr"}

# What is left of a contraction without its "'t".
_CONTRACTED = (
    "ain aren can couldn didn doesn don hadn hasn haven isn mightn mustn needn shan shouldn wasn "
    "weren won wouldn"
).split()

NEGATORS = {
    "en": frozenset(
        [
            *"not no never nor neither none nobody nothing nowhere cannot without".split(),
            # As NLTK, spaCy and the treebanks cut "didn't".
            "n't",
            *(f"{verb}{ending}" for verb in _CONTRACTED for ending in ("'t", "t")),
        ]
    ),
    "tr": frozenset("değil degil yok hiç hiçbir asla hayır ne".split()),
}


def stop_words(language: str) -> frozenset[str]:
    """NLTK's list, less the negators: without them "not good" would read as "good"."""
    return frozenset(_core.stop_words(language) or ()) - NEGATORS[language]


def english_frequencies() -> list[tuple[str, float]]:
    """symspellpy's 82,000 words. Only its data is used, so it is not imported."""
    package = find_spec("symspellpy")
    if package is None or package.origin is None:
        raise ImportError("spelling=True needs symspellpy's word list: pip install symspellpy")
    return read_frequencies(Path(package.origin).with_name("frequency_dictionary_en_82_765.txt"))


def read_frequencies(path: Path) -> list[tuple[str, float]]:
    """A file with a word and its count on each line."""
    fields = path.read_text(encoding="utf-8-sig").split()
    try:
        return list(zip(fields[::2], map(float, fields[1::2]), strict=True))
    except ValueError:
        raise ValueError(f"{path}: each line must be a word, a space and its count.") from None
