"""The one pass over labelled text, which leaves rows of term counts for the solver."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, as_analyzer, compiled
from ..common import checks, splits
from ..common.arrays import Floats, Indices, Mask
from ..common.labels import Tags
from ..counting.documents import is_corpus, open_documents
from ..counting.tokenized import Tokenized
from ..counts import Counts
from ..linear import copies, training_rows
from ..linear.selection import MOST_PICKS
from ..reading.side import Column
from ..scoring.table import CountTable, require_two_classes
from .parameters import Parameters
from .pruning import LONG_PHRASE, SMALL_CORPUS, SUBWORD, WORD, Pruning
from .tags import TagForm, read_tags
from .targets import Targets, class_weights, row_weights

# Added to a text's length, so that a very short text does not count as much as a whole review.
# Among few terms, a short text has even less to go on.
_PIVOT, _PIVOT_OF_FEW_TERMS = 4.0, 30.0
# Subwords make a row ten times as long. They are tried up to this many tokens × outputs.
_MOST_WORK_FOR_SUBWORDS = 50_000_000
# Many copies of a text tell no more of new texts than so many do.
FEW_COPIES = 10
# With fewer different texts, tuning would follow the noise.
_FEWEST_FOR_TUNING = 50
# The arrays that training keeps for each row and each column, and their temporary copies.
_BYTES_PER_ROW, _BYTES_PER_COLUMN = 40, 64


@dataclass(frozen=True)
class TrainingSet:
    """The rows are shuffled by their digests, so the copies of a text are side by side."""

    # A column for each counted term, and then for each subword.
    rows: _core.TrainingRows
    # For each row. `ids` are positions in the input, and `weights` average 1.
    ids: NDArray[np.uint32]
    classes: NDArray[np.uint32]
    scales: Floats
    weights: Floats
    digests: NDArray[np.uint64]
    # Equal for rows that must be held out together.
    units: NDArray[np.uint64]
    # For each column. The table's terms are those of `counts`.
    table: CountTable
    kinds: NDArray[np.uint8]

    analyzer: Analyzer
    counts: Counts
    subwords: _core.Terms
    pivot: float
    pruning: Pruning
    targets: Targets
    tag_form: TagForm | None
    # For each class or tag.
    class_weights: NDArray[np.float64]
    # What the rows' weights were divided by, or None if they have none.
    mean_weight: float | None
    text_fields: tuple[str | int, ...]
    limits: _core.Limits
    _reservation: _core.Reservation

    @classmethod
    def read(
        cls,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        parameters: Parameters,
        limits: _core.Limits,
    ) -> Self:
        tokenized, tag_form, text_fields = _tokenize(X, y, groups, parameters, limits)
        require_two_classes(tokenized.classes, tokenized.labelled)
        targets = Targets.of(tokenized.classes, tag_form)
        group_ids = None if groups is None else _group_ids(groups, tokenized)
        weights, mean_weight = None, None
        if sample_weight is not None:
            given = row_weights(sample_weight, int(tokenized.n_docs.sum()))
            mean_weight = float(given[given > 0].mean())
            weights = _by_row_id(given / mean_weight, tokenized).astype(np.float32)

        pruning = Pruning.of(tokenized, parameters.min_df, parameters.max_df)
        counts, kinds = _count_terms(tokenized, pruning)
        reservation = limits.reserve(
            2 * counts.table.nbytes
            + _BYTES_PER_COLUMN * counts.n_terms
            + _BYTES_PER_ROW * counts.table.total_docs,
            "the terms' counts",
            "Raise min_df or memory_limit.",
        )

        few_terms = (checks.k_or_all(parameters.k) or np.inf) <= MOST_PICKS
        words = training_rows.Words(
            pivot=_PIVOT_OF_FEW_TERMS if few_terms else _PIVOT,
            is_unique=counts.table.total_df() == 1,
            weights=weights,
            subwords=_wants_subwords(tokenized, counts.table, targets, parameters),
        )
        rows, subwords = training_rows.from_tokens(tokenized.last_use(), counts.table, words)
        ids, classes, scales, weights, digests = rows.headers(limits)
        table = counts.table
        if len(subwords):
            table = training_rows.count(rows, np.arange(len(rows)), classes, table, limits)
        totals = np.bincount(classes, weights, len(table.classes))
        return cls(
            *(rows, ids, classes, scales, weights, digests),
            units=splits.units(digests, None if group_ids is None else group_ids[ids]),
            table=table,
            kinds=np.pad(kinds, (0, len(subwords)), constant_values=SUBWORD),
            analyzer=tokenized.analyzer,
            counts=counts,
            subwords=subwords,
            pivot=words.pivot,
            pruning=pruning,
            targets=targets,
            tag_form=tag_form,
            class_weights=class_weights(parameters.class_weight, targets, totals),
            mean_weight=mean_weight,
            text_fields=text_fields,
            limits=limits,
            _reservation=reservation,
        )

    @cached_property
    def learnt(self) -> Mask:
        """The rows that the regressions learn from."""
        return self.first_copies(FEW_COPIES)

    @cached_property
    def n_texts(self) -> int:
        return copies.count_texts(self.digests[self.learnt])

    @property
    def can_be_tuned(self) -> bool:
        return self.n_texts >= _FEWEST_FOR_TUNING

    def first_copies(self, most: int) -> Mask:
        """The rows of positive weight that are among the first ``most`` copies of their text."""
        kept = self.weights > 0
        kept[kept] = copies.first_copies(self.classes[kept], self.digests[kept], most)
        return kept

    def table_of(self, kept: Mask) -> CountTable:
        """The counts of the ``kept`` rows. Nearly all are, so the others are subtracted."""
        if kept.all():
            return self.table
        others = np.flatnonzero(~kept)
        counts = training_rows.count(self.rows, others, self.classes, self.table, self.limits)
        return self.table.without(counts.n_docs, counts.patterns)

    def mask(self, rows: Indices) -> Mask:
        chosen = np.zeros(len(self.ids), dtype=bool)
        chosen[rows] = True
        return chosen

    def take(self, columns: Indices, kept: Mask) -> _core.TrainingRows:
        return self.rows.take(columns, kept, self.limits)


def _tokenize(
    X: Any, y: Any, groups: Any, parameters: Parameters, limits: _core.Limits
) -> tuple[Tokenized, TagForm | None, tuple[str | int, ...]]:
    """The corpus, the form of its tags if it has any, and the fields that held its text."""
    overrides = {"lowercase": parameters.lowercase, "stop_words": parameters.stop_words}
    analyzer = as_analyzer(parameters.analyzer, **overrides)
    fields = [groups] if isinstance(groups, str) else []
    if fields and not is_corpus(X):
        raise TypeError(f"groups={groups!r} names a field, which only a Corpus has. Pass a column.")
    y, tag_form = read_tags(y)
    # Every row gets an id, so that those of the mistakes are places in what `predict` gives.
    reading = open_documents(
        X, y, every_row=True, is_part=tag_form is not None, fields=fields, tags=True
    )
    ngram_range = checks.ngram_range(parameters.ngram_range)
    tokenized = Tokenized(reading, analyzer, ngram_range, limits, keep=True)
    if y is None and any(isinstance(label, Tags) for label in tokenized.classes[:1]):
        tag_form = TagForm()
    return tokenized, tag_form, reading.text_fields[0] if len(reading.text_fields) == 1 else ()


def _group_ids(groups: Any, tokenized: Tokenized) -> NDArray[Any]:
    if isinstance(groups, str) and tokenized.side is not None:
        ids = tokenized.side.columns[groups].codes
    else:
        ids, n_rows = Column.of(groups, "groups").codes, int(tokenized.n_docs.sum())
        if len(ids) not in (n_rows, tokenized.corpus.n_rows):
            raise ValueError(f"groups has {len(ids):,} values for {n_rows:,} documents.")
        ids = _by_row_id(ids, tokenized)
    if not ids.any():
        raise ValueError("groups puts every row in one group, so no row could be held out.")
    return ids


def _by_row_id(values: NDArray[Any], tokenized: Tokenized) -> NDArray[Any]:
    """Spreads the values of the rows that have a text and a label over all the rows."""
    if len(values) == tokenized.corpus.n_rows:
        return values
    spread = np.zeros(tokenized.corpus.n_rows, values.dtype)
    spread[tokenized.class_ids() >= 0] = values
    return spread


def _count_terms(tokenized: Tokenized, pruning: Pruning) -> tuple[Counts, NDArray[np.uint8]]:
    """The counts of the terms that a model may choose from, and each term's kind."""
    counts = tokenized.count(pruning.min_df, pruning.max_df, pruning.class_min_df)
    kinds = np.full(counts.n_terms, WORD, np.uint8)
    if tokenized.ngram_range[1] > 1:
        lengths = _core.TrainingRows.term_lengths(counts.table.terms, compiled(tokenized.analyzer))
        kinds = np.minimum(lengths, LONG_PHRASE)
    kept = pruning.columns(counts.table, kinds)
    return replace(counts, table=counts.table.take(kept)), kinds[kept]


def _wants_subwords(
    tokenized: Tokenized, table: CountTable, targets: Targets, parameters: Parameters
) -> bool:
    n_tokens = tokenized.corpus.n_tokens
    is_cheap = n_tokens <= SMALL_CORPUS and n_tokens * targets.width <= _MOST_WORK_FOR_SUBWORDS
    # Subwords would bring back the words that these options take out.
    keeps_words = tokenized.ngram_range[0] == 1 and table.kept is None
    return is_cheap and keeps_words and parameters.k is None and parameters.method is None
