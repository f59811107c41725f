"""Prints the tables of interfaces in docs/benchmarks.md from the results of test_interfaces.py.

make bench BENCH="benches/test_interfaces.py --benchmark-json cells.json"
python benches/interface_table.py cells.json [--all]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import features
import samples
from conftest import OURS
from test_interfaces import COLUMNS, INTERFACES

SIZES = [
    "100 short Korean, 10 classes",
    "200k short Cyrillic, 10 classes",
    "2M short Cyrillic, 10 classes",
]
MAIN_INTERFACES = ["list", "Polars", "frame", "jsonl", "URL", "parquet", "excel", "command"]


def figure(value):
    return (
        f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"
    )


class Cells:
    """The measurements, by feature, sample and interface."""

    def __init__(self, paths):
        self.seconds, self.added, self.peers = {}, {}, defaultdict(list)
        for path in paths:
            for result in json.loads(Path(path).read_text())["benchmarks"]:
                if "interface" in (cell := result["extra_info"]) and "added_mb" in cell:
                    key = cell["feature"], cell["sample"], cell["interface"]
                    if cell["tool"] == OURS:
                        self.seconds[key], self.added[key] = (
                            result["stats"]["min"],
                            cell["added_mb"],
                        )
                    else:
                        self.peers[key].append((result["stats"]["min"], cell["tool"]))

    def best_peer(self, feature, sample):
        """Its time and name, with the texts in memory, or None if no peer finished."""
        return min((x for at in COLUMNS for x in self.peers[feature, sample, at]), default=None)

    def ratio(self, feature, sample, interface):
        if (key := (feature, sample, interface)) not in self.seconds:
            return ""
        if interface not in COLUMNS and self.peers[key]:
            return figure(min(self.peers[key])[0] / self.seconds[key])
        if not (best := self.best_peer(feature, sample)):
            return "no peer"
        reading = min(self.peers[None, sample, interface], default=[0])[0]
        return figure((best[0] + reading) / self.seconds[key])


def by_interface(cells, sample, interfaces):
    yield ["Feature", "Best peer", *interfaces]
    for feature in features.PEERS:
        if any(ratios := [cells.ratio(feature, sample, at) for at in interfaces]):
            _, peer = cells.best_peer(feature, sample) or (None, "")
            yield [f"`{feature}`", peer, *ratios]


def by_size(cells):
    yield ["Feature", "Input", "100", "200,000", "2 million", "Time grows", "Memory grows"]
    for feature in features.PEERS:
        interface = "list" if feature in features.DROP_INS else "jsonl"
        small, large = ((feature, sample, interface) for sample in SIZES[1:])
        if small in cells.seconds and large in cells.seconds:
            growth = [f"{figure(x[large] / x[small])}×" for x in (cells.seconds, cells.added)]
            ratios = [cells.ratio(feature, sample, interface) for sample in SIZES]
            yield [f"`{feature}`", interface, *ratios, *growth]


def show(title, table):
    header, *rows = table
    rule = ["---"] * 2 + ["--:"] * (len(header) - 2)
    print(f"\n{title}\n", *(f"| {' | '.join(row)} |" for row in [header, rule, *rows]), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--all", action="store_true", help="Print every cell.")
    arguments = parser.parse_args()
    cells = Cells(arguments.paths)
    for sample in samples.SAMPLES if arguments.all else SIZES[1:2]:
        show(sample, by_interface(cells, sample, INTERFACES if arguments.all else MAIN_INTERFACES))
    show("By size", by_size(cells))
