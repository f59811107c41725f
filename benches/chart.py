"""Draws the README's chart from a run of test_count.py.

pytest benches/test_count.py -k first_call --benchmark-json run.json
python benches/chart.py run.json docs/speed.svg
"""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

PANELS = {
    "count, words, imdb's training half": "Words",
    "count, 1-2-grams, imdb's training half": "Words and bigrams",
}


def draw(benchmarks, path):
    figure = Figure(figsize=(8, 2.3), layout="constrained")
    for axes, (work, title) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        (calls,) = (run["extra_info"] for run in benchmarks if run["group"] == work)
        speeds = {tool: call["megabytes"] / call["seconds"] for tool, call in calls.items()}
        del speeds["one thread"]
        tools = sorted(speeds, key=speeds.get)
        colours = ["#1f6fb2" if tool == "sentisel_fast" else "#a6adb4" for tool in tools]
        axes.bar_label(
            axes.barh(tools, list(map(speeds.get, tools)), color=colours), fmt=" {:,.0f}"
        )
        axes.set(title=f"{title}, MB/s", xticks=[], xlim=(0, 1.2 * max(speeds.values())))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.tick_params(length=0)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)


if __name__ == "__main__":
    draw(json.loads(Path(sys.argv[1]).read_text())["benchmarks"], sys.argv[2])
