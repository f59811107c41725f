"""Finds each class's themes among its best phrases, and names them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...common.arrays import Indices, Mask
from ..candidates import Candidate, candidates
from ..compared import ComparedTexts
from ..description import Row, written_forms
from ..language import Language, Words
from ..statistics.significance import FALSE_DISCOVERY_RATE, q_values
from . import grouping
from .contexts import Contexts, Usage
from .verdicts import GeneralWords, are_verdicts

# Each class's part of the first number of n-grams, within the next two.
_ALL_NGRAMS, _FEWEST_NGRAMS, _MOST_NGRAMS = 30_000, 300, 2400
# A theme needs one significant phrase. Its other wordings need only be this unlikely by chance.
_HIGHEST_P = 0.001
# A group of synonyms is a verdict as a whole if listed verdicts have this share of its weight.
_MOSTLY_LISTED = 2 / 3
# Nobody acts on a verdict, so their groups are coarse.
_ONE_VERDICT = 0.85
_REL, _CAP = 0.8, 2.5
_PHRASES_IN_A_NAME, _LONG_NAME = 3, 44


class Discovery(NamedTuple):
    # By class, and then by how many more of its texts hold them than would be expected.
    themes: list[Row]
    verdicts: list[Row]
    n_tests: int
    # The class of each group that was significant, shown or not.
    significant: list[int]


class _Group(NamedTuple):
    """Phrases of one class that say the same thing."""

    class_id: int
    is_verdict: bool
    members: list[Candidate]
    # The phrases that would best name it, in order.
    leaders: list[Words]

    @property
    def phrases(self) -> list[Words]:
        return [form for member in self.members for form in member.forms]


def discover(texts: ComparedTexts, k: int) -> Discovery:
    """Up to ``k`` themes and as many verdicts of each class."""
    n_ngrams = min(max(_ALL_NGRAMS // len(texts.classes), _FEWEST_NGRAMS), _MOST_NGRAMS)
    found = candidates(texts, n_ngrams, _HIGHEST_P)
    groups = list(
        _groups(texts, [_telling(texts, c, _distinct(own)) for c, own in enumerate(found.by_class)])
    )
    # A group is one discovery, and as significant as its best phrase. The test of its own texts
    # would flatter it, since its phrases were chosen for their counts.
    p = np.array([min(member.p for member in group.members) for group in groups])
    passed = zip(groups, q_values(p, found.n_tests).tolist(), strict=True)
    ranked = _ranked(texts, [(group, q) for group, q in passed if q < FALSE_DISCOVERY_RATE])
    n_shown: Counter[tuple[int, bool]] = Counter()
    shown = []
    for group, q in ranked:
        n_shown[group.class_id, group.is_verdict] += 1
        shown += [(group, q)] * (n_shown[group.class_id, group.is_verdict] <= k)
    themes, verdicts = [], []
    for (group, _), row in zip(shown, _rows(texts, shown), strict=True):
        (verdicts if group.is_verdict else themes).append(row)
    significant = [
        class_id for class_id, own in enumerate(found.by_class) if _stands(own, found.n_tests)
    ]
    return Discovery(themes, verdicts, found.n_tests, significant + [x.class_id for x, _ in ranked])


def _stands(own: Sequence[Candidate], n_tests: int) -> bool:
    return any(candidate.p * n_tests < FALSE_DISCOVERY_RATE for candidate in own)


def _distinct(found: Sequence[Candidate]) -> list[Candidate]:
    """Several n-grams may grow to one phrase, which stays with the best of them."""
    seen: set[Words] = set()
    kept = []
    for candidate in found:
        if forms := tuple(form for form in candidate.forms if form not in seen):
            kept.append(candidate._replace(forms=forms))
            seen.update(forms)
    return kept


def _telling(texts: ComparedTexts, class_id: int, found: list[Candidate]) -> list[Candidate]:
    """Without words such as "door", which are significant only for the company that they keep."""
    if not found:
        return found
    postings = texts.postings([x.forms for x in found], skip_denied=True)
    figures = texts.figures([class_id] * len(found), postings, [len(x.forms[0]) for x in found])
    ratios = (figures.numerator + 0.1) / (figures.denominator + 0.1)
    least = min(np.median(ratios[:100]) ** _REL, _CAP)
    return [x for x, ratio in zip(found, ratios, strict=True) if ratio >= least]


def _groups(texts: ComparedTexts, by_class: list[list[Candidate]]) -> Iterator[_Group]:
    if not any(by_class):
        return
    contexts = Contexts(texts, [[x.forms for x in own] for own in by_class])
    general = GeneralWords(texts, contexts.words)
    for class_id, own in enumerate(by_class):
        if not own:
            continue
        usage, phrases = contexts.usage(class_id), [x.forms[0] for x in own]
        roots = _content_roots(texts.language, phrases)
        themes, verdicts = _themes_and_verdicts(usage, *general.sort(phrases))
        for at, group in enumerate([*themes, *verdicts]):
            leaders = [phrases[x] for x in _leaders(usage, np.sort(group), own, roots)]
            yield _Group(class_id, at >= len(themes), [own[x] for x in np.sort(group)], leaders)


def _themes_and_verdicts(
    usage: Usage, is_listed: Mask, is_filler: Mask
) -> tuple[list[Indices], list[Indices]]:
    weights = grouping.weights(usage)
    # A phrase may be denied, or absent, throughout the sample.
    is_verdict = is_listed & (weights > 0)
    groups = grouping.synonyms(usage, np.flatnonzero(~is_filler & (weights > 0)))
    for group in groups:
        is_verdict[group] |= np.average(is_listed[group], weights=weights[group]) >= _MOSTLY_LISTED
    groups = grouping.joined(usage, [x[~is_verdict[x]] for x in groups if not is_verdict[x].all()])
    judged = are_verdicts(usage, groups, np.flatnonzero(is_verdict))
    for group, is_one in zip(groups, judged, strict=True):
        is_verdict[group] = is_one
    themes = grouping.without_ambiguous(usage, [x for x in groups if not is_verdict[x[0]]])
    return themes, grouping.synonyms(usage, np.flatnonzero(is_verdict), _ONE_VERDICT)


def _content_roots(language: Language, phrases: Sequence[Words]) -> list[set[str]]:
    content = [tuple(x for x in words if not language.is_function(x)) for words in phrases]
    return list(map(set, language.roots(content)))


def _leaders(
    usage: Usage, group: Indices, found: Sequence[Candidate], roots: Sequence[set[str]]
) -> Iterator[int]:
    """In turn, the phrase with the most evidence in the texts that the earlier ones do not tag.

    It shares no word with them. There is one to spare, in case another theme has the same name.
    """
    texts, is_untagged = usage.texts[group], np.ones(usage.texts.shape[1], dtype=np.float32)
    evidence = np.array([found[at].evidence for at in group]).round(6) / np.diff(texts.indptr)
    for _ in range(_PHRASES_IN_A_NAME + 1):
        gains = evidence * (texts @ is_untagged + 1e-3)
        best = int(gains.argmax())
        if gains[best] < 0:
            return
        yield (leader := int(group[best]))
        is_untagged[texts.indices[texts.indptr[best] : texts.indptr[best + 1]]] = 0
        evidence[[at == leader or bool(roots[at] & roots[leader]) for at in group]] = -1


def _ranked(texts: ComparedTexts, groups: list[tuple[_Group, float]]) -> list[tuple[_Group, float]]:
    excess: list[float] = []
    for batch in texts.batches([sum(x.postings for x in group.members) for group, _ in groups]):
        some = [group for group, _ in groups[batch]]
        postings = texts.postings([group.phrases for group in some], skip_denied=True)
        n_words = [min(map(len, group.phrases)) for group in some]
        figures = texts.figures([group.class_id for group in some], postings, n_words)
        excess += (figures.documents - figures.expected).round(6).tolist()
    order = sorted(range(len(groups)), key=lambda at: (groups[at][0].class_id, -excess[at]))
    return [groups[at] for at in order if excess[at] > 0]


def _rows(texts: ComparedTexts, groups: list[tuple[_Group, float]]) -> Iterator[Row]:
    """With the phrases as they are written, so that they count what their codebook will."""
    kept = [_without_redundant(texts.language, group) for group, _ in groups]
    wanted = [
        (group.class_id, x) for (group, _), own in zip(groups, kept, strict=True) for x in own
    ]
    written = dict(zip(wanted, written_forms(texts, wanted), strict=True))
    taken: set[str] = set()
    for (group, q), phrases in zip(groups, kept, strict=True):
        leaders = [written[group.class_id, words] for words in group.leaders]
        name = next(
            x for x in _names(leaders, texts.classes[group.class_id]) if x.casefold() not in taken
        )
        taken.add(name.casefold())
        forms = tuple(dict.fromkeys(written[group.class_id, words] for words in phrases))
        yield Row(group.class_id, forms, q, sum(x.postings for x in group.members), name)


def _without_redundant(language: Language, group: _Group) -> list[Words]:
    """Beside "rude", "very rude" tags nothing more. But "not clean" does beside "clean"."""
    phrases = set(group.phrases)

    def is_redundant(words: Words) -> bool:
        ends = range(len(words) + 1)
        parts = ((a, b) for a in ends for b in ends if b - a < len(words) and words[a:b] in phrases)
        return any(not any(map(language.is_negator, words[:start])) for start, _ in parts)

    return [words for words in group.phrases if words in group.leaders or not is_redundant(words)]


def _names(leaders: list[str], label: object) -> Iterator[str]:
    """The best name, and then others for when it is taken."""
    n = _PHRASES_IN_A_NAME - (len(", ".join(leaders[:_PHRASES_IN_A_NAME])) > _LONG_NAME)
    yield (name := ", ".join(leaders[:n]))
    yield from (", ".join([*leaders[: n - 1], last]) for last in leaders[n:])
    while True:
        yield (name := f"{name} ({label})")
