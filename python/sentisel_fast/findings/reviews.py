"""The documents of one contrast: read once, each different text once in its class."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..common.arrays import Indices
from ..counting.documents import Reading, is_corpus, open_documents
from ..reading.side import Column
from ..report import Report
from ..scoring.table import require_two_classes


class Roles(NamedTuple):
    """The side columns of a contrast. Each is a field's name, a column in memory, or None."""

    within: Any
    source: Any
    # By the name of each trend.
    fields: dict[str, Any]

    @classmethod
    def of(cls, within: Any, source: Any, fields: Any) -> Self:
        fields = () if fields is None else [fields] if isinstance(fields, str) else fields
        # A frame has keys too, which are its columns.
        pairs = [*dict(fields).items()] if hasattr(fields, "keys") else [(x, x) for x in fields]
        if not all(isinstance(name, str) and column is not None for name, column in pairs):
            raise TypeError(
                "fields must be names of a Corpus's fields, or a dict of names to columns, "
                "as in {'year': frame['year']}."
            )
        return cls(within, source, dict(pairs))

    def name(self, role: str) -> str | None:
        """What to call ``"within"`` or ``"source"`` in a sentence, if it was given."""
        given = getattr(self, role)
        if given is None or isinstance(given, str):
            return given
        name = getattr(given, "name", None)
        return name if name and isinstance(name, str) else {"within": "group"}.get(role, role)

    def given(self) -> dict[str, Any]:
        """Those that were given, by the way in which an error names them."""
        named = {"within": self.within, "source": self.source}
        named |= {f"fields[{name!r}]": column for name, column in self.fields.items()}
        return {role: column for role, column in named.items() if column is not None}


class Reviews:
    """Documents are numbered by class and then by a digest, so no number depends on row order.

    Attributes
    ----------
    rows : int array
        The input's row of each document.
    of_document, lengths, within : int arrays
        Each document's class, its number of words, and its value of ``within`` or -1.
    sources : int array or None
        Equal for the documents of one source in one class.
    starts : int array
        The first document of each class, and then the number of documents.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        roles: Roles,
        analyzer: _core.Analyzer,
        windows: _core.Analyzer | None,
        limits: _core.Limits,
    ) -> None:
        given = roles.given()
        field_names = [column for column in given.values() if isinstance(column, str)]
        for role, column in given.items():
            if isinstance(column, str) and not is_corpus(X):
                raise TypeError(
                    f"{role}={column!r} names a field, which only a Corpus has. Pass the column "
                    "itself (for fields, a dict of names to columns), or sf.read(frame) as X."
                )
        reading = open_documents(X, y, fields=list(dict.fromkeys(field_names)), origins=True)
        self.texts, facts = _core.Texts.read(reading.input, analyzer, windows, limits)
        numbers, lengths, digests, spellings = facts
        names, report = reading.finish()
        report = report or Report(len(numbers), len(numbers))
        if not len(numbers):
            raise ValueError(f"There are no documents to compare: {report}.")
        classes, order = labels.sort(names)
        require_two_classes(classes, reading.labelled)
        positions = np.array(order, dtype=np.uint16)[numbers]
        side = reading.side() if reading.side else None
        self._origins = (side.paths, *side.origins()) if side else None
        columns = {
            role: side.columns[x] if side and isinstance(x, str) else Column.of(x, role)
            for role, x in given.items()
        }
        for role, column in columns.items():
            if len(column.codes) != len(numbers):
                raise ValueError(
                    f"X has {len(numbers):,} documents but {role} has {len(column.codes):,}. "
                    "Pass a value for each document or, with a Corpus, the name of one field."
                )

        # Among the copies of a text, the side columns and the spelling choose the one that stays.
        rows = _by_class_and_digest(
            positions, digests, [spellings, *(x.codes for x in columns.values())]
        )
        if windows is not None:
            rows = rows[lengths[rows] > 0]
        is_first = np.ones(len(rows), dtype=bool)
        is_first[1:] = (np.diff(digests[rows]) != 0) | (np.diff(positions[rows]) != 0)
        self.rows = rows[is_first]
        skipped = {"not_near": len(numbers) - len(rows), "duplicate": len(rows) - len(self.rows)}
        self.report = report + Report(0, len(self.rows) - len(numbers), skipped)

        sizes = np.bincount(positions[self.rows], minlength=len(classes))
        self.classes, self.sizes = classes[sizes > 0], sizes[sizes > 0]
        self._number()
        self.lengths = lengths[self.rows]
        codes = {role: x.codes[self.rows] for role, x in columns.items()}
        self.within = codes["within"].astype(np.intp) if "within" in codes else None
        self.sources = self._numbered_sources(codes["source"]) if "source" in codes else None
        trends = {name: f"fields[{name!r}]" for name in roles.fields}
        self.fields = {name: Column(codes[x], columns[x].values) for name, x in trends.items()}

    def __len__(self) -> int:
        return len(self.rows)

    def drop_copies(self, documents: Indices) -> None:
        """Counts them as duplicates, and numbers the others anew. No class may lose all."""
        stays = np.ones(len(self), dtype=bool)
        stays[documents] = False
        n_dropped = len(self) - int(stays.sum())
        self.report += Report(0, -n_dropped, {"duplicate": n_dropped})
        self.sizes = np.bincount(self.of_document[stays])
        self.rows, self.lengths = self.rows[stays], self.lengths[stays]
        self.within = None if self.within is None else self.within[stays]
        self.sources = None if self.sources is None else self.sources[stays]
        self.fields = {name: x._replace(codes=x.codes[stays]) for name, x in self.fields.items()}
        self._number()

    def _number(self) -> None:
        self.starts = np.append(0, np.cumsum(self.sizes))
        self.of_document = np.repeat(np.arange(len(self.sizes)), self.sizes)
        of_row = np.full(self.rows.max(initial=0) + 1, -1)
        of_row[self.rows] = np.arange(len(self))
        self._in_row_order = of_row[of_row >= 0]

    def _numbered_sources(self, codes: NDArray[np.int32]) -> Indices:
        """A document with no source is a source of its own."""
        alone = -1 - np.arange(len(codes))
        return np.where(codes < 0, alone, codes * np.intp(len(self.classes)) + self.of_document)

    def input(self, tags: Indices) -> _core.Input:
        """The documents again, each with its number in ``tags`` in the place of a class."""
        order = self._in_row_order
        return self.texts.input(self.rows[order].astype(np.uint32), tags[order].astype(np.uint32))

    def some(self, documents: Indices, tags: Indices) -> tuple[_core.Input, Indices]:
        """As ``input``, of ``documents`` that may repeat. Also gives their order in it."""
        rows = self.rows[documents]
        order = np.argsort(rows, kind="stable")
        return self.texts.input(rows[order].astype(np.uint32), tags[order].astype(np.uint32)), order

    def reading(self, tags: Indices) -> Reading:
        names = list(range(tags.max() + 1))
        return Reading(self.input(tags), lambda: (names, None), labelled=True)

    def origin(self, document: int) -> tuple[str | None, int]:
        """Its file, and its row there or in the input."""
        row = int(self.rows[document])
        if self._origins is None:
            return None, row
        paths, files, rows = self._origins
        return paths[files[row]] if paths else None, int(rows[row])

    def inside(self, documents: Indices, number: int) -> slice:
        """Where those of class ``number`` are among ascending ``documents``."""
        return slice(*documents.searchsorted(self.starts[number : number + 2]))


def _by_class_and_digest(
    classes: NDArray[np.uint16], digests: NDArray[np.uint64], ties: list[NDArray[Any]]
) -> Indices:
    """``np.lexsort((*ties, digests, classes))``. That is slow, so it sorts only the ties."""
    rows = np.argsort(digests)
    is_equal = np.diff(digests[rows]) == 0
    places = np.flatnonzero(np.append(is_equal, False) | np.append(False, is_equal))
    tied = rows[places]
    rows[places] = tied[np.lexsort([tied, *(keys[tied] for keys in (*ties, digests))])]
    return rows[np.argsort(classes[rows], kind="stable")]
