"""A phrase as a user types it, to the tokens to look for."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ... import _core
from ...analyzer import Analyzer, require_words
from ...reading import wordlists

# Stands between two tokens where the text may have a sentence end.
SENTENCE_END = ""

# Takes the place of a star while the phrase is analyzed. No stop list or stemmer acts on a word
# that ends like this.
_ENDING = "qzqx"
# Unicode counts these as punctuation, but like the symbols they change what a word means.
_SIGNS = "#%‰&@*§＃％＆＠٪"
_EMOTICON_LABELS = ("EMO_POS", "EMO_NEG", "EMO_NEUTRAL")
# How much commoner than a word those that are stemmed to it must be, for it to be read as their
# stem. "pleas" is "please", but "experiment" is not "experimental". A stop word finds nothing as
# itself, so it takes less: "on" is "one".
_STEM_ODDS, _STOP_WORD_ODDS = 10, 0.01
# Each step that can remove a whole phrase, the value that keeps it, and what the phrase then is.
_REMOVERS: list[tuple[str, Any, str]] = [
    ("stop_words", None, "stop words"),
    ("negation", False, "negators, which only mark the words after them"),
    ("urls", "split", "a URL or an address"),
    ("emoji", True, "emoji"),
    ("emoticons", "keep", "emoticons"),
    ("punctuation", True, "punctuation"),
    ("html", False, "markup"),
]


class Token(NamedTuple):
    """One token of a phrase. The text must have the signs ``before`` and ``after`` at its edges."""

    word: str
    is_prefix: bool = False
    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        return f"{self.before}{self.word}{'*' * self.is_prefix}{self.after}"


def phrase_list(phrases: Any, name: str) -> list[str | Sequence[str]]:
    """The phrases of an option such as ``any_of``."""
    if isinstance(phrases, str | bytes) or not isinstance(phrases, Iterable):
        raise TypeError(f"{name} must be a list of phrases, not {phrases!r:.60}.")
    if not (listed := list(phrases)):
        raise ValueError(f"{name} must have at least one phrase.")
    return listed


def phrase_sets(
    sets: Iterable[Iterable[str | Sequence[str]]],
    analyzer: Analyzer,
    negators: Iterable[str] = (),
    name: str = "phrase",
) -> _core.PhraseSets:
    """Sets of phrases, each as ``find`` takes it, for the core to match.

    With ``negators``, a mention does not count if one of them stands within the two tokens before
    it, in its clause, unless the phrase holds a negator itself.
    """
    parsed = [[x for phrase in own for x in parse(phrase, analyzer, name)] for own in sets]
    return _core.PhraseSets(parsed, sorted(negators))


def has_signs(phrases: Iterable[str | Sequence[str]], analyzer: Analyzer) -> bool:
    runs = (run for phrase in phrases for run in parse(phrase, analyzer))
    return any(token.before or token.after for run in runs for token in run)


def parse(
    phrase: str | Sequence[str], analyzer: Analyzer, name: str = "phrase"
) -> list[tuple[Token, ...]]:
    """The runs of tokens that match ``phrase``. There is one, unless a starred word has a stem.

    >>> [" ".join(map(str, x)) for x in parse("50% Refund*", Analyzer())]
    ['50% refund*']
    >>> [" ".join(map(str, x)) for x in parse("noisy* rooms", Analyzer("saig"))]
    ['noisy* room', 'noisi room']
    """
    if not isinstance(phrase, str):
        return [tuple(map(Token, phrase_tokens(phrase, analyzer, name)))]
    return list(_parse_text(phrase, analyzer, name))


# A codebook's phrases are looked for several times in one call.
@lru_cache(maxsize=4096)
def _parse_text(phrase: str, analyzer: Analyzer, name: str) -> list[tuple[Token, ...]]:
    marked = phrase
    for start, end in reversed(list(_signs(phrase, analyzer))):
        if phrase[start:end] == "*" and start and _is_letter(phrase[start - 1]):
            marked = f"{marked[:start]}{_ENDING} {marked[end:]}"
    if marked != phrase:
        # The start of a word is no misspelling.
        analyzer = analyzer.replace(spelling=False)
    words = phrase_tokens(marked, analyzer, name)
    tokens = list(map(Token, words))
    places = [at for at, word in enumerate(words) if word != SENTENCE_END]
    for start, end in _signs(marked, analyzer):
        # A term stands as it is, with whatever signs it has.
        if [words[at] for at in places] != analyzer(marked):
            break
        signs, n_before = marked[start:end], len(analyzer(marked[:start]))
        if analyzer(_first_word(marked[:start][::-1])[::-1]):
            tokens[places[n_before - 1]] = tokens[places[n_before - 1]]._replace(after=signs)
        elif analyzer(_first_word(marked[end:])):
            tokens[places[n_before]] = tokens[places[n_before]]._replace(before=signs)
    choices = [_starred(x, analyzer) if marked != phrase else [x] for x in tokens]
    return list(itertools.product(*filter(None, choices)))


def _starred(token: Token, analyzer: Analyzer) -> list[Token]:
    """What may stand for ``token``. Nothing does for a star after a one-character word: 退款*."""
    if not token.word.endswith(_ENDING):
        return [token]
    start = token.word.removesuffix(_ENDING)
    word = start.removeprefix("NOT_")
    if not word:
        return []
    # Stemming may rewrite or remove the end of what was typed, as in "noisy" and "noisi".
    stems = [start.removesuffix(word) + x for x in analyzer([word])] if analyzer.stem else []
    others = [token._replace(word=stem) for stem in stems if not stem.startswith(start)]
    return [token._replace(word=start, is_prefix=True), *others]


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _signs(phrase: str, analyzer: Analyzer) -> Iterator[tuple[int, int]]:
    """The start and end of each run of signs at a word's edge that ``analyzer`` drops."""

    def is_sign(at: int) -> bool:
        # As in ".NET" and "-5".
        leads = phrase[at] in ".-" and not phrase[:at][-1:].strip()
        return leads or phrase[at] in _SIGNS or unicodedata.category(phrase[at])[0] == "S"

    def is_spaced(character: str) -> bool:
        """Whether it is a letter of a script with spaces, in which a sign may be inside a word."""
        return bool(character) and _is_letter(character) and len(analyzer(character * 2)) < 2

    if phrase.replace(" ", "").isalnum():
        return
    for is_run, run in itertools.groupby(range(len(phrase)), is_sign):
        if not is_run:
            continue
        places = list(run)
        start, end = places[0], places[-1] + 1
        is_inside = is_spaced(phrase[:start][-1:]) and is_spaced(phrase[end : end + 1])
        if not is_inside and analyzer(f"{phrase[:start]} {phrase[end:]}") == analyzer(phrase):
            yield start, end


def _first_word(text: str) -> str:
    return "".join(itertools.takewhile(_is_letter, text))


def phrase_tokens(
    phrase: str | Sequence[str], analyzer: Analyzer, name: str = "phrase"
) -> tuple[str, ...]:
    """The tokens of ``phrase``, spelt as in terms. ``name`` is its parameter, for errors.

    A list of tokens stays as it is. So does a term, which analyzing again would change.

    >>> phrase_tokens("Mr. Smith's Wi-Fi", Analyzer())
    ('mr', '', "smith's", 'wi', 'fi')
    >>> [phrase_tokens(x, Analyzer("saig")) for x in ["never loved", "NOT_love", "pleas"]]
    [('NOT_love',), ('NOT_love',), ('pleas',)]
    """
    require_words(analyzer, "Finding a phrase")
    if isinstance(phrase, list | tuple) and all(isinstance(token, str) for token in phrase):
        if not phrase or not all(phrase):
            raise ValueError(f"{name} must have at least one token, and none that is empty.")
        return tuple(phrase)
    if not isinstance(phrase, str):
        raise TypeError(f"{name} must be a str or a list of str tokens, not {phrase!r:.60}.")
    words = phrase.split()
    if any(_is_label(word, analyzer) for word in words) or _are_stems(words, analyzer):
        return tuple(words)
    sentences = analyzer.split(phrase)
    if not sentences:
        raise ValueError(f"{name} {phrase!r:.60} has no tokens. {_cause(phrase, analyzer)}")
    return tuple(token for tokens in sentences for token in [SENTENCE_END, *tokens])[1:]


def _is_label(word: str, analyzer: Analyzer) -> bool:
    """Whether a step of ``analyzer`` writes ``word``, which no text gives by its own spelling."""
    return bool(
        (word.startswith("NOT_") and analyzer.negation)
        or (word in _EMOTICON_LABELS and analyzer.emoticons == "label")
        or (word in ("URL", "EMAIL") and analyzer.urls == "label")
    )


def _are_stems(words: list[str], analyzer: Analyzer) -> bool:
    """Whether ``words`` are likelier a stemmed term than text. Only word frequencies can tell."""
    changed = [word for word in words if analyzer(word) != [word]] if analyzer.stem else []
    if not changed:
        return False
    if isinstance(spelling := analyzer.spelling, dict):
        frequencies = spelling
    elif analyzer.stem in ("porter", "english"):
        frequencies = _english()
    else:
        return False
    stemmer, is_likely = Analyzer(stem=analyzer.stem), False
    for word in changed:
        # Stemming rewrites at most the last two letters that it keeps. Porter's leaves "hotel'".
        start = word[: max(len(word) - 2, 1)]
        kin = [other for other in frequencies if other.startswith(start) and other != word]
        kin += [f"{word}s"] * (word.endswith("'") and not word.endswith("s'"))
        sources = [other for other, stem in zip(kin, stemmer(kin), strict=True) if stem == word]
        sources = [other for other in sources if analyzer([other]) == [word]]
        if not sources:
            return False
        odds = _STEM_ODDS if analyzer(word) else _STOP_WORD_ODDS
        as_stem = sum(frequencies.get(other, 0) for other in sources)
        is_likely |= as_stem >= odds * frequencies.get(word, 0)
    return is_likely


@cache
def _english() -> dict[str, float]:
    return dict(wordlists.english_frequencies())


def _cause(phrase: str, analyzer: Analyzer) -> str:
    if not phrase.strip():
        return "It is empty."
    if analyzer.preset == "sklearn" and not analyzer.replace(stop_words=None)(phrase):
        return "The 'sklearn' analyzer keeps only words of two or more letters. Use 'review'."
    lenient = analyzer.replace(spelling=False)
    for step, value, what in _REMOVERS:
        lenient = lenient.replace(**{step: value})
        if lenient(phrase):
            return f"The analyzer drops {what}. Use one with {step}={value!r}."
    return "Marks such as these only separate tokens. Add a word."
