"""The texts of one comparison: read and tokenized once, without boilerplate and copies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, as_analyzer, compiled, require_words
from ..common import checks
from ..common.arrays import Indices, Mask
from ..counting.documents import is_corpus, open_documents
from ..counting.tokenized import Tokenized
from ..reading.side import Column
from ..report import Report
from ..scoring.table import require_two_classes
from .concordance.query import has_signs, phrase_list, phrase_sets
from .language import Language, common_words, joined
from .repeats import counted_rows
from .result_types import Comparison
from .statistics.figures import Figures

# A phrase as `find` takes it, and the ascending rows that hold a set of them.
Phrase = str | Sequence[str]
Postings = NDArray[np.uint32]

# The arrays that have an entry for each row, at their peak, and an entry of a list of postings.
_BYTES_PER_ROW, _BYTES_PER_POSTING = 120, 12
# Boilerplate is learnt from a sample of texts with about this many words.
# The core numbers the sampled texts in 20 bits.
_SAMPLE_WORDS = 1_000_000
_BYTES_PER_SAMPLED_WORD = 24


@dataclass(frozen=True)
class Options:
    """Those of ``contrast``, checked. A side column is a field's name or a column in memory."""

    analyzer: Analyzer
    ngram_range: tuple[int, int] = (1, 4)
    within: Any = None
    source: Any = None
    near: tuple[Phrase, ...] = ()
    window: int = 5
    fields: Mapping[str, Any] = field(default_factory=dict)
    min_df: float | None = None
    max_df: float = 1.0
    title: str | None = None

    @classmethod
    def of(
        cls, analyzer: Any, near: Any = None, near_any: Any = None, fields: Any = (), **others: Any
    ) -> Self:
        """From the arguments as a user passes them."""
        given = cls(as_analyzer(analyzer), **others)
        require_words(given.analyzer, "contrast")
        checks.df_range(1 if given.min_df is None else given.min_df, given.max_df, 0)
        if near is not None and near_any is not None:
            raise TypeError("Pass near for one phrase or near_any for several, but not both.")
        phrases = [near] if near_any is None else phrase_list(near_any, "near_any")
        fields = () if fields is None else [fields] if isinstance(fields, str) else fields
        # A frame has keys too, which are its columns.
        pairs = [*dict(fields).items()] if hasattr(fields, "keys") else [(x, x) for x in fields]
        if not all(isinstance(name, str) and column is not None for name, column in pairs):
            raise TypeError(
                "fields must be names of a Corpus's fields, or a dict of names to columns, "
                "as in {'year': frame['year']}."
            )
        checked: dict[str, Any] = {
            "ngram_range": checks.ngram_range(given.ngram_range),
            "window": checks.whole_number("window", given.window),
            "near": tuple(x for x in phrases if x is not None),
            "fields": dict(pairs),
        }
        return cls(**vars(given) | checked)


class ComparedTexts:
    """A document is a row of the input. ``extra`` names more side columns to keep.

    Attributes
    ----------
    tokenized : Tokenized
        Boilerplate and whatever is not ``near`` are blanked, and only compared rows are counted.
    class_ids : int array
        Each row's position in ``classes``, or -1 if it is not compared.
    lengths, priorities : int arrays
        Each row's words, and a number that orders the rows at random, however they came.
    columns, fields : dict of Column
        Those of ``extra``, and those to keep trends for.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        options: Options,
        limits: _core.Limits,
        extra: Mapping[str, Any] = {},
        labelled: bool | None = True,
    ) -> None:
        self.options, self.limits = options, limits
        self.analyzer = without_addresses(options.analyzer)
        near = phrase_sets([options.near], options.analyzer, name="near")
        columns = self._read(X, y, extra, labelled)
        self.columns = {name: columns[name] for name in extra}
        self.fields = {name: columns[f"fields[{name!r}]"] for name in options.fields}
        self.language = Language(options.analyzer, common_words(self.tokenized))
        digests = self._blank_boilerplate()
        is_short, class_ids = self.lengths < self.language.long, self.tokenized.class_ids()
        if options.near:
            class_ids[~self._keep_near(near)] = -1

        def ties(rows: Indices) -> list[NDArray[Any]]:
            spellings = _core.text_digests(self.tokenized.texts(rows), limits)
            return [spellings, *(column.codes[rows] for column in columns.values())]

        sources = columns["source"].codes if "source" in columns else None
        counts, self.priorities = counted_rows(class_ids, digests, is_short, sources, ties)
        n_rows, n_near, n_counted = len(counts), int((class_ids >= 0).sum()), int(counts.sum())
        skipped = {"not_near": n_rows - n_near, "duplicate": n_near - n_counted}
        self.report = self.tokenized.report + Report(0, n_counted - n_rows, skipped)
        self._number_classes(np.where(counts, class_ids, -1), 2 if labelled else 1)

        groups = columns["within"].codes if "within" in columns else np.zeros_like(class_ids)
        if sources is not None:
            # A text with no source is a source of its own.
            sources = np.where(sources < 0, ~np.arange(n_rows, dtype=np.int32), sources)
        self.strata = _core.Strata(
            self.class_ids.view(np.uint32),
            groups.astype(np.uint32),
            self.lengths,
            self.priorities,
            None if sources is None else sources.astype(np.uint32),
        )

    def _read(
        self, X: Any, y: Any, extra: Mapping[str, Any], labelled: bool | None
    ) -> dict[str, Column]:
        """Tokenizes ``X``. Returns the side columns, by the way in which an error names them."""
        options = self.options
        roles = {"within": options.within, "source": options.source, **extra}
        roles |= {f"fields[{name!r}]": column for name, column in options.fields.items()}
        roles = {role: column for role, column in roles.items() if column is not None}
        names = {role: column for role, column in roles.items() if isinstance(column, str | int)}
        if names and not is_corpus(X):
            role, name = next(iter(names.items()))
            raise TypeError(
                f"{role}={name!r} names a field, which only a Corpus has. Pass the column "
                "itself (for fields, a dict of names to columns), or sf.read(frame) as X."
            )
        fields = list(dict.fromkeys(names.values()))
        reading = open_documents(X, y, labelled=labelled or None, fields=fields, origins=True)
        self.about = reading.about
        # Phrases grow past `ngram_range`, so tokens are always made ready for n-grams.
        self.tokenized = tokenized = Tokenized(
            reading, self.analyzer, (1, 2), self.limits, text=True, boundaries=True
        )
        if not (n_rows := tokenized.corpus.n_rows):
            raise ValueError(f"There are no documents to compare: {tokenized.report}.")
        if labelled:
            require_two_classes(tokenized.classes, reading.labelled)
        self._reservation = self.limits.reserve(
            _BYTES_PER_ROW * n_rows,
            f"Comparing {n_rows:,} texts",
            "Raise memory_limit, or pass fewer texts.",
        )
        side, columns = tokenized.side, {}
        for role, given in roles.items():
            columns[role] = (
                side.columns[given] if side and role in names else Column.of(given, role)
            )
            if len(columns[role].codes) != n_rows:
                raise ValueError(
                    f"X has {n_rows:,} documents but {role} has {len(columns[role].codes):,}. "
                    "Pass a value for each document or, with a Corpus, the name of one field."
                )
        return columns

    def _blank_boilerplate(self) -> NDArray[np.uint64]:
        """Returns each row's digest without it."""
        digests, self.lengths = self.tokenized.digests(), self.tokenized.lengths()
        n_words = max(int(self.lengths.clip(max=_core.SAMPLED_WORDS).sum()), 1)
        highest = min(2**64 * _SAMPLE_WORDS // n_words, 2**64 - 1)
        needed = _BYTES_PER_SAMPLED_WORD * min(n_words, _SAMPLE_WORDS)
        with self.limits.reserve(needed, "The search for boilerplate", "Raise memory_limit."):
            blanked = _core.without_boilerplate(
                self.tokenized.corpus, digests, highest, self.language.long, self.limits
            )
        self.boilerplate = tuple((joined(x), n) for x, n in blanked[1]) if blanked else ()
        if blanked:
            self.tokenized = self.tokenized.with_corpus(blanked[0])
            digests, self.lengths = self.tokenized.digests(), self.tokenized.lengths()
        return digests

    def _keep_near(self, near: _core.PhraseSets) -> Mask:
        """Blanks all but the windows. Returns whether each row has one."""
        is_near = np.zeros(len(self.lengths), dtype=bool)
        phrases = [x if isinstance(x, str) else tuple(x) for x in self.options.near]
        is_near[self.postings([phrases])[0]] = True
        windows = _core.near(self.tokenized.corpus, near, self.options.window, self.limits)
        self.tokenized = self.tokenized.with_corpus(windows)
        self.lengths = self.tokenized.lengths()
        return is_near

    def _number_classes(self, class_ids: NDArray[np.int32], fewest: int) -> None:
        """Leaves out the classes that have no text left."""
        sizes = np.bincount(class_ids + 1, minlength=len(self.tokenized.classes) + 1)[1:]
        self.classes, self.sizes = self.tokenized.classes[sizes > 0], sizes[sizes > 0]
        if len(self.classes) < fewest:
            only = self.classes.tolist()
            raise ValueError(
                f"near={self._near_as_typed()!r} needs texts of two classes that hold it, but "
                + (f"only those of {only[0]!r} do." if only else "none does.")
            )
        self.class_ids = np.append(np.cumsum(sizes > 0) - 1, -1).astype(np.int32)[class_ids]
        self.tokenized = self.tokenized.with_classes(self.class_ids, self.classes)

    def _near_as_typed(self) -> str | tuple[str, ...] | None:
        typed = tuple(x if isinstance(x, str) else " ".join(x) for x in self.options.near)
        return typed[0] if len(typed) == 1 else typed or None

    @property
    def stratum_ids(self) -> NDArray[np.int32]:
        """Equal for rows of one group and of like length. It is -1 for rows not compared."""
        return self.strata.band_ids().view(np.int32)

    def phrase_sets(
        self, sets: Sequence[Sequence[Phrase]], skip_denied: bool = False
    ) -> _core.PhraseSets:
        negators = self.language.negators if skip_denied else ()
        if any(isinstance(phrase, str) for phrases in sets for phrase in phrases):
            return phrase_sets(sets, self.options.analyzer, negators)
        return _core.PhraseSets(sets, sorted(negators))

    def postings(
        self, sets: Sequence[Sequence[Phrase]], skip_denied: bool = False
    ) -> list[Postings]:
        """For each set, the compared rows that hold any of its phrases."""
        # Classes share many of their phrases.
        keys = list(map(tuple, sets))
        distinct = list(dict.fromkeys(keys))
        wanted = self.phrase_sets(distinct, skip_denied)
        found = _core.postings(self.tokenized.corpus, wanted, self.limits)
        postings = dict(zip(distinct, found, strict=True))
        if wanted.has_signs:
            # Only the text shows the signs of "C++".
            signed = [x for x in distinct if has_signs(x, self.options.analyzer)]
            rows = union([postings[x] for x in signed])
            wanted = self.phrase_sets(signed, skip_denied)
            concordance = _core.Concordance(compiled(self.analyzer), wanted)
            _, confirmed = concordance.postings(self.tokenized.texts(rows), self.limits)
            for key, own in zip(signed, confirmed, strict=True):
                postings[key] = np.intersect1d(postings[key], rows[own], assume_unique=True)
        return [postings[key] for key in keys]

    def batches(self, n_postings: Sequence[int]) -> Iterator[slice]:
        """Cuts a list of sets into runs whose postings fit in memory, and reserves it for each."""
        room = max(self.limits.free // 2 // _BYTES_PER_POSTING, 1)
        starts = np.flatnonzero(np.diff(np.cumsum(n_postings) // room, prepend=-1)).tolist()
        for batch in map(slice, starts, [*starts[1:], len(n_postings)]):
            needed = _BYTES_PER_POSTING * min(int(sum(n_postings[batch])), room)
            with self.limits.reserve(needed, "The texts of the phrases", "Raise memory_limit."):
                yield batch

    def figures(
        self, class_ids: Sequence[int], postings: Sequence[Postings], n_words: Sequence[int] = ()
    ) -> Figures:
        """Of each set in its class. ``n_words`` are those that it adds to a text, by default 1."""
        values = self.strata.figures(
            class_ids, postings, n_words or [1] * len(postings), self.limits
        )
        return Figures(*values.reshape(-1, len(Figures._fields)).T)

    def origins(self, rows: list[int]) -> list[tuple[str | None, int]]:
        """Each row's file, and its number there or in the input."""
        if not (side := self.tokenized.side):
            return [(None, row) for row in rows]
        return list(zip(*side.origins(rows), strict=True))

    def comparison(self, n_tests: int = 0, significant: Sequence[int] = ()) -> Comparison:
        """``significant`` has the class of each test that was."""
        return Comparison(
            classes=self.classes.tolist(),
            sizes=self.sizes.tolist(),
            within=column_name(self.options.within, "group"),
            source=column_name(self.options.source, "source"),
            near=self._near_as_typed(),
            window=self.options.window,
            comparable=self.strata.comparable(),
            n_tests=n_tests,
            n_significant=len(significant),
            html=self.analyzer.html,
            title=self.options.title,
            conditions=self.about.conditions,
            definitions=self.about.classes,
            detected_language=self.language.detected,
            unadjusted=self.about.products if self.options.within is None else (),
            boilerplate=self.boilerplate,
            significant_classes=tuple(sorted(set(significant))),
        )


def union(postings: Sequence[Postings]) -> Postings:
    """Sorting is many times as fast as the hash table of ``np.unique``."""
    if len(postings) == 1:
        return postings[0]
    rows = np.sort(np.concatenate(postings))
    return np.append(rows[:1], rows[1:][rows[1:] != rows[:-1]])


def without_addresses(analyzer: Analyzer) -> Analyzer:
    """The pieces of a URL or an e-mail address are not words that anyone chose."""
    is_split = analyzer.urls == "split" and analyzer.preset != "sklearn"
    return analyzer.replace(urls="drop") if is_split else analyzer


def column_name(column: Any, default: str) -> str | None:
    """What to call a side column in a sentence, if it was given."""
    if column is None or isinstance(column, str):
        return column
    name = getattr(column, "name", None)
    return name if name and isinstance(name, str) else default
