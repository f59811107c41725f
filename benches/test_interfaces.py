"""Each feature through each interface, at three sizes, beside its peers.

At 100 reviews a peer reads the same file, or runs as a script beside a command. At the larger
sizes the peers that can only lose are left out, and a peer is handed its texts in memory, so
reading and starting count against us alone. Only for the two formats that take seconds to read is a
script's time for that added. interface_table.py prints the table.
"""

import gc
import importlib
import subprocess
import sys

import corpora
import features
import formats
import pytest
import samples
from conftest import OURS

import sentisel_fast as sf

IN_MEMORY = ["list", "generator", "NumPy", "pandas", "Polars", "Arrow"]
INTERFACES = [*IN_MEMORY, *formats.NAMES, "command"]
FEW = 100
PEER_SECONDS = 60
SLOW_TO_READ = ("excel", "folders")
SLOW = ("fit", "evaluate")


def rivals(feature, peers, rows):
    if feature == "fit":
        # Setting up fastText's table takes longer than any other fit to a few reviews.
        return peers[1:] if rows == FEW else peers
    return peers if rows == FEW else peers[:1]


def cells():
    for sample, (rows, _) in samples.SAMPLES.items():
        for feature, peers in features.PEERS.items():
            own = [name for name in INTERFACES if rows <= formats.MOST_ROWS.get(name, rows)]
            if feature.endswith("transform"):
                own.remove("command")
            for peer in rivals(feature, list(peers), rows):
                yield sample, feature, peer, "Polars" if peer == "Polars" else "list"
                if rows == FEW:
                    yield from ((sample, feature, peer, x) for x in own if x not in IN_MEMORY)
            yield from ((sample, feature, OURS, interface) for interface in own)


@pytest.fixture(scope="module", autouse=True)
def _imported():
    """Once, and not in each of a thousand contenders."""
    for name in ("model_tasks", "pandas", "pyarrow.parquet", "sentisel_fast.evaluation"):
        importlib.import_module(name)
    gc.freeze()


def process(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize(("sample", "feature", "tool", "interface"), list(cells()))
def test_cell(measure, benchmark, request, sample, feature, tool, interface):
    folder, rows = samples.folder(request.config.cache, sample), samples.SAMPLES[sample][0]
    benchmark.extra_info.update(sample=sample, feature=feature, tool=tool, interface=interface)
    names = f"{feature}: {sample}", f"{tool}, {interface}"
    # The first feature's first round may find its files on the disk.
    is_slow = feature in SLOW or (interface in SLOW_TO_READ and feature != "count")
    rounds = 2 if tool in (OURS, "Polars") and not is_slow else 1
    if rows == FEW:
        rounds = 2 if feature == "evaluate" and tool != OURS else 7
    if interface == "command":
        ours = "-m", "sentisel_fast", *features.command(feature, folder)
        script = features.__file__, feature, tool, folder
        return measure(*names, process(*ours if tool == OURS else script), rounds=min(rounds, 2))
    works = []

    def prepare():
        if not works:
            make = features.PEERS[feature].get(tool, lambda folder: features.ours(feature, folder))
            works.append(make(folder))
            # Imports and thread pools are not the work.
            works[0](*(column[:50] + column[-50:] for column in samples.training(folder)))
        return samples.columns(folder, interface) if interface in IN_MEMORY else ()

    def run(*columns):
        if columns:
            return works[0](*columns)
        path = folder / formats.NAMES[interface]
        return works[0](*(sf.read(path), None) if tool == OURS else formats.read(interface, path))

    measure(*names, run, prepare, rounds=rounds, seconds=PEER_SECONDS)


@pytest.mark.parametrize("interface", SLOW_TO_READ)
@pytest.mark.parametrize("sample", [name for name in samples.SAMPLES if name.startswith("200k")])
def test_reading_alone(measure, benchmark, request, sample, interface):
    path = samples.folder(request.config.cache, sample) / formats.NAMES[interface]
    benchmark.extra_info.update(sample=sample, feature=None, tool="script", interface=interface)
    measure(f"reading: {sample}", interface, formats.read, lambda: (interface, path), rounds=2)


def test_the_headline_command(measure):
    classes = ["--class", "neg=1,2,3", "--class", "pos=4,5"]
    run = process(
        "-m", "sentisel_fast", "top", *corpora.files("hotels"), *classes, "--method", "saig"
    )
    measure("sentisel top on hotels' four gzip files", OURS, run, rounds=5)


STARTS = {
    "import numpy": ["-c", "import numpy"],
    "import sentisel_fast": ["-c", "import sentisel_fast"],
    "sentisel --help": ["-m", "sentisel_fast", "--help"],
    "sentisel tokens": ["-m", "sentisel_fast", "tokens", "Not bad :)"],
}


@pytest.mark.parametrize("tool", STARTS)
def test_start(measure, tool):
    measure("starting", tool, process(*STARTS[tool]), rounds=10)
