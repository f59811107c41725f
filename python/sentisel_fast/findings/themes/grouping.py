"""From one class's phrases to groups that say the same thing. A group is an array of positions."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from ...common.arrays import Indices
from .contexts import Usage, Vectors, unit

# Two groups join if the cosine of their contexts is above this, plus the share of the class that
# they would tag. So the pieces of a small theme join more easily than two large themes do.
_LEAST_COSINE, _COST_OF_SHARE = 0.25, 1.1
# A phrase stays if this many times as many of its sentences resemble its theme as any one other.
_LEAD, _NEARLY_ALL = 2, 0.7
# The class's best phrases always stay: "dirty" is said of many things, but is the heart of a theme.
_NEVER_DROPPED = 20
# A theme with a smaller share of the class, or fewer texts, is no rival.
_RIVAL_SHARE, _RIVAL_TEXTS = 0.02, 20


def synonyms(usage: Usage, phrases: Indices, distance: float) -> list[Indices]:
    """Groups of ``phrases`` by average linkage."""
    if len(phrases) < 2:
        return [phrases] * len(phrases)
    vectors = usage.meanings[phrases]
    distances = (1 - squareform(vectors @ vectors.T, checks=False)).clip(0)
    labels = hierarchy.fcluster(hierarchy.linkage(distances, "average"), distance, "distance")
    return [phrases[labels == label] for label in np.unique(labels)]


def joined(usage: Usage, groups: list[Indices]) -> list[Indices]:
    """Joins the two groups that are most alike, for as long as any two are alike enough."""
    if len(groups) < 2:
        return groups
    members = dict(enumerate(groups))
    sums, tags = summed_contexts(usage, groups), _tags(usage, groups)
    centres, is_open = unit(sums), np.ones(len(groups), dtype=bool)

    def scores_of(group: int) -> Vectors:
        scores = np.where(is_open, centres @ centres[group], -1)
        scores[group] = -1
        # A share only lowers a score, so most pairs need none.
        near = np.flatnonzero(scores > _LEAST_COSINE)
        scores[near] -= _COST_OF_SHARE * (_count(tags[near] | tags[group]) / usage.texts.shape[1])
        return scores

    scores = np.array([scores_of(group) for group in members])
    while scores.flat[best := scores.argmax()] > _LEAST_COSINE:
        kept, other = divmod(int(best), len(groups))
        members[kept] = np.concatenate([members[kept], members.pop(other)])
        sums[kept] += sums[other]
        tags[kept] |= tags[other]
        centres[kept] = unit(sums[kept])
        is_open[other], scores[other], scores[:, other] = False, -1, -1
        scores[kept] = scores[:, kept] = scores_of(kept)
    return list(members.values())


def sharpened(usage: Usage, groups: list[Indices], spare: Indices) -> list[Indices]:
    """Each sentence votes for the theme that it resembles most.

    A phrase whose sentences often vote for another, as those of "walls" do, is dropped. A ``spare``
    phrase joins the theme that nearly all of its sentences vote for.
    """
    fewest = max(_RIVAL_SHARE * usage.texts.shape[1], _RIVAL_TEXTS)
    rivals = np.flatnonzero(sizes(usage, groups) > fewest)
    if len(rivals) < 2:
        return groups
    centres = unit(summed_contexts(usage, [groups[at] for at in rivals]))
    nearest = (usage.sentence_words @ (usage.word_vectors @ centres.T)).argmax(axis=1)
    ballots = np.eye(len(rivals), dtype=np.float32)[nearest]
    # An answer of one word, such as "Price", has no context to go by.
    ballots[np.diff(usage.sentence_words.indptr) < 2] = 0
    votes = usage.sentences @ ballots
    kept = list(groups)
    for column, at in enumerate(rivals):
        own = votes[groups[at]]
        leads = own[:, column] >= _LEAD * np.delete(own, column, axis=1).max(axis=1)
        # Cold food is mostly late too. If even its best phrases lose, a theme stays whole.
        is_best = groups[at] < _NEVER_DROPPED
        leads |= is_best | (is_best.any() and not leads[is_best].any())
        is_sure = votes[spare, column] > _NEARLY_ALL * votes[spare].sum(axis=1)
        kept[at] = np.concatenate([groups[at][leads], spare[is_sure]])
    return [group for group in kept if len(group)]


def weights(usage: Usage) -> Vectors:
    """A common phrase's vector is surer than a rare one's, but must not stand for its group."""
    return np.asarray(np.sqrt(np.diff(usage.texts.indptr)), dtype=np.float32)


def sizes(usage: Usage, groups: list[Indices]) -> NDArray[np.int64]:
    """The sampled texts that hold any phrase of each group."""
    return _count(_tags(usage, groups))


def summed_contexts(usage: Usage, groups: list[Indices]) -> Vectors:
    weighted = weights(usage)[:, None] * usage.contexts
    sums = [weighted[group].sum(axis=0) for group in groups]
    return np.array(sums).reshape(len(groups), weighted.shape[1])


def _tags(usage: Usage, groups: list[Indices]) -> NDArray[np.uint64]:
    """A row for each group, with a bit for each text that holds any of its phrases."""
    offsets, texts = usage.texts.indptr, usage.texts.indices
    tags = np.zeros((len(groups), -(-usage.texts.shape[1] // 64)), dtype=np.uint64)
    for bits, group in zip(tags, groups, strict=True):
        is_tagged = np.zeros(64 * len(bits), dtype=bool)
        for phrase in group:
            is_tagged[texts[offsets[phrase] : offsets[phrase + 1]]] = True
        bits[:] = np.packbits(is_tagged).view(np.uint64)
    return tags


def _count(tags: NDArray[np.uint64]) -> NDArray[np.int64]:
    return np.asarray(np.bitwise_count(tags).sum(axis=-1, dtype=np.int64))
