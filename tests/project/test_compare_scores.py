import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "examples" / "compare_scores.py"
CORPORA = [
    "polarity2",
    *(f"blitzer/{domain}" for domain in ("books", "dvd", "electronics", "kitchen")),
    "turkish_movie",
    "languages/chinese_takeaway.csv",
    "uci_sentences/yelp_labelled.txt",
]


def test_eight_corpora_end_in_a_latex_table_and_a_plot(data, tmp_path):
    pytest.importorskip("matplotlib")
    subprocess.run([sys.executable, SCRIPT, *(data / x for x in CORPORA)], cwd=tmp_path, check=True)
    header, *rows = (x for x in (tmp_path / "scores.tex").read_text().splitlines() if " & " in x)
    assert header.startswith("dataset & ig")
    assert [row.split(" & ")[0].replace("\\_", "_") for row in rows] == CORPORA
    for row in rows:
        arcsine, ig, *others = map(float, re.findall(r"& (0\.\d+)", row))
        assert len(others) == 6
        assert 0.7 < arcsine == pytest.approx(ig, abs=0.03)
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")
