"""From each class's many overlapping phrases to a few rows, each a set of phrases.

Candidates are taken best first. One that holds a phrase of a row, or another inflection of it,
joins that row. One that lies inside the phrases of rows merges them, so that "great" does not hide
behind "great hotel". Any other starts a row. No step depends on how many rows will be shown.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from .candidates import Candidate, Candidates
from .description import Row
from .language import Language, Words
from .statistics.significance import FALSE_DISCOVERY_RATE, q_values

# A phrase that is this many times as common as a row's name takes the row over if the name only
# adds function words, or it has a fair part of the name's evidence, or would be among the leading
# rows by itself. Otherwise a weak word such as "room" would dissolve every finding that holds it.
_FAR_COMMONER, _LEADING_ROWS = 3, 20
_MOST_PHRASES = 12
# Negated phrases take a row over if they add more than this share to its name's texts.
_MOST_NEGATED = 1 / 3
# Function words alone make rows only in a class that has fewer than this many.
_FEW_ROWS = 5


@dataclass(eq=False)
class _Group:
    # The one that names it.
    leader: Candidate
    p: float
    members: list[Candidate] = field(default_factory=list)
    # The roots of the forms of each member by which later candidates can find it.
    indexed: list[list[Words]] = field(default_factory=list)


def significant_rows(found: Candidates, language: Language) -> list[Row]:
    """The rows of all classes that stand at the false discovery rate, by class and best first.

    A row is one discovery. Counting the many n-grams of one true phrase would lower the bar.
    """
    forms = list({form for own in found.by_class for x in own for form in x.forms})
    roots = dict(zip(forms, language.roots(forms), strict=True))
    groups = [
        (class_id, group)
        for class_id, own in enumerate(found.by_class)
        for group in _groups(own, roots, language)
    ]
    rates = q_values(np.array([group.p for _, group in groups]), found.n_tests).tolist()
    kept = [(*pair, q) for pair, q in zip(groups, rates, strict=True) if q < FALSE_DISCOVERY_RATE]
    # A variant may come to name its row, so none may lie inside another row's name.
    owners = {(class_id, x): own for class_id, own, _ in kept for x in _parts(own.leader.forms[0])}
    rows = []
    for class_id, group, q in kept:
        name, *others = _phrases(group, roots, language)
        others = [x for x in others if owners.get((class_id, x), group) is group]
        rows.append(Row(class_id, (name, *others), q, sum(x.postings for x in group.members)))
    return rows


def _groups(
    candidates: Sequence[Candidate], roots: dict[Words, Words], language: Language
) -> list[_Group]:
    merger = _Merger(roots, language)
    slight = []
    for candidate in candidates:
        if language.says_nothing(candidate.forms[0]):
            slight.append(candidate)
        else:
            merger.add(candidate)
    had_rows = bool(merger.groups)
    # "Did not" says something, but beside other rows "the" is only what is left of them.
    for candidate in slight:
        is_telling = not had_rows or any(map(language.is_negator, candidate.forms[0]))
        if len(merger.groups) < _FEW_ROWS and is_telling:
            merger.add(candidate, may_merge=False)
    return merger.groups


class _Merger:
    def __init__(self, roots: dict[Words, Words], language: Language) -> None:
        self.groups: list[_Group] = []
        self._roots, self._language = roots, language
        # By their roots: the phrases that lead groups, and the parts of those phrases.
        self._with_phrase: dict[Words, _Group] = {}
        self._with_part: dict[Words, set[_Group]] = defaultdict(set)

    def add(self, candidate: Candidate, may_merge: bool = True) -> None:
        roots = [self._roots[form] for form in candidate.forms]
        # A rare form, such as "can't get my card to work", must not tie "won't work" to "card".
        held = map(self._with_phrase.get, [*_parts(roots[0]), *roots])
        if group := next(filter(None, held), None):
            group.members.append(candidate)
            return
        inside = {group for own in roots for group in self._with_part.get(own, ())}
        around = [group for group in self.groups if group in inside] if inside else []
        if not around:
            self.groups.append(group := _Group(candidate, candidate.p))
        elif len(around) == 1 and candidate.documents < 2 * around[0].leader.documents:
            group = around[0]
        elif may_merge and self._outweighs(candidate, around[0].leader):
            group = self._merged(around, candidate)
        else:
            return
        group.members.append(candidate)
        group.indexed.append(roots)
        self._with_phrase |= dict.fromkeys(roots, group)
        for part in _parts(roots[0]):
            self._with_part[part].add(group)

    def _outweighs(self, part: Candidate, whole: Candidate) -> bool:
        """Whether ``part`` says something itself, as "time" does not beside "waste of time"."""
        if part.forms[0] == self._language.without_intensifier(whole.forms[0]):
            return True
        if part.documents < _FAR_COMMONER * whole.documents:
            return 2 * part.evidence >= whole.evidence
        is_same = _is_padding(whole.forms[0], part.forms[0], self._language)
        return is_same or len(self.groups) < _LEADING_ROWS or 4 * part.evidence >= whole.evidence

    def _merged(self, groups: list[_Group], leader: Candidate) -> _Group:
        """The first of ``groups``, which takes in the others."""
        first, *others = groups
        first.leader, first.p = leader, min(leader.p, *(group.p for group in groups))
        for group in others:
            self.groups.remove(group)
            first.members += group.members
            first.indexed += group.indexed
            for roots in group.indexed:
                self._with_phrase |= {x: first for x in roots if self._with_phrase[x] is group}
                for part in _parts(roots[0]):
                    self._with_part[part] = self._with_part[part] - {group} | {first}
        return first


def _is_padding(whole: Words, part: Words, language: Language) -> bool:
    """Whether ``whole`` only adds function words, and no negator."""
    return all(language.is_function(x) and not language.is_negator(x) for x in {*whole} - {*part})


def _one_polarity(
    group: _Group, roots: dict[Words, Words], language: Language
) -> tuple[Candidate, list[Candidate]]:
    """The leader and the members, so that one row does not count "worked" and "didn't work"."""
    negated = [x for x in group.members if any(map(language.is_negator, x.forms[0]))]
    if group.leader in negated:
        return group.leader, negated
    name = group.leader.forms[0]
    # Those that deny another inflection of the name. One that holds the name adds no texts.
    added = {
        x.forms[0]: x.documents
        for x in negated
        if roots[x.forms[0]][-1] == roots[name][-1] and name not in _parts(x.forms[0])
    }
    if sum(added.values()) > _MOST_NEGATED * group.leader.documents:
        return max(negated, key=lambda x: x.documents), negated
    return group.leader, group.members


def _phrases(group: _Group, roots: dict[Words, Words], language: Language) -> tuple[Words, ...]:
    """The leader's first form, the phrases that add texts to it, and then some that do not."""
    leader, members = _one_polarity(group, roots, language)
    name = leader.forms[0]
    forms = dict.fromkeys(
        form
        for member in (leader, *members)
        for form in member.forms
        # A weak part of the name, as "time" is of "waste of time", would only dilute the row.
        if form not in _parts(name)
        or 2 * member.evidence >= leader.evidence
        or _is_padding(name, form, language)
    )
    others = [*forms][1:]
    others.sort(key=lambda form: sum(part in forms for part in _parts(form)) > 1)
    return (name, *others)[:_MOST_PHRASES]


@lru_cache(maxsize=4096)
def _parts(words: Words) -> tuple[Words, ...]:
    """Every run of ``words``, the longest first."""
    lengths = range(len(words), 0, -1)
    return tuple(words[at : at + n] for n in lengths for at in range(len(words) - n + 1))
