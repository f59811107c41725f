"""The settings that turn a text into tokens."""

import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from . import _core, old_forms
from .reading import wordlists

_REVIEW: dict[str, Any] = {
    "language": "en",
    "html": True,
    "urls": "split",
    "lowercase": True,
    "nfc": True,
    "fold": True,
    "squeeze": False,
    "punctuation": True,
    "emoticons": "keep",
    "brackets": True,
    "emoji": True,
    "sentences": True,
    "syllables": False,
    "spelling": False,
    "stop_words": None,
    "negation": False,
    "negators": None,
    "stem": None,
}


class _Grammar(NamedTuple):
    """What counts as a token. The core has a grammar of the same name."""

    name: str
    fixed_steps: dict[str, Any]
    has_language_rules: bool
    stop_words: Callable[[str], frozenset[str]]
    counts_words: bool = True


_WORDS = _Grammar("review", {}, has_language_rules=True, stop_words=wordlists.stop_words)
_SKLEARN = _Grammar(
    "sklearn",
    # scikit-learn's pattern sees only runs of word characters, so it cannot take these steps.
    dict.fromkeys(["nfc", "fold", "punctuation", "brackets", "emoji", "sentences"], False)
    | {"syllables": False, "negation": False, "emoticons": "drop"},
    has_language_rules=False,
    stop_words=wordlists.sklearn_stop_words,
)
_CHAR = _SKLEARN._replace(
    name="char",
    fixed_steps=_SKLEARN.fixed_steps
    | {"urls": "split", "squeeze": False, "spelling": False, "stop_words": None, "stem": None},
    counts_words=False,
)
_GRAMMARS = {
    "review": _WORDS,
    "sklearn": _SKLEARN,
    "qer": _WORDS,
    "saig": _WORDS,
    "char": _CHAR,
    "char_wb": _CHAR._replace(name="char_wb"),
}
PRESETS = {
    "review": _REVIEW,
    "sklearn": _REVIEW | _SKLEARN.fixed_steps | {"html": False},
    "qer": _REVIEW | {"emoji": False, "sentences": False},
    "saig": _REVIEW
    | {"squeeze": True, "punctuation": False, "emoticons": "label", "emoji": False}
    | {"spelling": True, "stop_words": "english", "negation": True, "stem": "porter"},
    "char": _REVIEW | _CHAR.fixed_steps | {"html": False},
    "char_wb": _REVIEW | _CHAR.fixed_steps | {"html": False},
}
_CHOICES = {"emoticons": ("keep", "label", "drop"), "urls": ("split", "label", "drop")}
_DOTLESS_I = ("tr", "az")


class _Default:
    """Stands for the value that a step has in the preset."""

    def __repr__(self) -> str:
        return "<preset>"


_PRESET: Any = _Default()


class Analyzer:
    """Frozen settings that turn a text into tokens.

    Parameters
    ----------
    preset : {"review", "sklearn", "qer", "saig", "char", "char_wb"}
        The defaults of the steps. Below, those of ``"review"``. The last two make n-grams of
        characters, across words and within them, and take only ``html`` and ``lowercase``.
    language : str, default "en"
        An ISO 639-1 code. ``"tr"`` gives Turkish casing, ``"fr"``, ``"it"`` and ``"ca"`` end a word
        at an apostrophe, and ``"ar"`` folds Arabic. Left at ``"en"``, it follows ``stem`` or else
        ``stop_words``.
    html : bool, default True
        Resolve tags, comments, scripts, entities, and line breaks written as a backslash and an n.
    urls : {"split", "label", "drop"}, default "split"
        For URLs and e-mail addresses. ``"label"`` gives ``URL`` or ``EMAIL``.
    lowercase, nfc : bool, default True
        Lower-case the text, and compose letters with their accents.
    fold : bool, default True
        Give full-width and half-width letters their usual forms. Under ``language="ar"``, also
        merge Arabic letter variants and drop vowel marks, as Lucene does.
    squeeze : bool, default False
        Cut runs of a letter or a mark to three.
    punctuation, emoji : bool, default True
        Keep runs of ``!`` and ``?``, and emoji, as tokens.
    emoticons : {"keep", "label", "drop"}, default "keep"
        ``"label"`` gives ``EMO_POS``, ``EMO_NEG`` or ``EMO_NEUTRAL``.
    brackets : bool, default True
        Take ``))`` and ``((`` for emoticons, where they match no other bracket.
    sentences : bool, default True
        Let no n-gram bridge a sentence end or a line break.
    syllables : bool, default False
        Give a token for each Korean syllable, so that n-grams find stems under any ending.
    spelling : bool or mapping of word to frequency, default False
        Correct unknown words. True uses an English list, and changes only what is likely a typo.
    stop_words : str or list of str, optional
        A language such as ``"french"`` gives NLTK's list, less the negators.
    negation : bool, default False
        Drop each negator, and prefix ``NOT_`` to the words up to the next punctuation.
    negators : list of str, optional
        Replaces the built-in negators.
    stem : str, optional
        ``"porter"``, or a Snowball language such as ``"english"`` or ``"turkish"``.
    spelling_digest : str, optional
        Written by ``to_dict``, so that a saved analyzer warns if the English list has changed.

    Examples
    --------
    >>> Analyzer()("Won’t buy again!! 2/10 :(")
    ["won't", 'buy', 'again', '!!', '2/10', ':(']
    >>> Analyzer("saig")("I didn't love these smells, but the bottle is gorgeous")
    ['NOT_love', 'NOT_smell', 'bottl', 'gorgeou']
    """

    preset: str
    _steps: dict[str, Any]
    _hash: int
    # The digest of the English list that it was saved with, if that is not the installed one.
    _other_list: str | None = None

    def __init__(
        self,
        preset: str = "review",
        *,
        language: str = _PRESET,
        html: bool = _PRESET,
        urls: str = _PRESET,
        lowercase: bool = _PRESET,
        nfc: bool = _PRESET,
        fold: bool = _PRESET,
        squeeze: bool = _PRESET,
        punctuation: bool = _PRESET,
        emoticons: str = _PRESET,
        brackets: bool = _PRESET,
        emoji: bool = _PRESET,
        sentences: bool = _PRESET,
        syllables: bool = _PRESET,
        spelling: bool | Mapping[str, float] | None = _PRESET,
        stop_words: str | Iterable[str] | None = _PRESET,
        negation: bool = _PRESET,
        negators: Iterable[str] | None = _PRESET,
        stem: str | None = _PRESET,
        spelling_digest: str | None = None,
        **unknown: object,
    ) -> None:
        steps = {name: x for name, x in locals().items() if name in _REVIEW and x is not _PRESET}
        if not isinstance(preset, str) or preset.lower() not in PRESETS:
            hint = " For CountVectorizer's words, use 'sklearn'." if preset == "word" else ""
            raise ValueError(f"No analyzer is named {preset!r}. Choose from {list(PRESETS)}.{hint}")
        if unknown:
            raise TypeError(f"Analyzer has no step {min(unknown)!r}. It has {', '.join(_REVIEW)}.")
        preset = preset.lower()
        steps = PRESETS[preset] | {name: _checked(name, value) for name, value in steps.items()}
        _check_together(preset, steps)
        vars(self).update(preset=preset, _steps=steps, _hash=hash(tuple(steps.values())))
        is_recorded = steps["spelling"] is True and spelling_digest is not None
        if is_recorded and spelling_digest != wordlists.english_digest():
            vars(self).update(_other_list=spelling_digest)
            warnings.warn(
                "This was saved with another English spelling list than the one installed, so some "
                "words may now get other tokens. Count or train again, or install the versions of "
                "sentisel-fast, symspellpy and pyspellchecker that saved it.",
                stacklevel=2,
            )
        if steps["stem"] != PRESETS[preset]["stem"]:
            compiled(self)  # Only the core knows the stemmers' names, so it checks them now.

    def __call__(self, text: str | Sequence[str] | None) -> list[str]:
        return [token for sentence in self.split(text) for token in sentence]

    def split(self, text: str | Sequence[str] | None) -> list[list[str]]:
        """The tokens of a text, in the stretches that no n-gram leaves.

        Parameters
        ----------
        text : str, list of str or None
            A list is taken as tokens, to which only the word steps apply.

        Returns
        -------
        list of lists of str
        """
        return compiled(self).sentences(_core.Input.from_iterable([text], None), _core.Limits(1, 0))

    def replace(self, **steps: Any) -> "Analyzer":
        """A copy with other values for some steps. It uses the installed spelling list.

        Parameters
        ----------
        **steps
            Keywords of ``Analyzer``.

        Returns
        -------
        Analyzer
        """
        own: dict[str, Any] = {"preset": self.preset, **self._plain_steps()}
        return Analyzer(**own | steps)

    def to_dict(self) -> dict[str, Any]:
        """The preset and every step.

        Returns
        -------
        dict
            JSON values that ``Analyzer(**...)`` takes back.
        """
        saved = {"preset": self.preset, **self._plain_steps()}
        if self._steps["spelling"] is True:
            saved["spelling_digest"] = self._other_list or wordlists.english_digest()
        return saved

    def _plain_steps(self) -> dict[str, Any]:
        return {
            name: (dict if name == "spelling" else list)(value) if type(value) is tuple else value
            for name, value in self._steps.items()
        }

    def __getattr__(self, name: str) -> Any:
        if name not in _REVIEW:
            raise AttributeError(f"Analyzer has no attribute {name!r}")
        return self._plain_steps()[name]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"An Analyzer is frozen. Use replace({name}=...) for a changed copy.")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Analyzer)
            and self._steps == other._steps
            and self._other_list == other._other_list
            and _GRAMMARS[self.preset] is _GRAMMARS[other.preset]
        )

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        from .common import archive

        return archive.versioned(self.to_dict())

    def __setstate__(self, state: dict[str, Any]) -> None:
        from .common import archive

        Analyzer.__init__(self, **archive.current("Analyzer", state))

    def __deepcopy__(self, memo: object) -> "Analyzer":
        return self

    def __repr__(self) -> str:
        arguments = [repr(self.preset)]
        for name, value in self._steps.items():
            if value != PRESETS[self.preset][name]:
                is_long = type(value) is tuple and len(value) > 8
                shown = f"<{len(value):,} words>" if is_long else repr(getattr(self, name))
                arguments.append(f"{name}={shown}")
        if self._other_list:
            arguments.append(f"spelling_digest={self._other_list!r}")
        return f"Analyzer({', '.join(arguments)})"


def as_analyzer(analyzer: Analyzer | str, **overrides: Any) -> Analyzer:
    """What an ``analyzer=`` argument means, with each of ``overrides`` that is not None."""
    if isinstance(analyzer, str):
        analyzer = _preset(analyzer)
    elif not isinstance(analyzer, Analyzer):
        raise TypeError(
            f"analyzer must be an Analyzer or a preset's name, not {analyzer!r}. "
            "To use your own tokenizer, pass lists of tokens as the documents."
        )
    steps = {name: value for name, value in overrides.items() if value is not None}
    # New counts are made with the installed spelling list, and must not claim another.
    return analyzer.replace(**steps) if steps or analyzer._other_list else analyzer


def require_words(analyzer: Analyzer, job: str) -> None:
    """Refuses an analyzer of characters, for a ``job`` that shows words and phrases."""
    if not _GRAMMARS[analyzer.preset].counts_words:
        raise ValueError(
            f"{job} works with words, but {analyzer} makes n-grams of characters. "
            "Use analyzer='review', or count(...).top() to rank character n-grams."
        )


_preset = lru_cache(maxsize=len(PRESETS))(Analyzer)
# Pickles up to version 2 name this.
_from_dict = old_forms.analyzer_from_dict


def _checked(name: str, value: Any) -> Any:
    """``value`` in its one hashable form."""
    match name, value:
        case "language", str():
            code = re.split("[-_]", wordlists.language_code(value))[0]
            if code in wordlists.iso_codes():
                return code
            raise ValueError(
                f"language={value!r} is not a language's two-letter code (ISO 639-1), such as "
                "'en', 'tr', 'ja' or 'zh'."
            )
        case (("emoticons" | "urls"), _):
            kept, labelled, dropped = _CHOICES[name]
            value = (kept if value else dropped) if isinstance(value, bool) else value
            if value in _CHOICES[name]:
                return value
            raise ValueError(f"{name}={value!r} is not {kept!r}, {labelled!r} or {dropped!r}.")
        case "spelling", Mapping():
            _words(name, value)
            return tuple(sorted((word, float(frequency)) for word, frequency in value.items()))
        case (("spelling" | "stop_words" | "negators" | "stem"), (None | False)):
            return _REVIEW[name]
        case "stop_words", str():
            if language := wordlists.stop_list_name(value):
                return language
            raise ValueError(
                f"stop_words={value!r} is not a list of words, nor one of "
                f"{', '.join(wordlists.LANGUAGE_CODES)}."
            )
        case (("stop_words" | "negators"), Iterable()) if not isinstance(value, str):
            return _words(name, value) or (None if name == "stop_words" else ())
        case "stem", str():
            return value.lower()
    if isinstance(_REVIEW[name], bool) and isinstance(value, Hashable) and value in (True, False):
        return bool(value)
    expected = {
        "language": "a code such as 'tr'",
        "spelling": "True, False or a mapping of words to frequencies",
        "stop_words": "a language such as 'english', or a list of words",
        "negators": "a list of words",
        "stem": "'porter' or a language such as 'english'",
    }
    raise TypeError(f"{name} must be {expected.get(name, 'True or False')}, not {value!r:.60}.")


def _words(name: str, words: Iterable[Any]) -> tuple[str, ...]:
    words = list(words)
    if not all(isinstance(word, str) for word in words):
        raise TypeError(f"Every word of {name} must be a str.")
    return tuple(sorted(set(map(str, words))))


def _check_together(preset: str, steps: dict[str, Any]) -> None:
    grammar = _GRAMMARS[preset]
    ruled_out = [name for name, value in grammar.fixed_steps.items() if steps[name] != value]
    if steps["language"] in _DOTLESS_I and not grammar.has_language_rules:
        ruled_out.append("Turkish casing")
    if ruled_out:
        raise ValueError(f"The {preset!r} preset rules out {ruled_out[0]}. Start from 'review'.")
    if steps["language"] != "en":
        if steps["spelling"] is True:
            raise ValueError("The built-in spelling list is English. Pass your word frequencies.")
        if steps["negation"] and steps["negators"] is None:
            raise ValueError("Negation marking is built in for English only. Pass your negators.")


def _language_of_rules(steps: dict[str, Any]) -> str:
    """Whose casing and apostrophes apply. A stemmer or a stop list expects its own language's."""
    names = [name for name in (steps["stem"], steps["stop_words"]) if isinstance(name, str)]
    if steps["language"] == "en" and names:
        return wordlists.language_code(names[0])
    return str(steps["language"])


def _without_arabic_negators(words: Iterable[str]) -> list[str]:
    """Some stop words differ from a negator only by the marks that folding drops."""
    folded = Analyzer(language="ar")
    negators = set(folded(" ".join(wordlists.NEGATORS["ar"])))
    return [word for word in words if negators.isdisjoint(folded(word))]


@lru_cache(maxsize=16)
def compiled(analyzer: Analyzer) -> _core.Analyzer:
    """The core's form of ``analyzer``, with its word lists loaded."""
    return _core.Analyzer(_GRAMMARS[analyzer.preset].name, core_steps(analyzer))


def core_steps(analyzer: Analyzer) -> dict[str, Any]:
    """The steps as the core takes them."""
    steps, grammar = dict(analyzer._steps), _GRAMMARS[analyzer.preset]
    language = _language_of_rules(steps) if grammar.has_language_rules else "en"
    is_arabic = language == "ar" and steps["fold"]
    if isinstance(steps["stop_words"], str):
        words = grammar.stop_words(wordlists.LANGUAGE_CODES[steps["stop_words"]])
        steps["stop_words"] = _without_arabic_negators(words) if is_arabic else words
    if steps["negators"] is None:
        needed = steps["negation"] or steps["spelling"]
        steps["negators"] = wordlists.NEGATORS.get(steps["language"], ()) if needed else ()
    spelling = wordlists.english_frequencies() if steps["spelling"] is True else steps["spelling"]
    steps.update(
        turkish=language in _DOTLESS_I,
        elision=language in wordlists.ELIDING,
        arabic=is_arabic,
        verbatim=False,
        spelling=spelling or None,
        english_typos=steps["spelling"] is True,
        stop_words=list(steps["stop_words"] or ()),
        negators=list(steps["negators"]),
    )
    return steps
