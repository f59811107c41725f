import subprocess
import sys
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "examples" / "reviews.jsonl"
SENTISEL = [sys.executable, "-X", "utf8", "-m", "sentisel_fast"]


def run(*arguments, **options):
    """Runs `sentisel` in a process of its own."""
    command = [*SENTISEL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)
