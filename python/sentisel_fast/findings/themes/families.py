"""In a small survey, sets of words that stand out together though each is too rare to.

The sets are made without the labels, so their tests are as honest as those of single words.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.cluster import hierarchy

from ..candidates import Candidate
from ..compared import ComparedTexts, Postings, union
from ..language import Words
from .contexts import centered, unit
from .verdicts import GeneralWords

# In more texts, words pass alone. In longer ones, words that share a text have little in common.
_MOST_TEXTS, _MOST_MEAN_WORDS = 3000, 50
_MOST_WORDS, _WORDS_PER_DIMENSION = 800, 16
_FEWEST_DIMENSIONS, _MOST_DIMENSIONS = 12, 30
# A commoner word would drown the rest of its set, and needs no help.
_HIGHEST_SHARE = 0.06
# Of a family: its words, and the mean distance between the unit vectors of its two halves.
_MOST_MEMBERS, _WIDEST = 40, 1.1
# Two sets that are each this significant are not taken as one.
_STANDS_ALONE = 1e-5
# Of a family's class, for a word to be shown.
_FEWEST_TEXTS = 3


def families(
    texts: ComparedTexts, words: list[tuple[Words, ...]], general: GeneralWords, highest_p: float
) -> tuple[list[list[list[Candidate]]], int]:
    """Each class's families, whose words have their p-value, and the number of tests.

    ``words`` are the content words, each as its inflections, commonest first.
    """
    found: list[list[list[Candidate]]] = [[] for _ in texts.classes]
    n_texts = int(texts.sizes.sum())
    if n_texts > _MOST_TEXTS or texts.lengths[texts.class_ids >= 0].mean() > _MOST_MEAN_WORDS:
        return found, 0
    words = words[:_MOST_WORDS]
    postings = texts.postings(words, skip_denied=True)
    is_general = np.logical_or(*general.sort([forms[0] for forms in words]))
    sizes = np.array(list(map(len, postings)))
    chosen = np.flatnonzero(~is_general & (sizes > 1) & (sizes < _HIGHEST_SHARE * n_texts))
    if len(chosen) < 2 * _FEWEST_DIMENSIONS:
        return found, 0
    tree = hierarchy.linkage(_latent_vectors(texts, postings)[chosen], "average")
    sets, unions = [[word] for word in chosen.tolist()], [postings[word] for word in chosen]
    pairs = tree[tree[:, 2] < _WIDEST, :2].astype(int).tolist()
    for left, right in pairs:
        sets.append(sets[left] + sets[right])
        unions.append(union([unions[left], unions[right]]))
    counts = (np.bincount(texts.class_ids[x], minlength=len(texts.classes)) for x in unions)
    class_ids = [int((own / texts.sizes).argmax()) for own in counts]
    p = texts.figures(class_ids, unions).p
    # For each set, how many separate ones within it stand alone.
    n_standing = (p < _STANDS_ALONE).astype(int)
    for at, (left, right) in enumerate(pairs, len(chosen)):
        n_standing[at] = max(n_standing[at], n_standing[left] + n_standing[right])
    p = np.where(n_standing < 2, p, 1)
    is_taken = np.zeros(len(words), dtype=bool)
    for at in np.argsort(p, kind="stable")[: np.count_nonzero(p < highest_p)]:
        if 1 < len(sets[at]) <= _MOST_MEMBERS and not is_taken[sets[at]].any():
            is_taken[sets[at]] = True
            own = texts.figures([class_ids[at]] * len(sets[at]), [postings[x] for x in sets[at]])
            family = [
                Candidate(words[word], n, len(postings[word]), evidence, p[at])
                for word, n, evidence in zip(sets[at], own.documents, own.evidence, strict=True)
            ]
            found[class_ids[at]].append([x for x in family if x.documents >= _FEWEST_TEXTS])
    return found, len(sets) * len(texts.classes)


def _latent_vectors(texts: ComparedTexts, postings: list[Postings]) -> np.ndarray:
    """Latent semantic analysis of TF-IDF. With so few texts it does better than PMI."""
    sizes = np.array(list(map(len, postings)))
    idf = np.log(texts.sizes.sum() / np.maximum(sizes, 1))
    # Sums are taken in an order that does not depend on the input's.
    columns = np.argsort(np.argsort(texts.priorities))[np.concatenate(postings)]
    values, offsets = np.repeat(idf, sizes), np.append(0, np.cumsum(sizes))
    values /= np.sqrt(np.bincount(columns, values**2) + 1e-9)[columns]
    matrix = sparse.csr_array((values, columns, offsets)).sorted_indices()
    n_dimensions = np.clip(len(sizes) // _WORDS_PER_DIMENSION, _FEWEST_DIMENSIONS, _MOST_DIMENSIONS)
    wanted = len(sizes) - n_dimensions, len(sizes) - 1
    return centered(unit(linalg.eigh((matrix @ matrix.T).toarray(), subset_by_index=wanted)[1]))
