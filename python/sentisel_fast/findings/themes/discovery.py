"""Finds each class's themes: chooses phrases, groups them, and ranks the groups that stand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from ...common.arrays import Indices, Mask
from ..candidates import Candidate, candidates
from ..compared import ComparedTexts, Postings, union
from ..description import Row
from ..language import Words
from ..statistics.significance import FALSE_DISCOVERY_RATE, q_values
from . import grouping, naming
from .contexts import Contexts, Usage
from .families import families
from .verdicts import GeneralWords, are_verdicts

# Each class's part of the first number of n-grams, within the next two.
_ALL_NGRAMS, _FEWEST_NGRAMS, _MOST_NGRAMS = 30_000, 300, 2400
# A theme needs one significant phrase. Its other wordings need only be this unlikely by chance.
_HIGHEST_P = 0.001
# The theme as a whole needs a one-sided p-value of 0.05.
_LEAST_Z = 1.645
# A phrase must be this many times as common in its class, or nearly as the best phrases are.
_TELLING_RATIO, _POWER_OF_USUAL_RATIO, _BEST_PHRASES = 2.5, 0.8, 100
# One with less may only join a theme that others have made, and needs this.
_WEAK_RATIO = 1.5
# Of one phrase. The rest are rare variations on a denial, as in "never closed properly".
_MOST_FORMS = 4
# The mean cosine distance within which phrases are synonyms. Nobody acts on a verdict, so their
# groups are coarser.
_SYNONYMS, _ONE_VERDICT = 0.42, 0.85
# A group of synonyms is a verdict as a whole if listed verdicts have this share of its weight.
_MOSTLY_LISTED = 2 / 3
# A character joins a theme whose phrases have this share of its texts. With less, most of the texts
# that it added would be about something else.
_OWN_SHARE = 1 / 3
# Postings stay between two steps with no reservation, if they take less of the free memory.
_SHARE_OF_MEMORY = 0.02

# The forms of one phrase.
_Forms = tuple[Words, ...]


class Discovery(NamedTuple):
    # By class, and then by how many more of its texts hold them than at the others' rate.
    themes: list[Row]
    verdicts: list[Row]
    n_tests: int
    # The class of each group that was significant, shown or not.
    significant: list[int]


class _Group(NamedTuple):
    """Phrases of one class that say the same thing."""

    row: Row
    members: list[_Forms]
    is_verdict: bool
    # That of its best phrase. A test of the whole would flatter it, as its phrases were chosen for
    # their counts.
    p: float
    # The phrases that would best name it, in order.
    leaders: list[Words]


class _Measurer:
    """Keeps its latest postings, so that groups of measured phrases need no pass of their own."""

    def __init__(self, texts: ComparedTexts) -> None:
        self._texts = texts
        self._known: dict[_Forms, Postings] = {}

    def figures(self, rows: list[Row], members: list[list[_Forms]]) -> dict[str, np.ndarray]:
        """``members`` has each row's phrases, in sets."""
        texts, parts = self._texts, [self._texts.figures([], [])]
        for batch in texts.batches([row.postings for row in rows]):
            sets = list(chain(*members[batch]))
            if not all(x in self._known for x in sets):
                self._known.clear()
                self._known = dict(zip(sets, texts.postings(sets, skip_denied=True), strict=True))
            postings = [union([self._known[x] for x in own]) for own in members[batch]]
            n_words = [min(map(len, row.phrases)) for row in rows[batch]]
            parts.append(texts.figures([row.class_id for row in rows[batch]], postings, n_words))
        if sum(x.nbytes for x in self._known.values()) > _SHARE_OF_MEMORY * texts.limits.free:
            self._known = {}
        return dict(zip(parts[0]._fields, np.concatenate(parts, axis=1), strict=True))


def discover(texts: ComparedTexts, k: int) -> Discovery:
    """Up to ``k`` themes and as many verdicts of each class."""
    n_ngrams = min(max(_ALL_NGRAMS // len(texts.classes), _FEWEST_NGRAMS), _MOST_NGRAMS)
    found, contexts = candidates(texts, n_ngrams, _HIGHEST_P), Contexts(texts)
    general = GeneralWords(texts, [forms[0][0] for forms in contexts.words])
    kin, n_tests = families(texts, contexts.words, general, _HIGHEST_P)
    n_tests += found.n_tests
    pooled = [_distinct([*x, *chain(*y)]) for x, y in zip(found.by_class, kin, strict=True)]
    measurer = _Measurer(texts)
    by_class, are_weak, characters = _telling(texts, measurer, pooled, general)
    groups: list[_Group] = []
    if any(by_class):
        contexts.learn([[x.forms for x in own] for own in by_class])
    for class_id in np.flatnonzero(list(map(len, by_class))).tolist():
        own, usage = by_class[class_id], contexts.usage(class_id)
        phrases = [x.forms[0] for x in own]
        family_of = {x.forms[0]: at for at, family in enumerate(kin[class_id]) for x in family}
        family_ids = np.array([family_of.get(phrase, -1) for phrase in phrases])
        namer = naming.Namer(texts.language, usage, own)
        kinds = *general.sort(phrases), are_weak[class_id]
        for group, is_verdict in _themes_and_verdicts(usage, family_ids, *kinds):
            members = [own[at] for at in np.sort(group)]
            sets = [x.forms for x in members]
            sets += [(x,) for x in _own_characters(members, characters[class_id])]
            row = Row(class_id, list(chain(*sets)), postings=sum(x.postings for x in members))
            p = min(x.p for x in members)
            groups.append(_Group(row, sets, is_verdict, p, namer.leaders(group)))

    ranked = _ranked(measurer, groups, n_tests)
    by_kind = groupby(ranked, lambda x: (x.is_verdict, x.row.class_id))
    shown = [group for _, own in by_kind for group in list(own)[:k]]
    rows = naming.named(texts, [x.row for x in shown], [x.leaders for x in shown])
    n_themes = sum(not group.is_verdict for group in shown)
    return Discovery(rows[:n_themes], rows[n_themes:], n_tests, [x.row.class_id for x in ranked])


def _distinct(found: Sequence[Candidate]) -> list[Candidate]:
    """Several n-grams may grow to one phrase, which stays with the most significant of them."""
    seen: set[Words] = set()
    kept = []
    for candidate in sorted(found, key=lambda x: x.p):
        if forms := tuple(form for form in candidate.forms[:_MOST_FORMS] if form not in seen):
            kept.append(candidate._replace(forms=forms))
            seen.update(forms)
    return sorted(kept, key=lambda x: -round(x.evidence, 6))


def _telling(
    texts: ComparedTexts,
    measurer: _Measurer,
    by_class: list[list[Candidate]],
    general: GeneralWords,
) -> tuple[list[list[Candidate]], list[Mask], list[dict[Words, float]]]:
    """Each class's phrases, and which are weak, as "door" is: those may only keep a cause company.

    Also its telling words of one character, such as 凉 (cold), which are never candidates, each
    with its number of texts. One may join a theme whose phrases share it.
    """
    lone = [list(filter(texts.language.is_character, _shared_words(own))) for own in by_class]
    rows = [Row(at, x.forms, postings=x.postings) for at, own in enumerate(by_class) for x in own]
    rows += [Row(at, [word]) for at, own in enumerate(lone) for word in own]
    sets = [x.forms for x in chain(*by_class)] + [(word,) for word in chain(*lone)]
    figures = measurer.figures(rows, [[x] for x in sets])
    ratios = (figures["numerator"] + 0.1) / (figures["denominator"] + 0.1)
    ends = np.cumsum([*map(len, by_class), *map(len, lone)])
    ratios_of, documents_of = np.split(ratios, ends), np.split(figures["documents"], ends)
    kept: list[list[Candidate]] = []
    are_weak: list[Mask] = []
    characters: list[dict[Words, float]] = []
    for at, own in enumerate(by_class):
        usual = np.median(ratios_of[at][:_BEST_PHRASES]) if own else 1
        least = min(usual**_POWER_OF_USUAL_RATIO, _TELLING_RATIO)
        chosen = np.flatnonzero(ratios_of[at] >= min(least, _WEAK_RATIO))
        kept.append([own[x] for x in chosen])
        are_weak.append(ratios_of[at][chosen] < least)
        is_general = np.logical_or(*general.sort(lone[at]))
        columns = lone[at], is_general, ratios_of[len(lone) + at], documents_of[len(lone) + at]
        characters.append(
            {
                (character,): n
                for (character,), is_listed, ratio, n in zip(*columns, strict=True)
                # One that is mostly part of one phrase is no word.
                if ratio >= least
                and not is_listed
                and all(2 * x.documents < n for x in own if character in x.forms[0])
            }
        )
    return kept, are_weak, characters


def _own_characters(members: Sequence[Candidate], characters: dict[Words, float]) -> list[Words]:
    return [
        word
        for word in _shared_words(members)
        if word in characters
        and sum(x.documents for x in members if word[0] in x.forms[0])
        >= _OWN_SHARE * characters[word]
    ]


def _shared_words(found: Sequence[Candidate]) -> list[Words]:
    counts = Counter(word for x in found for word in dict.fromkeys(x.forms[0]))
    return [(word,) for word, n in counts.items() if n > 1]


def _themes_and_verdicts(
    usage: Usage, family_ids: Indices, is_listed: Mask, is_filler: Mask, is_weak: Mask
) -> Iterator[tuple[Indices, bool]]:
    """Groups of phrases, and whether each is a verdict. The words of a family start together."""
    weights = grouping.weights(usage)
    # A phrase may be denied, or absent, throughout the sample.
    is_used = ~is_filler & (weights > 0)
    usable, is_verdict = np.flatnonzero(is_used & ~is_weak), is_listed & is_used
    groups = grouping.synonyms(usage, usable[family_ids[usable] < 0], _SYNONYMS)
    groups += [usable[family_ids[usable] == x] for x in np.unique(family_ids[usable]) if x >= 0]
    for group in (x for x in groups if is_listed[x].any()):
        is_verdict[group] |= np.average(is_listed[group], weights=weights[group]) >= _MOSTLY_LISTED
    groups = grouping.joined(usage, [x[~is_verdict[x]] for x in groups if not is_verdict[x].all()])
    judged = are_verdicts(usage, groups, np.flatnonzero(is_verdict))
    for group, is_one in zip(groups, judged, strict=True):
        is_verdict[group] = is_one
    themes = [group for group in groups if not is_verdict[group[0]]]
    for group in grouping.sharpened(usage, themes, np.flatnonzero(is_used & is_weak & ~is_listed)):
        yield group, False
    for group in grouping.synonyms(usage, np.flatnonzero(is_verdict), _ONE_VERDICT):
        yield group, True


def _ranked(measurer: _Measurer, groups: list[_Group], n_tests: int) -> list[_Group]:
    """Those that stand as one discovery each: themes and then verdicts, by class and best first."""
    rates = q_values(np.array([group.p for group in groups]), n_tests).tolist()
    groups = [x._replace(row=x.row._replace(q=q)) for x, q in zip(groups, rates, strict=True)]
    groups = [group for group in groups if group.row.q < FALSE_DISCOVERY_RATE]
    figures = measurer.figures([x.row for x in groups], [x.members for x in groups])
    # Beyond the rate of the other classes. The pooled rate would hide a theme of long texts, where
    # those are nearly all of its class.
    inverse_ratios = figures["denominator"] / np.maximum(figures["numerator"], 1e-9)
    excess = (figures["documents"] * (1 - inverse_ratios)).round(6)
    order = np.lexsort((-excess, [x.row.class_id for x in groups], [x.is_verdict for x in groups]))
    # A splinter of a family has the family's p-value, but may not stand out at all by itself.
    return [groups[at] for at in order if excess[at] > 0 and figures["z"][at] > _LEAST_Z]
