"""From sets of phrases to findings: their figures, written forms, quotes and trends."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import quotes
from .compared import ComparedTexts, Phrase, Postings
from .result_types import Finding, Quote, Trend
from .statistics.trends import Trends

# The texts searched for each row's quotes: as many as time allows, within these bounds.
_USUAL_SEARCHED, _FEWEST_SEARCHED, _MOST_SEARCHED = 6000, 8, 20
# The texts that show how a phrase is written.
_TEXTS_PER_FORM = 3
# The memory that a passage takes.
_POSTINGS_PER_PASSAGE = 80


class Row(NamedTuple):
    """A set of phrases in one class."""

    class_id: int
    phrases: Sequence[Phrase]
    q: float = float("nan")
    # At most how many postings its phrases have, if that is known.
    postings: int = 0
    # Without one, a phrase names the row.
    name: str | None = None
    # Those of its phrases that a found theme's name is made of.
    leaders: tuple[Phrase, ...] = ()


def describe(
    texts: ComparedTexts, rows: Sequence[Row], z: float = 1.96, skip_denied: bool = False
) -> tuple[list[Finding], dict[str, Trend]]:
    """A finding for each row, with an interval of ``z`` standard errors, and their trends."""
    trends = Trends(texts.class_ids, len(texts.classes), texts.lengths, texts.fields)
    findings: list[Finding] = []
    n_searched = min(max(_USUAL_SEARCHED // max(len(rows), 1), _FEWEST_SEARCHED), _MOST_SEARCHED)
    judge = quotes.Judge(texts, [x for row in rows if row.name for x in row.phrases])
    n_passages = (n_searched + _TEXTS_PER_FORM * len(row.phrases) for row in rows)
    room = [
        2 * x.postings + _POSTINGS_PER_PASSAGE * n for x, n in zip(rows, n_passages, strict=True)
    ]
    for batch in texts.batches(room):
        some = rows[batch]
        sets = [(x,) for row in some for x in row.phrases] + [tuple(row.phrases) for row in some]
        sets += map(_quoted, some)
        postings = dict(zip(sets, texts.postings(sets, skip_denied), strict=True))
        unions = [postings[tuple(row.phrases)] for row in some]
        for row, union in zip(some, unions, strict=True):
            trends.add(row.class_id, union)
        n_words = [min(1 if isinstance(x, str) else len(x) for x in row.phrases) for row in some]
        figures = texts.figures([row.class_id for row in some], unions, n_words)
        sizes = texts.sizes[[row.class_id for row in some]]
        with np.errstate(invalid="ignore"):
            # An empty sum is -0.0 in Rust.
            inside, outside = np.abs([figures.documents, figures.documents_rest])
            shares = inside / sizes, outside / (texts.sizes.sum() - sizes)
        columns = figures.documents.astype(int), *shares, *figures.ratios(z)

        ordered = [_in_order(texts, row, postings) for row in some]
        wanted: list[tuple[int, tuple[Phrase, ...], int]]
        wanted = [
            (row.class_id, (x,), _TEXTS_PER_FORM)
            for row in ordered
            for x in row.phrases
            if not isinstance(x, str)
        ]
        own_postings = [postings[phrases] for _, phrases, _ in wanted]
        wanted += [(x.class_id, _quoted(x), n_searched) for x in ordered]
        own_postings += [_searched(texts, row, postings, n_searched) for row in ordered]
        found = quotes.occurrences(texts, wanted, own_postings, skip_denied)
        of_phrases = iter(found)
        values = zip(*(column.tolist() for column in columns), strict=True)
        of_rows = found[-len(some) :]
        ranked = judge.best_first(of_rows, [row.phrases for row in ordered])
        for row, own, best, row_values in zip(ordered, of_rows, ranked, values, strict=True):
            samples = [[] if isinstance(x, str) else next(of_phrases) for x in row.phrases]
            samples[0] = samples[0] if row.name else own
            forms = map(quotes.written_form, row.phrases, samples)
            name, *variants = (
                [row.name, *dict.fromkeys(forms)] if row.name else dict.fromkeys(forms)
            )
            shown = _quotes(texts, best)
            fields: Any = row.class_id, name, *row_values, row.q, tuple(variants), shown
            findings.append(Finding(*fields))
    return findings, trends.finish()


def written_forms(texts: ComparedTexts, phrases: Sequence[tuple[int, Phrase]]) -> list[str]:
    """How each phrase is mostly written in its class."""
    wanted = [(class_id, [phrase], _TEXTS_PER_FORM) for class_id, phrase in phrases]
    found = quotes.occurrences(texts, wanted, texts.postings([x for _, x, _ in wanted]))
    return [quotes.written_form(x, own) for (_, x), own in zip(phrases, found, strict=True)]


def _quoted(row: Row) -> tuple[Phrase, ...]:
    """The phrases in its name or, if that has none, all of them."""
    return (row.leaders or tuple(row.phrases)) if row.name else (row.phrases[0],)


def _searched(
    texts: ComparedTexts, row: Row, postings: dict[tuple[Phrase, ...], Postings], n: int
) -> Postings:
    """The texts to quote from. One phrase alone may mean something else than its theme does."""
    rows = postings[_quoted(row)]
    if not row.name:
        return rows
    return quotes.richest(texts, row.class_id, rows, [postings[x,] for x in row.phrases], n)


def _in_order(texts: ComparedTexts, row: Row, postings: dict[tuple[Phrase, ...], Postings]) -> Row:
    """With its phrases commonest first. The first stays, if most of the row's texts hold it."""

    def documents(*phrases: Phrase) -> int:
        return int(np.count_nonzero(texts.class_ids[postings[phrases]] == row.class_id))

    if len(row.phrases) == 1:
        return row
    n_fixed = int(not row.name and 2 * documents(row.phrases[0]) > documents(*row.phrases))
    others = sorted(row.phrases[n_fixed:], key=documents, reverse=True)
    phrases = (*row.phrases[:n_fixed], *others)
    postings[phrases] = postings[tuple(row.phrases)]
    return row._replace(phrases=phrases)


def _quotes(texts: ComparedTexts, found: Sequence[quotes.Occurrence]) -> tuple[Quote, ...]:
    rows = [occurrence.row for occurrence in found]
    fields = [
        [None if code < 0 else _plain(values[code]) for code in codes[rows].tolist()]
        for codes, values in texts.fields.values()
    ]
    return tuple(
        Quote(x.left, x.match, x.right, file, row, x.start, x.end, tuple(own))
        for x, (file, row), *own in zip(found, texts.origins(rows), *fields, strict=True)
    )


def _plain(value: object) -> object:
    if isinstance(value, np.datetime64):
        value = value.astype("M8[s]")
    return value.item() if isinstance(value, np.generic) else value
