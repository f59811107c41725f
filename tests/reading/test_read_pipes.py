"""A pipe that gives its lines slowly."""

import gzip
import os
import queue
import threading
import zlib
from contextlib import contextmanager

import pytest

import sentisel_fast as sf
from sentisel_fast.corpus import file_set

pytestmark = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")

TEXTS = ["Great lamp, works well", "ok", "It broke"]


@contextmanager
def live_pass(folder):
    """A pipe to write to, and a queue of the texts that a live pass finds in it."""
    os.mkfifo(pipe := folder / "pipe")
    found = queue.Queue()

    def read():
        reading = file_set(sf.read(pipe)).open(labelled=False, every_row=True, live=True)
        for chunk in reading.chunks():
            for text in chunk.texts():
                found.put(text)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    with open(pipe, "wb", buffering=0) as feed:
        yield feed, found
    reader.join(30)
    assert not reader.is_alive()
    assert found.empty()


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{}\n"),
        ("", '{{"text": "{}"}}\n'),
        ("", '{{\n"text": "{}"\n}}\n'),
        ("id,review\r\n", '7,"{}"\r\n'),
        ("stars\ttext\n", "5\t{}\n"),
    ],
)
def test_each_row_comes_before_the_next_is_written(tmp_path, header, line):
    with live_pass(tmp_path) as (feed, found):
        feed.write(header.encode())
        for text in TEXTS:
            feed.write(line.format(text).encode())
            assert found.get(timeout=30) == text


def test_half_a_line_waits_for_its_end(tmp_path):
    with live_pass(tmp_path) as (feed, found):
        feed.write(b"first\nsec")
        assert found.get(timeout=30) == "first"
        feed.write(b"ond\n")
        assert found.get(timeout=30) == "second"


def test_flushed_gzip_is_live_too(tmp_path):
    with live_pass(tmp_path) as (feed, found), gzip.open(feed, "wb") as packer:
        for text in TEXTS:
            packer.write(f"{text}\n".encode())
            packer.flush(zlib.Z_SYNC_FLUSH)
            assert found.get(timeout=30) == text


def test_a_burst_comes_whole_while_the_pipe_stays_open(tmp_path):
    texts = [f"review {row:08}" for row in range(1 << 14)]
    with live_pass(tmp_path) as (feed, found):
        feed.write("".join(f"{text}\n" for text in texts).encode())
        assert [found.get(timeout=30) for _ in texts] == texts
