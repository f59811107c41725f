"""Each feature through each interface, at three sizes, beside its peers.

At 100 reviews a peer reads the same file, or runs as a script beside a command. At the larger
sizes the peers that can only lose are left out, and a peer is handed its texts in memory, so
reading and starting count against us alone. Only for the formats that take seconds to read is a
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

COLUMNS = ["list", "generator", "NumPy", "pandas", "Polars", "Arrow"]
CORPORA = ["frame", *formats.NAMES, "URL"]
INTERFACES = [*COLUMNS, *CORPORA, "command"]
FEW = 100
PEER_SECONDS = 120
SLOW_TO_READ = ("excel", "folders", "bzip2", "xz")


def interfaces(feature, rows):
    if feature in features.DROP_INS:
        return COLUMNS
    if feature == "where":
        own = [*CORPORA, "command"]
    else:
        own = INTERFACES[:-1] if feature.endswith("transform") else INTERFACES
    return [name for name in own if rows <= formats.MOST_ROWS.get(name, rows)]


def rivals(feature, peers, rows):
    if feature == "fit":
        # Setting up fastText's table takes longer than any other fit to a few reviews.
        return peers[1:] if rows == FEW else peers
    return peers if rows == FEW else peers[:1]


def cells():
    for sample, (rows, _) in samples.SAMPLES.items():
        for feature, peers in features.PEERS.items():
            if sample == samples.MANY_CLASSES and feature not in ("top", "contrast"):
                continue
            own = interfaces(feature, rows)
            for peer in rivals(feature, list(peers), rows):
                yield sample, feature, peer, "Polars" if peer == "Polars" else "list"
                if rows == FEW:
                    files = [*formats.NAMES, "command"]
                    yield from ((sample, feature, peer, x) for x in own if x in files)
            yield from ((sample, feature, OURS, interface) for interface in own)


@pytest.fixture(scope="module")
def server(request):
    """The address of pytest's cache, served from this machine by a process of its own."""
    root = request.config.cache.mkdir("any").parent
    command = [sys.executable, "-u", "-m", "http.server", "0", "-b", "127.0.0.1", "-d", root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        yield child.stdout.readline().decode().split("(")[1].split(")")[0]
        child.kill()


@pytest.fixture(scope="module", autouse=True)
def _imported():
    """Once, and not in each of a thousand contenders."""
    names = "fsspec.implementations.http", "model_tasks", "pandas", "pyarrow.parquet"
    for name in (*names, "sentisel_fast.evaluation"):
        importlib.import_module(name)
    gc.freeze()


def process(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


@pytest.mark.parametrize(("sample", "feature", "tool", "interface"), list(cells()))
def test_cell(measure, benchmark, request, server, sample, feature, tool, interface):
    folder, rows = samples.folder(request.config.cache, sample), samples.SAMPLES[sample][0]
    benchmark.extra_info.update(sample=sample, feature=feature, tool=tool, interface=interface)
    names = f"{feature}: {sample}", f"{tool}, {interface}"
    # A large call is the first of its process. A call on a few reviews is too short to time once.
    rounds = 1 if rows > FEW else 2 if feature == "evaluate" and tool != OURS else 7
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
            works[0](samples.training(folder)[0][:100], [0, 1] * 50)
        return samples.columns(folder, interface) if interface in (*COLUMNS, "frame") else ()

    def run(*columns):
        if interface in COLUMNS:
            return works[0](*columns)
        if interface == "frame":
            return works[0](sf.read(*columns), None)
        if interface == "URL":
            return works[0](sf.read(f"{server}{folder.name}/{formats.NAMES['gzip']}"), None)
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
