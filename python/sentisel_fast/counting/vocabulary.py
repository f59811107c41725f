"""A vectorizer's vocabulary, as users fix it and see it."""

import warnings
from collections.abc import Iterable, Mapping

import numpy as np

from .. import _core
from ..analyzer import Analyzer, compiled
from ..common.inputs import in_memory
from . import matrices

_TERMS_SHOWN = 10


def attributes_but_vocabulary(vectorizer: object) -> list[str]:
    """For ``dir``. A notebook reads all that it lists, and ``vocabulary_`` is slow to build."""
    return [x for x in object.__dir__(vectorizer) if x != "vocabulary_" and hasattr(vectorizer, x)]


def fixed_terms(vocabulary: Mapping[str, int] | Iterable[str]) -> _core.Terms:
    """In the order of their columns."""
    if isinstance(vocabulary, str):
        raise TypeError("vocabulary must be a list of terms, not one str.")
    if isinstance(vocabulary, Mapping):
        if sorted(vocabulary.values()) != list(range(len(vocabulary))):
            raise ValueError("The columns in vocabulary must be 0, 1, 2 and so on, each once.")
        terms = sorted(vocabulary, key=vocabulary.__getitem__)
    else:
        terms = sorted(vocabulary) if isinstance(vocabulary, set | frozenset) else list(vocabulary)
    if not all(isinstance(term, str) for term in terms):
        raise TypeError("Every term of vocabulary must be a str.")
    if not terms or len(set(terms)) < len(terms):
        raise ValueError("vocabulary must have at least one term, and none twice.")
    return _core.Terms.from_list(terms)


def warn_of_unmatchable(
    terms: _core.Terms, analyzer: Analyzer, ngram_range: tuple[int, int], limits: _core.Limits
) -> None:
    """Names the terms that no text can give: those that their own spelling does not give."""
    # These steps turn other words into a term, whatever they make of the term itself.
    plain = analyzer.replace(stem=None, spelling=False, negation=False)
    if analyzer.stem:
        plain = plain.replace(stop_words=None)
    strings, transformer = (
        terms.strings(),
        _core.Transformer(compiled(plain), terms, ngram_range, limits),
    )
    found = matrices.build(transformer, in_memory(strings), len(terms), limits).diagonal()
    marks = ["NOT_"] * analyzer.negation + ["EMO_"] * (analyzer.emoticons == "label")
    marks += ["URL", "EMAIL"] * (analyzer.urls == "label")
    lost = [x for x in strings[np.flatnonzero(found == 0)] if not any(m in x for m in marks)]
    if lost:
        more = f" and {len(lost) - _TERMS_SHOWN:,} more" * (len(lost) > _TERMS_SHOWN)
        warnings.warn(
            f"No text can match these entries of vocabulary, so their columns will be zeros: "
            f"{', '.join(map(repr, lost[:_TERMS_SHOWN]))}{more}. Write each as the analyzer "
            f"tokenizes it, with as many words as ngram_range={ngram_range} allows.",
            stacklevel=4,
        )
