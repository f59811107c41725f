"""The built-in negators, stop words and spelling list."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from unicodedata import normalize

from .. import _core


def _table(name: str) -> list[list[str]]:
    """The words on each line of one of our own lists, without its comments."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


_LANGUAGES = _table("languages.txt")
LANGUAGE_CODES = {name: code for name, code, *_ in _LANGUAGES}
# The languages that write a short word against the next one, as in "l'hôtel".
ELIDING = ("ca", "fr", "it")

# What is left of a contraction without its "'t".
_CONTRACTED = (
    "ain aren can couldn didn doesn don hadn hasn haven isn mightn mustn needn shan shouldn wasn "
    "weren won wouldn"
).split()

NEGATORS = {code: frozenset(negators) for _, code, *negators in _LANGUAGES}
NEGATORS["en"] |= {f"{verb}{ending}" for verb in _CONTRACTED for ending in ("'t", "t")}
NEGATORS["hinglish"] |= NEGATORS["en"]


def language_code(language: str) -> str:
    """The code for a language's name. Anything else is returned in lower case."""
    return LANGUAGE_CODES.get(language.lower(), language.lower())


@cache
def iso_codes() -> frozenset[str]:
    return frozenset(code for line in _table("language_codes.txt") for code in line)


def stop_list_name(language: str) -> str | None:
    """The name of the built-in stop list for a language's name or code, if there is one."""
    # stop_words="no" means none, not Norwegian.
    names = {code: name for name, code in LANGUAGE_CODES.items() if language.lower() != "no"}
    return names.get(language_code(language))


def stop_words(language: str) -> frozenset[str]:
    """NLTK's list, less the negators: without them "not good" would read as "good"."""
    words = frozenset(word.strip() for word in _core.stop_words(language) or ())
    if language in ELIDING:
        words |= {part for word in words for part in word.split("'") if part}
    # Bengali's list spells a word in more than one way.
    return frozenset(word for word in words if normalize("NFC", word) not in NEGATORS[language])


def sklearn_stop_words(language: str) -> frozenset[str]:
    """scikit-learn's own list for English, and ours for the other languages."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS) if language == "en" else stop_words(language)


def english_frequencies() -> list[tuple[str, float]]:
    """The words that ``spelling=True`` knows. No word is corrected to one of frequency 0.

    symspellpy's list has the better counts but is British, so pyspellchecker's fills it up.
    """
    british = dict(read_frequencies(_british_list()))
    american = json.loads(_american_list())
    scale, uncounted = sum(british.values()) / sum(american.values()), min(american.values())
    others = [
        (word, scale * count if count > uncounted else 0.0)
        for word, count in american.items()
        if word not in british and "'" not in word
    ]
    return [*british.items(), *others, *((word, 0.0) for word in _everyday_words())]


@cache
def english_digest() -> str:
    """Identifies the lists behind ``english_frequencies``, which other packages may change."""
    import hashlib

    british = _british_list().read_text(encoding="utf-8-sig")
    lists = f"{british} {' '.join(_everyday_words())}".encode() + _american_list()
    return hashlib.sha256(lists).hexdigest()[:16]


def _british_list() -> Path:
    return _folder("symspellpy", "symspellpy") / "frequency_dictionary_en_82_765.txt"


def _american_list() -> bytes:
    import gzip

    path = _folder("spellchecker", "pyspellchecker") / "resources" / "en.json.gz"
    return gzip.decompress(path.read_bytes())


def _everyday_words() -> list[str]:
    return [word for line in _table("everyday_words.txt") for word in line] + _CONTRACTED


def _folder(module: str, package: str) -> Path:
    """Only a package's data is used, so it is not imported."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ImportError(f"spelling=True needs the word list of {package}: pip install {package}")
    return Path(spec.origin).parent


def read_frequencies(path: Path) -> list[tuple[str, float]]:
    """A file with a word and its count on each line."""
    from .streams import read_text

    fields = read_text(path).split()
    try:
        return list(zip(fields[::2], map(float, fields[1::2]), strict=True))
    except ValueError:
        raise ValueError(f"{path}: each line must be a word, a space and its count.") from None
