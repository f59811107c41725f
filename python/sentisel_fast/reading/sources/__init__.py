"""A file of each format as a `Source`, which tells its fields and gives its parts."""

from collections.abc import Sequence

from ..detect import formats, tables
from ..files import File
from ..options import Options
from ..streams import Head, open_stream
from . import text
from .base import Piece, RestoreLabels, Source

__all__ = ["Piece", "RestoreLabels", "Source", "open_source"]


def open_source(run: Sequence[File], options: Options) -> Source | None:
    """`run` is one file, or several that each hold one review. None if it is empty.

    The rarer formats are imported when they are met, since every command starts here.
    """
    file = run[0]
    if file.is_document:
        return text.ReviewFiles(run, options)
    if file.frame is not None:
        from .columnar import InMemory

        return InMemory(file, options)
    head = Head(open_stream(file, options.encoding, live=options.live))
    head.grow_to_lines()
    if head.is_whole and not head.data.strip():
        return None
    match format := formats.detect(file.path, head, options):
        case formats.LINES_OR_TABLE:
            raise ValueError(
                'every line splits in the same way, but as prose does. Pass format="csv" (--format '
                'csv) if this is a table, or format="lines" if each line is one review.'
            )
        case "parquet":
            from .columnar import Parquet

            return Parquet(file, options, head.stream)
        case "excel":
            from .excel import review_sheet

            head, table = review_sheet(file, head.stream, options)
            return text.Delimited(file, head, table, in_memory=True) if table.records else None
        case "csv" | "tsv":
            table = tables.best_split(head, options, "\t" if format == "tsv" else ",")
            return text.Delimited(file, head, table)
        case "arff":
            from .arff import Arff

            return Arff(file, options, head)
        case "lines":
            return text.Lines(file, options, head)
    return text.Records(file, options, head, format)
