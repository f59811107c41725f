"""The whole jobs in examples/ run, and find what is in the samples."""

import subprocess
import sys
from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).parents[2] / "examples"


def output(script, sample, *arguments, cwd):
    command = [sys.executable, "-X", "utf8", EXAMPLES / script, EXAMPLES / sample, *arguments]
    return subprocess.check_output(command, cwd=cwd, encoding="utf-8")


def test_one_products_complaints(tmp_path):
    printed = output("complaints.py", "kettles.jsonl", "Brio", cwd=tmp_path)
    assert "leaks" in printed.partition("\nothers:")[0]
    assert "2024" in printed
    assert "<mark>leaks</mark>" in (tmp_path / "complaints.html").read_text("utf-8")


def test_the_ported_pipeline_scores_as_the_original(tmp_path):
    ported = (EXAMPLES / "port_tfidf.py").read_text("utf-8")
    original = ported.replace("sentisel_fast.text", "sklearn.feature_extraction.text")
    (tmp_path / "original.py").write_text(original, "utf-8")
    scripts = "port_tfidf.py", tmp_path / "original.py"
    ours, theirs = (output(script, "intents.csv", cwd=tmp_path) for script in scripts)
    assert ours == theirs
    assert float(ours.split()[1]) > 0.6


def test_predictions_join_back_by_id(tmp_path):
    printed = output("intent_model.py", "intents.csv", cwd=tmp_path)
    joined = pd.read_csv(tmp_path / "joined.csv")
    accuracy = (joined["predicted"] == joined["intent"]).mean()
    assert (len(joined), joined["id"].is_unique) == (90, True)
    assert printed.startswith(f"accuracy {accuracy:.2f}")
    assert accuracy > 0.6
