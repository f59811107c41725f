import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
SAMPLE = EXAMPLES / "reviews.jsonl"
SENTISEL = [sys.executable, "-X", "utf8", "-m", "sentisel_fast"]


def run(*arguments, **options):
    """Runs `sentisel` in a process of its own."""
    command = [*SENTISEL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def first_answer(line, *arguments):
    """The first line that `sentisel` prints for `line`, while its standard input is still open."""
    command = [*SENTISEL, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process, ThreadPoolExecutor() as pool:
        process.stdin.write(line)
        process.stdin.flush()
        try:
            return pool.submit(process.stdout.readline).result(timeout=60)
        finally:
            process.stdin.close()
