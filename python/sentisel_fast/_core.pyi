from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from .reading.passes import Policy
from .reading.projection import Projection
from .reading.streams import Syntax

__version__: str
MOST_CLASSES: int

@final
class Limits:
    def __new__(
        cls,
        threads: int,
        memory_limit: int,
        progress: Callable[[int, int | None], None] | None = None,
        is_given: bool = True,
    ) -> Limits: ...
    @property
    def threads(self) -> int: ...
    @property
    def memory_limit(self) -> int: ...
    @property
    def free(self) -> int: ...
    def with_threads(self, threads: int) -> Limits: ...
    def reserve(self, bytes: float, what: str, remedy: str) -> Reservation: ...

@final
class Reservation:
    def resize(self, bytes: float) -> None: ...
    def __enter__(self) -> Reservation: ...
    def __exit__(self, *_error: object) -> None: ...

@final
class Input:
    @staticmethod
    def from_iterable(
        texts: Iterable[Any], classes: NDArray[np.uint32] | None, strict: bool = False
    ) -> Input: ...
    @staticmethod
    def from_arrow(column: object, classes: NDArray[np.uint32] | None) -> Input: ...
    @staticmethod
    def from_code_points(rows: NDArray[np.uint32], classes: NDArray[np.uint32] | None) -> Input: ...
    def has_tokens(self) -> bool: ...

@final
class Analyzer:
    def __new__(
        cls,
        grammar: str,
        steps: dict[str, Any],
        accents: str | None = None,
        pattern: tuple[str, list[tuple[int, list[int]]], list[int]] | None = None,
    ) -> Analyzer: ...
    def for_ngrams(self, lengths: tuple[int, int]) -> tuple[Analyzer, tuple[int, int]]: ...
    def sentences(self, input: Input, limits: Limits) -> list[list[str]]: ...

@final
class PhraseSets:
    def __new__(
        cls,
        sets: Sequence[Sequence[Sequence[str | tuple[str, bool, str, str]]]],
        negators: Sequence[str],
    ) -> PhraseSets: ...
    @property
    def has_signs(self) -> bool: ...

@final
class Concordance:
    def __new__(cls, analyzer: Analyzer, sets: PhraseSets) -> Concordance: ...
    def lines(
        self, input: Input, context: int, limit: int | None, limits: Limits
    ) -> tuple[list[int], list[int], list[list[Any]], int]: ...
    def postings(self, input: Input, limits: Limits) -> tuple[int, list[NDArray[np.uint32]]]: ...

@final
class Terms:
    def __new__(cls, utf8: NDArray[np.uint8], offsets: NDArray[np.uint64]) -> Terms: ...
    @staticmethod
    def from_list(terms: Sequence[str]) -> Terms: ...
    @staticmethod
    def union(lists: Sequence[Terms], limits: Limits) -> tuple[Terms, list[NDArray[np.intp]]]: ...
    def __len__(self) -> int: ...
    def parts(self) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]: ...
    def strings(self) -> NDArray[np.object_]: ...
    def take(self, indices: NDArray[np.intp]) -> Terms: ...
    def is_sorted(self) -> bool: ...
    @property
    def nbytes(self) -> int: ...
    def split(self, shards: int) -> list[tuple[Terms, NDArray[np.intp]]]: ...
    def trie(
        self,
    ) -> tuple[Terms, NDArray[np.uint32], NDArray[np.uint32] | None, int | None] | None: ...
    @staticmethod
    def from_trie(
        words: Terms,
        nodes: NDArray[np.uint32],
        chosen: NDArray[np.uint32] | None,
        joiner: int | None,
    ) -> Terms: ...

@final
class TokenizedCorpus:
    def __new__(
        cls,
        input: Input,
        analyzer: Analyzer,
        limits: Limits,
        *,
        phrases: bool,
        keep: bool,
        text: bool = False,
        boundaries: bool = False,
    ) -> TokenizedCorpus: ...
    def last_use(self) -> TokenizedCorpus: ...
    def with_classes(self, classes: NDArray[np.uint32], n_classes: int) -> TokenizedCorpus: ...
    def texts(self, rows: NDArray[np.uint32]) -> Input: ...
    @property
    def n_docs(self) -> list[int]: ...
    @property
    def n_rows(self) -> int: ...
    @property
    def n_words(self) -> int: ...
    @property
    def n_tokens(self) -> int: ...
    def count(
        self,
        ngram_range: tuple[int, int],
        df_range: tuple[int, int],
        positions: Sequence[int],
        limits: Limits,
        *,
        class_min_df: Sequence[tuple[int, int]] = ...,
    ) -> tuple[Terms, _Patterns]: ...
    def classes(self, limits: Limits) -> NDArray[np.uint32]: ...
    def lengths(self, limits: Limits) -> NDArray[np.uint32]: ...
    def digests(self, limits: Limits) -> NDArray[np.uint64]: ...

# A function from the highest count to the value of each count, each column's factor, and a norm.
Weighting = tuple[Callable[[int], NDArray[Any]] | None, NDArray[Any] | None, str | None]

@final
class Hasher:
    def __new__(
        cls, analyzer: Analyzer, ngram_range: tuple[int, int], columns: int, signed: bool
    ) -> Hasher: ...
    def transform(
        self,
        documents: Input,
        limits: Limits,
        binary: bool,
        dtype: str,
        weighting: Weighting | None,
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]: ...

@final
class Transformer:
    def __new__(
        cls, analyzer: Analyzer, terms: Terms, ngram_range: tuple[int, int], limits: Limits
    ) -> Transformer: ...
    def transform(
        self,
        documents: Input | TokenizedCorpus,
        limits: Limits,
        binary: bool,
        dtype: str,
        weighting: Weighting | None = None,
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]: ...

@final
class StoredRows:
    def __new__(
        cls, transformer: Transformer, parts: Sequence[TokenizedCorpus], limits: Limits
    ) -> StoredRows: ...
    def __len__(self) -> int: ...
    @property
    def entries(self) -> int: ...
    def take(
        self, rows: NDArray[np.intp], columns: NDArray[np.intp] | None, binary: bool, limits: Limits
    ) -> tuple[NDArray[np.int32], NDArray[Any], NDArray[Any]]: ...

# A CSR matrix as its data, its indices, its row offsets and its number of columns.
_Csr = tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]

# The arrays of scoring.patterns.Patterns.
_Patterns = tuple[
    NDArray[np.uint32], NDArray[np.int64], NDArray[np.uint16], NDArray[Any], NDArray[Any]
]

def class_counts(
    matrix: _Csr, classes: NDArray[np.intp], n_classes: int, limits: Limits
) -> _Patterns: ...
def patterns_of_dense(
    df: NDArray[Any], tf: NDArray[Any], shape: tuple[int, ...], limits: Limits
) -> _Patterns: ...
def dense_counts(
    term_patterns: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    classes: NDArray[np.uint16],
    values: NDArray[Any],
    n_classes: int,
    limits: Limits,
) -> NDArray[np.int64]: ...
def sum_patterns(
    addends: Sequence[tuple[_Patterns, NDArray[np.intp] | None, NDArray[np.intp], bool]],
    shape: tuple[int, int],
    limits: Limits,
) -> _Patterns: ...
def best_terms(
    term_patterns: NDArray[np.uint32],
    keys: NDArray[np.float64],
    df: NDArray[np.int64],
    groups: NDArray[np.uint16],
    n_groups: int,
    k: int,
    limits: Limits,
) -> tuple[NDArray[np.intp], NDArray[np.intp]]: ...
def naive_bayes(
    matrix: _Csr,
    terms: NDArray[np.intp],
    sizes: Sequence[int],
    counts: _Patterns,
    n_docs: Sequence[int],
    limits: Limits,
) -> NDArray[np.uint16]: ...

@final
class TrainingRows:
    @staticmethod
    def from_corpus(
        corpus: TokenizedCorpus,
        transformer: Transformer,
        positions: Sequence[int],
        pivot: float,
        entries: int,
        words: Any,
        limits: Limits,
    ) -> tuple[TrainingRows, Terms]: ...
    @staticmethod
    def from_stored(
        matrix: StoredRows,
        rows: NDArray[np.intp],
        columns: NDArray[np.intp],
        classes: NDArray[np.uint32],
        pivot: float,
        limits: Limits,
    ) -> TrainingRows: ...
    @staticmethod
    def from_csr(
        indptr: NDArray[np.int64],
        indices: NDArray[np.uint32],
        counts: NDArray[np.uint32],
        classes: NDArray[np.uint32],
        columns: int,
        pivot: float,
        limits: Limits,
    ) -> TrainingRows: ...
    def __len__(self) -> int: ...
    def headers(
        self, limits: Limits
    ) -> tuple[
        NDArray[np.uint32],
        NDArray[np.uint32],
        NDArray[np.float32],
        NDArray[np.float32],
        NDArray[np.uint64],
    ]: ...
    def take(
        self, columns: NDArray[np.intp], kept: NDArray[np.bool_], limits: Limits
    ) -> TrainingRows: ...
    def to_csr(
        self, rows: NDArray[np.intp], most_entries: int, limits: Limits
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32], int]: ...
    def multiply(self, weights: NDArray[np.float32], limits: Limits) -> NDArray[np.float32]: ...
    def correlate(self, values: NDArray[np.float32], limits: Limits) -> NDArray[np.float32]: ...
    def gram(self, weights: NDArray[np.float32], limits: Limits) -> NDArray[np.float32]: ...
    @staticmethod
    def solve(
        regressions: Sequence[tuple[Any, ...]], residuals: bool, limits: Limits
    ) -> list[tuple[bool, NDArray[np.float32]]]: ...
    @staticmethod
    def term_lengths(terms: Terms, analyzer: Analyzer) -> NDArray[np.uint8]: ...

@final
class LinearModel:
    def __new__(
        cls,
        analyzer: Analyzer,
        terms: Terms,
        ngram_range: tuple[int, int],
        subwords: Terms,
        weights: NDArray[np.float32],
        pivot: float,
        limits: Limits,
    ) -> LinearModel: ...
    def decide(self, input: Input, limits: Limits) -> NDArray[np.float64]: ...
    def classify(
        self, input: Input, offsets: NDArray[np.float64], with_probability: bool, limits: Limits
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]: ...
    def matches(
        self, input: Input, output: int | None, offsets: NDArray[np.float64] | None, limits: Limits
    ) -> tuple[
        NDArray[np.float64],
        NDArray[np.uint32],
        NDArray[np.uint32],
        NDArray[np.uint32],
        NDArray[np.float64],
        Terms,
    ]: ...

def are_texts(items: list[Any]) -> bool: ...
def cpu_count() -> int: ...
def factorize(labels: list[Any]) -> tuple[list[Any], NDArray[np.uint32]]: ...
def simd_levels() -> list[str]: ...
def lines_at(
    input: Input,
    analyzer: Analyzer,
    starts: NDArray[np.uint32],
    ends: NDArray[np.uint32],
    context: int,
    limits: Limits,
) -> tuple[list[int], list[int], list[str], list[str], list[str], list[str]]: ...
def stop_words(language: str) -> list[str] | None: ...

RECORD_LIMIT: int

_Origin = str | bytes | Iterator[bytes] | None
_Label = int | float | str

@final
class Stream:
    def __new__(
        cls,
        name: str,
        origin: _Origin,
        encoding: str | None,
        *,
        pipe: bool = False,
        live: bool = False,
        earlier: Stream | None = None,
    ) -> Stream: ...
    def peek(self, size: int, shown: int) -> tuple[bytes, bool, bool]: ...
    def sample(
        self, syntax: Syntax, size: int, most: int, alike: int
    ) -> list[tuple[int, list[str], list[str], str | None]]: ...
    def fill(self, buffer: NDArray[np.uint8]) -> int: ...
    def is_compressed(self) -> bool: ...

@final
class Part:
    @staticmethod
    def text(stream: Stream, syntax: Syntax, projection: Projection) -> Part: ...
    @staticmethod
    def documents(
        files: Sequence[tuple[str, _Origin]], encoding: str | None, projection: Projection
    ) -> Part: ...
    @staticmethod
    def columns(
        name: str,
        batches: Iterator[tuple[list[tuple[object, bool]], int]],
        first_row: int,
        projection: Projection,
    ) -> Part: ...

@final
class Reader:
    def __new__(cls, parts: list[Part], policy: Policy, total: int | None) -> Reader: ...
    def input(self) -> Input: ...
    def chunk(self, size: int) -> Chunk | None: ...
    def used(self) -> int: ...
    def skipped(self) -> list[tuple[str, int]]: ...
    def classes(self, start: int) -> list[Any]: ...
    def labels(self) -> list[_Label]: ...
    def has_lists(self) -> bool: ...
    def fractions(self) -> list[str]: ...
    def marks(self) -> list[str]: ...
    def sizes(self) -> list[int]: ...
    def distinct_texts(self) -> float: ...
    def merged_fractions(self) -> tuple[str, str] | None: ...
    def found(self) -> dict[int, list[bool]]: ...
    def side(self) -> Side: ...
    def digests(self) -> NDArray[np.uint64]: ...

@final
class Chunk:
    def input(self) -> Input: ...
    def classes(self) -> NDArray[np.uint32]: ...
    def texts(self) -> list[str]: ...

@final
class Side:
    def origins(self, rows: Sequence[int]) -> list[tuple[int, int]]: ...
    def ordered(self, field: int, exact: bool) -> tuple[NDArray[np.int32], list[_Label]]: ...
    def written(
        self, field: int
    ) -> tuple[NDArray[np.uint32], list[str | None], NDArray[np.bool_]]: ...

@final
class Condition:
    def __new__(
        cls, operator: str, values: Sequence[str], exact_labels: bool, day_first: bool | None
    ) -> Condition: ...

def fold_label(text: str) -> _Label | None: ...
def is_date(text: str, day_first: bool | None = None) -> bool | None: ...
def is_missing(text: str) -> bool: ...
def knows_encoding(label: str) -> bool: ...
def parse_label(text: str, exact: bool = False) -> _Label | None: ...
def plain_name(name: str) -> str: ...

@final
class Strata:
    def __new__(
        cls,
        class_ids: NDArray[np.uint32],
        group_ids: NDArray[np.uint32],
        lengths: NDArray[np.uint32],
        priorities: NDArray[np.uint64],
        sources: NDArray[np.uint32] | None,
    ) -> Strata: ...
    def band_ids(self) -> NDArray[np.uint32]: ...
    def comparable(self) -> int: ...
    def screen(
        self,
        corpus: TokenizedCorpus,
        ngram_range: tuple[int, int],
        df_range: tuple[int, int],
        per_class: int,
        limits: Limits,
    ) -> tuple[int, Terms, list[int], list[int], NDArray[np.uint32]]: ...
    def figures(
        self,
        classes: Sequence[int],
        postings: Sequence[NDArray[np.uint32]],
        n_words: Sequence[int],
        limits: Limits,
    ) -> NDArray[np.float64]: ...
    def samples(
        self,
        classes: Sequence[int],
        postings: Sequence[NDArray[np.uint32]],
        sizes: Sequence[int],
        limits: Limits,
    ) -> list[NDArray[np.uint32]]: ...

SAMPLED_WORDS: int

def without_boilerplate(
    corpus: TokenizedCorpus, digests: NDArray[np.uint64], highest: int, long: int, limits: Limits
) -> tuple[TokenizedCorpus, list[tuple[list[str], int]]] | None: ...
def near(
    corpus: TokenizedCorpus, sets: PhraseSets, window: int, limits: Limits
) -> TokenizedCorpus: ...
def first_places(
    corpus: TokenizedCorpus, sets: PhraseSets, rows: Sequence[NDArray[np.uint32]], limits: Limits
) -> list[NDArray[np.uint32]]: ...
def grow(
    corpus: TokenizedCorpus,
    seeds: Sequence[Sequence[str]],
    rows: Sequence[NDArray[np.uint32]],
    language: object,
    limits: Limits,
) -> list[tuple[list[tuple[list[str], float]], bool]]: ...
def text_digests(input: Input, limits: Limits) -> NDArray[np.uint64]: ...
def postings(
    corpus: TokenizedCorpus, sets: PhraseSets, limits: Limits
) -> list[NDArray[np.uint32]]: ...
def sentences(
    corpus: TokenizedCorpus,
    context_words: Sequence[tuple[str, int]],
    sets: PhraseSets,
    set_classes: Sequence[int],
    limits: Limits,
) -> tuple[NDArray[Any], ...]: ...
def cooccurrences(
    postings: tuple[NDArray[np.int32], NDArray[np.int32]],
    sentences: tuple[NDArray[np.int32], NDArray[np.int32]],
    n_columns: int,
    limits: Limits,
) -> NDArray[np.float32]: ...
