"""Prints the table of interfaces in docs/benchmarks.md from the results of test_interfaces.py.

make bench BENCH="benches/test_interfaces.py --benchmark-json cells.json"
python benches/interface_table.py cells.json [--all]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from conftest import OURS
from test_interfaces import INTERFACES, PEER_SECONDS

# The manual shows every feature on one sample, and three rows where fixed costs decide.
MAIN_SAMPLE = "200k short Cyrillic"
SMALL_ROWS = [
    ("count", "100 long English"),
    ("count", "100 short Korean"),
    ("fit", "100 short Korean"),
]
MAIN_INTERFACES = ["list", "pandas", "jsonl", "csv", "parquet", "excel", "command"]


def figure(value):
    return (
        f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"
    )


def row(feature, sample, ours, peers, reading, interfaces):
    """``ours`` has each interface's time, and ``peers`` each one's times and names."""
    in_memory = peers["list"] + peers["Polars"]
    best, name = min(in_memory, default=(PEER_SECONDS, f"over {PEER_SECONDS} s"))
    ratios = []
    for interface in interfaces:
        own = peers[interface] if interface not in ("list", "Polars") else []
        seconds = min(own)[0] if own else best + min(reading[interface], default=[0])[0]
        ratios.append(figure(seconds / ours[interface]) if interface in ours else "")
    return [f"`{feature}`", sample, name, *ratios]


def table(paths, every_cell):
    ours, peers = defaultdict(dict), defaultdict(lambda: defaultdict(list))
    for result in (x for path in paths for x in json.loads(Path(path).read_text())["benchmarks"]):
        if "interface" in (cell := result["extra_info"]) and "added_mb" in cell:
            key, seconds = (cell["feature"], cell["sample"].split(",")[0]), result["stats"]["min"]
            if cell["tool"] == OURS:
                ours[key][cell["interface"]] = seconds
            else:
                peers[key][cell["interface"]].append((seconds, cell["tool"]))
    order = [feature for feature, _ in ours]
    keys = sorted(ours, key=lambda key: order.index(key[0]))
    if not every_cell:
        keys = [key for key in keys if key[1] == MAIN_SAMPLE] + [x for x in SMALL_ROWS if x in ours]
    interfaces = INTERFACES if every_cell else MAIN_INTERFACES
    rows = [
        ["Feature", "Reviews", "Best peer", *interfaces],
        ["---"] * 3 + ["--:"] * len(interfaces),
        *(row(*key, ours[key], peers[key], peers[None, key[1]], interfaces) for key in keys),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--all", action="store_true", help="Print every cell.")
    arguments = parser.parse_args()
    print(table(arguments.paths, arguments.all))
