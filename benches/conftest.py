"""Runs each contender in a capped process of its own, and prints them side by side."""

import multiprocessing
import time
import traceback
from collections import defaultdict
from dataclasses import dataclass

import psutil
import pytest
from first_call import reset_peak, status_megabytes

OURS = "sentisel_fast"


@dataclass
class Result:
    seconds: float | None
    megabytes: float | None
    added: float = 0.0
    peak: float = 0.0
    answer: object = None
    note: str = ""


RESULTS = defaultdict(dict)


class Stopped(Exception):
    """A contender passed its cap."""


def _serve(pipe, prepare, run, summarize):
    try:
        while pipe.recv() == "prepare":
            arguments = result = None
            arguments = prepare()
            before = reset_peak()
            pipe.send(None)
            pipe.recv()
            result = run(*arguments)
            pipe.send(None)
            pipe.recv()
            peak = status_megabytes("VmHWM")
            pipe.send((peak - before, peak))
        pipe.send(summarize(result) if summarize else None)
    except Stopped as stop:
        pipe.send(stop)
    except BaseException:
        pipe.send(RuntimeError(traceback.format_exc()))


class Contender:
    def __init__(self, prepare, run, summarize, seconds, gigabytes):
        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, prepare, run, summarize))
        self.process.start()
        theirs.close()
        self.seconds, self.gigabytes = seconds, gigabytes
        self.memory = []

    def ask(self, request):
        self.pipe.send(request)
        started = time.monotonic()
        while not self.pipe.poll(0.25):
            if time.monotonic() - started > self.seconds:
                raise Stopped(f"stopped after {self.seconds} s")
            if psutil.Process(self.process.pid).memory_info().rss > self.gigabytes * 1e9:
                raise Stopped(f"stopped at {self.gigabytes} GB")
        if isinstance(answer := self.pipe.recv(), Exception):
            raise answer
        return answer

    def stop(self):
        if self.process.is_alive():
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.kill()
        self.process.kill()
        self.process.join()


@pytest.fixture
def measure(benchmark):
    """Times ``run(*prepare())``, with new arguments in each round, and keeps the best round.

    Tools that do the same ``work`` are compared, and if they give ``summarize`` of their result,
    must agree on it. ``note`` turns that summary into a remark instead.
    """

    def measure(
        work,
        tool,
        run,
        prepare=tuple,
        *,
        megabytes=None,
        rounds=3,
        summarize=None,
        note=None,
        seconds=300,
        gigabytes=16,
    ):
        benchmark.group, benchmark.name = work, tool
        contender = Contender(prepare, run, summarize, seconds, gigabytes)
        try:
            benchmark.pedantic(
                lambda: contender.ask("run"),
                setup=lambda: contender.ask("prepare"),
                teardown=lambda: contender.memory.append(contender.ask("memory")),
                rounds=rounds,
            )
            answer = contender.ask("summarize")
        except Stopped as stop:
            RESULTS[work][tool] = Result(None, megabytes, note=str(stop))
            (pytest.fail if tool == OURS else pytest.skip)(str(stop))
        finally:
            contender.stop()
        added, peak = map(max, zip(*contender.memory, strict=True))
        result = Result(benchmark.stats.stats.min, megabytes, added, peak)
        if note:
            result.note = note(answer)
        else:
            result.answer = answer
        RESULTS[work][tool] = result
        benchmark.extra_info.update(
            megabytes=megabytes, added_mb=added, peak_mb=peak, note=result.note
        )
        answers = {name: r.answer for name, r in RESULTS[work].items() if r.answer is not None}
        assert len(set(answers.values())) <= 1, f"the tools disagree: {answers}"

    return measure


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    write = terminalreporter.write_line
    write("Best round. `slower` is a tool's time over the first row's; `added` is the memory that")
    write("the work took above its input, and `peak` that of the whole process.")
    for work, tools in RESULTS.items():
        write(f"\n{work}\n{'':28}{'ms':>11}{'MB/s':>9}{'added MB':>10}{'peak MB':>9}{'slower':>9}")
        first = tools.get(OURS, next(iter(tools.values())))
        for tool, r in sorted(tools.items(), key=lambda item: item[1] is not first):
            figures = ""
            if r.seconds is not None:
                speed = f"{r.megabytes / r.seconds:,.1f}" if r.megabytes else ""
                ratio = f"{r.seconds / first.seconds:.2f}x" if first.seconds else ""
                figures = (
                    f"{1e3 * r.seconds:11,.1f}{speed:>9}{r.added:10,.0f}{r.peak:9,.0f}{ratio:>9}"
                )
            write(f"  {tool:26}{figures}  {r.note}".rstrip())
