"""``tag``: which of a codebook's themes each text holds."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ... import _core
from ...analyzer import Analyzer, as_analyzer, compiled, require_words
from ...common import labels, resources
from ...common.arrays import Mask
from ...common.inputs import spread_sample
from ...corpus import Corpus, file_set
from ...counting.documents import Reading, open_documents
from ...counting.tokenized import Tokenized
from ...output import frame
from ..compared import without_addresses
from ..concordance.query import phrase_sets
from ..language import Language, common_words
from . import codebook as codebooks

if TYPE_CHECKING:
    import pandas as pd

# So many texts in memory are enough to tell their language.
_SAMPLE = 1000


def tag(
    X: Any,
    codebook: Any,
    *,
    analyzer: Analyzer | str = "review",
    n_jobs: int | None = -1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
) -> "pd.DataFrame":
    """Marks the texts that hold each theme, as ``themes`` counts them.

    Parameters
    ----------
    X : Corpus, iterable of str, or a NumPy, pandas, Polars or Arrow column
        The documents. They need no labels.
    codebook : dict, path or frame
        A dict from each theme to its phrases, or a table with the columns ``theme`` and ``phrase``.
    analyzer : Analyzer or the name of a preset
    n_jobs, memory_limit, progress
        As for ``count``.

    Returns
    -------
    DataFrame
        A column of booleans for each theme, and a row for each row of ``X``. A pandas column lends
        it its index. A denied mention, as in "not very noisy", does not count.

    Examples
    --------
    >>> tag(["So noisy!", "Not very noisy", None], {"noise": ["nois*"]})["noise"].tolist()
    [True, False, False]
    """
    tagger = Tagger(codebook, analyzer)
    with resources.limits(n_jobs, memory_limit, progress) as limits:
        if isinstance(X, Corpus):
            rows = file_set(X).open(labelled=False, every_row=True)
            parts = [tagger.tags(chunk.input, limits) for chunk in rows.chunks()]
            rows.finish()
        else:
            documents = open_documents(X).input
            if (sample := spread_sample(X, _SAMPLE)) is not None:
                tagger.learn_language(open_documents(sample).input, limits)
            parts = [tagger.tags(documents, limits)]
    tagger.warn_of_unmatched()
    empty = np.zeros(0, dtype=bool)
    table = frame({x: np.concatenate([empty, *(y[x] for y in parts)]) for x in tagger.codebook})
    return table.set_axis(X.index) if hasattr(X, "iloc") else table


class Tagger:
    """Tags one run of documents after another. The first tell which negators deny a mention."""

    def __init__(self, codebook: Any, analyzer: Analyzer | str) -> None:
        self._analyzer = as_analyzer(analyzer)
        require_words(self._analyzer, "tag")
        self.codebook = codebooks.load(codebook, self._analyzer)
        self._phrases = [[x] for phrases in self.codebook.values() for x in phrases]
        self._has_match = np.zeros(len(self._phrases), dtype=bool)
        self._concordance: _core.Concordance | None = None

    def learn_language(self, documents: _core.Input, limits: _core.Limits) -> _core.Input:
        """Returns ``documents`` again, since an input can be read only once."""
        analyzer = without_addresses(self._analyzer)
        reading = Reading(documents, lambda: ([labels.UNLABELLED], None), labelled=False)
        tokenized = Tokenized(reading, analyzer, (1, 1), limits, text=True)
        negators = Language(self._analyzer, common_words(tokenized)).negators
        sets = phrase_sets(self._phrases, self._analyzer, negators)
        self._concordance = _core.Concordance(compiled(analyzer), sets)
        return tokenized.texts(np.arange(tokenized.corpus.n_rows))

    def tags(self, documents: _core.Input, limits: _core.Limits) -> dict[str, Mask]:
        """For each theme, whether each of ``documents`` holds it."""
        if self._concordance is None:
            return self.tags(self.learn_language(documents, limits), limits)
        n_rows, postings = self._concordance.postings(documents, limits)
        self._has_match |= np.array(list(map(len, postings))) > 0
        columns, start = {}, 0
        for name, phrases in self.codebook.items():
            columns[name] = np.zeros(n_rows, dtype=bool)
            columns[name][np.concatenate(postings[start : start + len(phrases)])] = True
            start += len(phrases)
        return columns

    def warn_of_unmatched(self) -> None:
        codebooks.warn_of_unmatched(self.codebook, self._has_match.tolist())
