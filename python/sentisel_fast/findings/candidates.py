"""Each class's best n-grams, tested and grown to whole phrases."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import checks
from .compared import ComparedTexts
from .language import Language, Words
from .result_types import Background

# By default a term needs this many texts, and one in so many of the smallest class.
_LEAST_DF, _TEXTS_PER_DF = 5, 2000
# A function word stays at a phrase's end only if without it less than this share of evidence does.
_EVIDENCE_KEPT = 0.7
# Function words alone are tested only in a class that has fewer other n-grams than this.
_FEW_NGRAMS = 40
# The texts in which an n-gram grows, and the room that each takes, in postings.
_GROWN_IN, _POSTINGS_PER_OCCURRENCE = 40, 16
# An n-gram stays beside the phrase that it grew to if that has most of its texts, and so can name
# the row, but less than this share.
_TEXTS_KEPT = 0.75
# Once "very clean" has passed, "clean" needs only this p-value, and a ratio likely to be over 1.5.
_PLAIN_P, _PLAIN_EVIDENCE = 0.001, 1
_CLASSES_DRAWN = 12


class Candidate(NamedTuple):
    """A whole phrase that may stand out in a class. The figures are those of its n-gram."""

    # They differ in their inflections and negators. The first is the commonest whole one.
    forms: tuple[Words, ...]
    # About how many of the class's texts hold the first form, and how many of all hold any.
    documents: float
    postings: int
    evidence: float
    p: float


class Candidates(NamedTuple):
    # For each class, the best first.
    by_class: list[list[Candidate]]
    n_tests: int
    background: Background


class _Ngram(NamedTuple):
    class_id: int
    words: Words
    # In all classes, if it is known.
    df: int = 0


def candidates(texts: ComparedTexts, n: int, highest_p: float = 0) -> Candidates:
    """From the best ``n`` n-grams of each class. About a third of them give a candidate.

    Those that chance gives about once in a class are left out, unless they pass ``highest_p``.
    """
    options, language, limits = texts.options, texts.language, texts.limits
    default_df = max(_LEAST_DF, int(texts.sizes.min()) // _TEXTS_PER_DF)
    min_df = default_df if options.min_df is None else options.min_df
    wanted = checks.df_range(min_df, options.max_df, int(texts.sizes.sum()))
    n_terms, terms, class_ids, dfs, drawn = texts.strata.screen(
        texts.tokenized.corpus, options.ngram_range, wanted, n, limits
    )
    by_class: list[list[_Ngram]] = [[] for _ in texts.classes]
    for class_id, term, df in zip(class_ids, terms.strings().tolist(), dfs, strict=True):
        by_class[class_id].append(_Ngram(class_id, tuple(term.split(" ")), df))
    ngrams = [ngram for own in by_class for ngram in _readable(own, language)]
    tested: list[dict[Words, Candidate]] = [{} for _ in texts.classes]
    for ngram, candidate in _in_batches(texts, ngrams):
        if candidate.p < max(1 / n_terms, highest_p):
            tested[ngram.class_id][ngram.words] = candidate
    best = [_without_padded(own, language) for own in tested]
    return Candidates(best, n_terms * len(best), _background(texts, drawn, best))


def with_plain_forms(texts: ComparedTexts, found: Candidates) -> Candidates:
    """Adds "clean" for "very clean", if it stands out too, though by much less."""
    language, wanted = texts.language, []
    for class_id, own in enumerate(found.by_class):
        known = {x.forms[0] for x in own}
        plain = dict.fromkeys(language.without_intensifier(x.forms[0]) for x in own)
        wanted += [_Ngram(class_id, words) for words in plain if words not in known]
    by_class = [list(own) for own in found.by_class]
    for ngram, x in _in_batches(texts, wanted):
        if x.forms[:1] == (ngram.words,) and x.p < _PLAIN_P and x.evidence > _PLAIN_EVIDENCE:
            by_class[ngram.class_id].append(x)
    return found._replace(by_class=by_class)


def _in_batches(texts: ComparedTexts, ngrams: list[_Ngram]) -> Iterator[tuple[_Ngram, Candidate]]:
    # Classes share many n-grams, whose postings are then listed once.
    ngrams = sorted(ngrams, key=lambda ngram: ngram.words)
    sizes = [x.df + min(x.df, _GROWN_IN) * _POSTINGS_PER_OCCURRENCE for x in ngrams]
    for batch in texts.batches(sizes):
        yield from zip(ngrams[batch], _tested(texts, ngrams[batch]), strict=True)


def _readable(ngrams: list[_Ngram], language: Language) -> list[_Ngram]:
    whole = (x for x in ngrams if not language.dangles(x.words))
    telling = [x for x in whole if not language.says_nothing(x.words)]
    if len(telling) >= _FEW_NGRAMS:
        return telling
    return telling + [x for x in ngrams if language.says_nothing(x.words)][:_FEW_NGRAMS]


def _tested(texts: ComparedTexts, ngrams: list[_Ngram]) -> list[Candidate]:
    language, limits = texts.language, texts.limits
    class_ids, seeds = [x.class_id for x in ngrams], [x.words for x in ngrams]
    postings = texts.postings([[seed] for seed in seeds])
    figures = texts.figures(class_ids, postings, list(map(len, seeds)))
    samples = texts.strata.samples(class_ids, postings, [_GROWN_IN] * len(seeds), limits)
    grown = _core.grow(texts.tokenized.corpus, seeds, samples, language, limits)
    columns = (
        figures.documents.tolist(),
        map(len, postings),
        figures.evidence.tolist(),
        figures.p.tolist(),
    )
    found = []
    for ngram, (shares, is_denied), documents, *rest in zip(ngrams, grown, *columns, strict=True):
        # A longer phrase is a template that was too rare to be learnt as boilerplate.
        forms = [tuple(words) for words, _ in shares if len(words) < language.long]
        forms = [words for words in forms if not language.has_id(words)]
        agreeing = sum(share for _, share in shares)
        if language.says_nothing(ngram.words):
            # What function words grow to is a candidate by its own words.
            forms = [words for words in forms if language.says_nothing(words)]
        elif forms and not is_denied and shares[0][1] > 0.5 and agreeing < _TEXTS_KEPT:
            forms.append(ngram.words)
        # A lone character is mostly part of longer words, which are candidates themselves.
        whole = tuple(words for words in forms if not language.is_character(words))
        found.append(Candidate(whole, documents * shares[0][1] if whole else 0, *rest))
    return found


def _without_padded(tested: dict[Words, Candidate], language: Language) -> list[Candidate]:
    """The best first, less those such as "very rude" that say no more than a part of them."""

    def is_padded(words: Words, candidate: Candidate) -> bool:
        if len(words) == 1 or language.says_nothing(words):
            return False
        parts = filter(None, map(tested.get, language.trimmings(words)))
        return any(x.forms and x.evidence >= _EVIDENCE_KEPT * candidate.evidence for x in parts)

    kept = [x for words, x in tested.items() if x.forms and not is_padded(words, x)]
    return sorted(kept, key=lambda x: -round(x.evidence, 6))


def _background(
    texts: ComparedTexts, cells: NDArray[np.uint32], best: list[list[Candidate]]
) -> Background:
    """``cells`` has the place, the class and the DF of each cell of a sample of terms."""
    places, class_ids, dfs = cells.reshape(-1, 3).T

    def sums(weights: NDArray[np.uint32]) -> NDArray[np.int64]:
        return np.bincount(places, weights).astype(np.int64)

    largest = sorted((at for at, own in enumerate(best) if own), key=lambda at: -texts.sizes[at])
    drawn = sorted(largest[:_CLASSES_DRAWN])
    return Background(sums(dfs), {at: sums(dfs * (class_ids == at)) for at in drawn})
