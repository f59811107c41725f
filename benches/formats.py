"""Reviews in every file format: how to write them, and how a short script would read them."""

import bz2
import csv
import gzip
import json
import lzma
import re
import zipfile
from collections import defaultdict

NAMES = {
    "jsonl": "a.jsonl", "gzip": "a.jsonl.gz", "zstd": "a.jsonl.zst", "bzip2": "a.jsonl.bz2",
    "xz": "a.jsonl.xz", "zip": "a.zip", "json": "a.json", "csv": "a.csv", "tsv": "a.tsv",
    "parquet": "a.parquet", "excel": "a.xlsx", "snap": "a.snap", "blitzer": "a.review",
    "fasttext": "a.ft", "lines": "lines", "folders": "folders",
}  # fmt: skip
# A sheet has no more rows, and nobody keeps more reviews than this in a file each. The other two
# take minutes to write.
MOST_ROWS = {"excel": 1_048_575} | dict.fromkeys(["folders", "bzip2", "xz"], 1_000_000)

_LAYOUTS = {
    "fasttext": "__label__{y} {x}\n",
    "blitzer": "<review>\n<rating>\n{y}.0\n</rating>\n<review_text>\n{x}\n</review_text>\n"
    "</review>\n",
    "snap": "product/productId: B000052YJM\nproduct/title: A lamp\nproduct/price: 9.99\n"
    "review/userId: A1RSDE90N6RSZF\nreview/profileName: Jo\nreview/helpfulness: 9/9\n"
    "review/score: {y}.0\nreview/time: 1042502400\nreview/summary: A title\nreview/text: {x}\n\n",
}
_PATTERNS = {
    "fasttext": r"__label__(\S+) (.*)",
    "blitzer": r"<rating>\n(.*)\n</rating>\n<review_text>\n(.*)",
    "snap": r"review/score: (.*)\n.*\n.*\nreview/text: (.*)",
}


def write(folder, texts, labels, slow_formats=True):
    """The labels are whole numbers."""
    import polars as pl
    import pyarrow as pa

    path = {name: folder / file for name, file in NAMES.items()}
    frame = pl.DataFrame({"rating": labels, "text": texts})
    frame.write_ndjson(path["jsonl"])
    frame.write_json(path["json"])
    frame.write_csv(path["csv"])
    frame.write_csv(path["tsv"], separator="\t")
    frame.write_parquet(path["parquet"], compression="snappy")
    jsonl = path["jsonl"].read_bytes()
    path["gzip"].write_bytes(gzip.compress(jsonl, 6))
    path["zstd"].write_bytes(pa.compress(jsonl, "zstd", asbytes=True))
    with zipfile.ZipFile(path["zip"], "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(NAMES["jsonl"], jsonl)
    if slow_formats and len(texts) <= MOST_ROWS["xz"]:
        path["bzip2"].write_bytes(bz2.compress(jsonl))
        path["xz"].write_bytes(lzma.compress(jsonl, preset=1))
    rows = [(" ".join(text.split()), label) for text, label in zip(texts, labels, strict=True)]
    for name, layout in _LAYOUTS.items():
        with path[name].open("w", encoding="utf-8") as file:
            file.writelines(layout.format(x=x, y=y) for x, y in rows)
    by_class = defaultdict(list)
    for text, label in rows:
        by_class[label].append(text)
    path["lines"].mkdir(exist_ok=True)
    for label, lines in by_class.items():
        (path["lines"] / f"{label}.txt").write_text("\n".join(lines), "utf-8")
        if slow_formats and len(rows) <= MOST_ROWS["folders"]:
            (own := path["folders"] / str(label)).mkdir(parents=True, exist_ok=True)
            for number, line in enumerate(lines):
                (own / f"{number}.txt").write_text(line, "utf-8")
    if slow_formats and len(rows) <= MOST_ROWS["excel"]:
        import xlsxwriter

        with xlsxwriter.Workbook(path["excel"], {"strings_to_urls": False}) as book:
            frame.write_excel(book)


def read(name, path):
    """Texts and labels, by the least that Python can do, and with no checks."""
    return tuple(map(list, zip(*_rows(name, path), strict=True)))


def _rows(name, path):
    match name:
        case "jsonl" | "gzip" | "zstd" | "bzip2" | "xz" | "zip" | "json":
            text = _unpacked(name, path).decode()
            records = json.loads(text if name == "json" else f"[{text[:-1].replace(chr(10), ',')}]")
            return [(record["text"], record["rating"]) for record in records]
        case "csv" | "tsv":
            with path.open(encoding="utf-8", newline="") as file:
                _, *rows = csv.reader(file, delimiter="," if name == "csv" else "\t")
        case "parquet":
            import pyarrow.parquet as pq

            rows = zip(*pq.ParquetFile(path).read().to_pydict().values(), strict=True)
        case "excel":
            import python_calamine

            _, *rows = python_calamine.load_workbook(path).get_sheet_by_index(0).to_python()
        case "lines":
            rows = [(f.stem, x) for f in path.iterdir() for x in f.read_text("utf-8").split("\n")]
        case "folders":
            rows = [(file.parent.name, file.read_text("utf-8")) for file in path.glob("*/*")]
        case _:
            rows = re.findall(_PATTERNS[name], path.read_text("utf-8"))
    return [(text, label) for label, text in rows]


def _unpacked(name, path):
    if name == "zstd":
        import pyarrow as pa

        return pa.input_stream(path).read()
    if name == "zip":
        return zipfile.Path(path, NAMES["jsonl"]).read_bytes()
    unpack = {"gzip": gzip.decompress, "bzip2": bz2.decompress, "xz": lzma.decompress}
    return unpack.get(name, bytes)(path.read_bytes())
