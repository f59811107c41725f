"""Prints the table of docs/interfaces.md from the results of test_interfaces.py.

make bench BENCH="benches/test_interfaces.py --benchmark-json cells.json"
python benches/interface_table.py cells.json
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from conftest import OURS
from test_interfaces import INTERFACES, PEER_SECONDS


def figure(value):
    return (
        f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"
    )


def row(feature, sample, ours, peers, reading):
    """``ours`` has each interface's result, and ``peers`` each one's times and names."""
    in_memory = peers["list"] + peers["Polars"]
    best, name = min(in_memory, default=(PEER_SECONDS, "over"))
    ratios = []
    for interface in INTERFACES:
        own = peers[interface] if interface not in ("list", "Polars") else []
        seconds = min(own)[0] if own else best + min(reading[interface], default=[0])[0]
        ratios.append(figure(seconds / ours[interface][0]) if interface in ours else "")
    seconds, added = ours["list"]
    times = f"{name} {figure(1e3 * best)}", figure(1e3 * seconds), f"{added:,.0f}"
    return [f"`{feature}`", sample, *times, *ratios]


def table(paths):
    ours, peers = defaultdict(dict), defaultdict(lambda: defaultdict(list))
    for result in (x for path in paths for x in json.loads(Path(path).read_text())["benchmarks"]):
        if "interface" in (cell := result["extra_info"]) and "added_mb" in cell:
            key, seconds = (cell["feature"], cell["sample"]), result["stats"]["min"]
            if cell["tool"] == OURS:
                ours[key][cell["interface"]] = seconds, cell["added_mb"]
            else:
                peers[key][cell["interface"]].append((seconds, cell["tool"]))
    order = [feature for feature, _ in ours]
    keys = sorted(ours, key=lambda key: order.index(key[0]))
    header = ["Feature", "Reviews", "Best peer, ms", "Ours, ms", "MB added", *INTERFACES]
    rule = ["---"] * 2 + ["--:"] * (len(header) - 2)
    rows = [header, rule, *(row(*key, ours[key], peers[key], peers[None, key[1]]) for key in keys)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


if __name__ == "__main__":
    print(table(sys.argv[1:]))
