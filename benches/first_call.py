"""Measures the first large call of a new process, which is the only call that most users make.

Each round starts one process for each tool, in turn, so that all of them meet the same noise. A
process imports its tool, counts two short reviews, loads the corpus and then counts that, once.
"""

import gc
import pickle
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROUNDS = 5
# A tool that has taken this long gets no more rounds, since noise no longer matters to it.
SECONDS_PER_TOOL = 12
MOST_SECONDS, MOST_GIGABYTES = 300, 16


@dataclass
class Call:
    seconds: float
    added: float
    peak: float
    answer: object


def best_calls(tools, texts, labels):
    """Each tool's quickest call, with the most memory that any of its calls took.

    ``tools`` has for each name a function of texts and labels, and one that sums up its result.
    """
    calls = {name: [] for name in tools}
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus")
        corpus.write_bytes(pickle.dumps((texts, labels)))
        for number in range(ROUNDS):
            # Back and forth, because memory that the last process has just freed is quicker to get.
            for name, tool in list(tools.items())[:: -1 if number % 2 else 1]:
                if sum(call.seconds for call in calls[name]) < SECONDS_PER_TOOL:
                    calls[name].append(_in_new_process(tool, corpus))
    return {
        name: Call(
            min(call.seconds for call in own),
            max(call.added for call in own),
            max(call.peak for call in own),
            own[0].answer,
        )
        for name, own in calls.items()
    }


def status_megabytes(field):
    status = Path("/proc/self/status").read_text().split()
    return int(status[status.index(f"{field}:") + 1]) * 1024 / 1e6


def reset_peak():
    """Forgets the peak of memory, so that loading a corpus does not count. Returns what is held."""
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")
    return status_megabytes("VmRSS")


def _in_new_process(tool, corpus):
    job, result = corpus.with_name("job"), corpus.with_name("result")
    job.write_bytes(pickle.dumps(tool))
    started = time.monotonic()
    with subprocess.Popen([sys.executable, __file__, job, corpus, result]) as process:
        while process.poll() is None:
            too_large = psutil.Process(process.pid).memory_info().rss > MOST_GIGABYTES * 1e9
            if too_large or time.monotonic() - started > MOST_SECONDS:
                process.kill()
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{tool[0]} failed, or passed {MOST_SECONDS} s or {MOST_GIGABYTES} GB")
    return Call(*pickle.loads(result.read_bytes()))


def _main(job, corpus, result):
    run, summarize = pickle.loads(job.read_bytes())
    run(["a good lamp", "a good kettle"], [0, 1])
    texts, labels = pickle.loads(corpus.read_bytes())
    before, started = reset_peak(), time.perf_counter()
    counts = run(texts, labels)
    seconds, peak = time.perf_counter() - started, status_megabytes("VmHWM")
    result.write_bytes(pickle.dumps((seconds, peak - before, peak, summarize(counts))))


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:]))
