"""A notebook shows each plot once, wherever it stands in its cell."""

import subprocess
import sys

from commands import EXAMPLES

NOTEBOOK = """
import sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure
import sentisel_fast as sf

class Shell(InteractiveShell):
    def enable_gui(self, gui=None):
        pass

reviews = sf.read(sys.argv[1]).relabel({"neg": [1, 2], "pos": [4, 5]})
shown = {"counts": sf.count(reviews), "found": sf.contrast(reviews, k=2)}
shell = Shell.instance(user_ns=shown | {"results": sf.evaluate(reviews, methods="ig", k=[5, 9])})
shell.run_cell("%matplotlib inline\\nimport matplotlib.pyplot as plt; plt.close(plt.figure())")
drawn = []
shell.display_formatter.formatters["image/png"].for_type(Figure, drawn.append)
for cell in sys.argv[2:]:
    with capture_output():
        shell.run_cell(cell).raise_error()
    print(len(drawn))
    drawn.clear()
"""


def test_each_plot_is_shown_once():
    cells = ["counts.plot(k=2)", "results.plot()", "found.plot()", "f = counts.plot(k=2)", "f"]
    command = [sys.executable, "-c", NOTEBOOK, EXAMPLES / "kettles.jsonl", *cells]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.split()[-len(cells) :] == ["1"] * len(cells)
