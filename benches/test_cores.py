"""What more cores would give, measured on however few there are.

With 32 threads, the calling thread does all the serial work and about a 32nd of the rest. So its
CPU time, less its part of the rest, is the work that only one thread can do.
"""

import time

import corpora
import pytest

import sentisel_fast as sf
from sentisel_fast.text import TfidfVectorizer

WORK = {
    "count, words": sf.count,
    "count, 1-2-grams": lambda *data, n_jobs: sf.count(*data, ngram_range=(1, 2), n_jobs=n_jobs),
    "TfidfVectorizer": lambda *data, n_jobs: TfidfVectorizer(n_jobs=n_jobs).fit_transform(data[0]),
    "contrast": sf.contrast,
    "themes": sf.themes,
    "fit": lambda *data, n_jobs: sf.Classifier(n_jobs=n_jobs).fit(*data),
}
POLARITY = {1: "unhappy", 2: "unhappy", 3: "unhappy", 4: "happy", 5: "happy"}


@pytest.mark.parametrize("threads", [1, 2, 32])
@pytest.mark.parametrize("form", ["list", "Parquet"])
@pytest.mark.parametrize("work", WORK)
def test_threads(measure, tmp_path, work, form, threads):
    def prepare():
        texts, stars = corpora.load("hotels")
        if work in ("contrast", "themes"):
            stars = [POLARITY[star] for star in stars]
        if form == "list":
            return texts, stars
        import polars as pl

        if not (path := tmp_path / "hotels.parquet").exists():
            pl.DataFrame({"text": texts, "rating": stars}).write_parquet(path, row_group_size=5000)
        return (sf.read(path),)

    cpu_times = []

    def run(*data):
        """The least CPU time so far, as only the last round's result is summarized."""
        every, own = time.process_time(), time.thread_time()
        WORK[work](*data, n_jobs=threads)
        cpu_times.append((time.process_time() - every, time.thread_time() - own))
        return min(cpu_times)

    def note(times):
        every, own = times
        if threads <= 2:
            return f"CPU {1e3 * every:.0f} ms"
        serial = own - (every - own) / (threads - 1)
        return f"CPU {1e3 * every:.0f} ms, of which {1e3 * serial:.0f} serial"

    corpora.megabytes("hotels")
    rounds = 3 if work in ("contrast", "themes", "fit") else 5
    title = f"{work}, hotels from {form}"
    measure(title, f"{threads} threads", run, prepare, rounds=rounds, summarize=tuple, note=note)
