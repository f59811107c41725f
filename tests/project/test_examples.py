"""The whole jobs in examples/ run, and find what is in the samples."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).parents[2] / "examples"


def output(script, sample, *arguments, cwd):
    command = [sys.executable, "-X", "utf8", EXAMPLES / script, EXAMPLES / sample, *arguments]
    return subprocess.check_output(command, cwd=cwd, encoding="utf-8")


def test_a_survey_and_then_the_next_export_with_its_codebook(tmp_path):
    answers = pd.read_csv(EXAMPLES / "meal_kits.csv")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(export):
        export.to_csv(tmp_path / "export.csv", index=False)
        command = ["sh", EXAMPLES / "survey.sh", "export.csv"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
        tagged = pd.read_excel(tmp_path / "answers.xlsx", engine="calamine")
        assert tagged["id"].tolist() == export["id"].tolist()
        assert "missing" in (tmp_path / "report.html").read_text("utf-8")
        return set(pd.read_excel(tmp_path / "report.xlsx", engine="calamine")["theme"]), tagged

    themes, _ = run(answers[answers["date"] < "2025-12"])
    codebook = (tmp_path / "themes.csv").read_bytes()
    again, tagged = run(answers[answers["date"] >= "2025-12"])
    assert (again, (tmp_path / "themes.csv").read_bytes()) == (themes, codebook)
    missing = next(name for name in themes if name.startswith("missing"))
    assert tagged.loc[tagged["comment"].str.contains("was missing"), missing].all()


def test_a_brand_against_its_rivals(tmp_path):
    printed = output("rivals.py", "meal_kits.csv", "Larder", cwd=tmp_path)
    assert re.search("^Worse: .*(late|delay)", printed, re.MULTILINE)
    of_all, _, of_own = printed.partition("Mean score of Larder")
    assert re.search("^  Rising: .*(late|delay)", of_all, re.MULTILINE)
    assert "No theme changes" in of_own
    own = pd.read_csv(EXAMPLES / "meal_kits.csv", parse_dates=["date"]).query("brand == 'Larder'")
    means = own.groupby(own["date"].dt.to_period("Q"))["score"].mean()
    assert ", ".join(f"{x:.1f}" for x in means) in printed
    assert "Larder" in (tmp_path / "rivals.html").read_text("utf-8")


def test_the_ported_pipeline_scores_as_the_original(tmp_path):
    ported = (EXAMPLES / "port_tfidf.py").read_text("utf-8")
    original = ported.replace("sentisel_fast.text", "sklearn.feature_extraction.text")
    (tmp_path / "original.py").write_text(original, "utf-8")
    scripts = "port_tfidf.py", tmp_path / "original.py"
    ours, theirs = (output(script, "intents.csv", cwd=tmp_path) for script in scripts)
    assert ours == theirs
    assert float(ours.split()[1]) > 0.6


def test_unsure_tickets_go_to_a_person_and_the_model_is_served(tmp_path):
    output("route_tickets.py", "meal_kits.csv", cwd=tmp_path)
    routed = pd.read_csv(tmp_path / "routed.csv", keep_default_na=False)
    truth, tags = (routed[name].str.split(";").map(set) for name in ("problems", "tags"))
    is_right = (truth == tags).groupby(routed["to_person"]).mean()
    assert is_right[False] > 0.9 > is_right[True]

    command = [sys.executable, EXAMPLES / "serve.py", "tags.npz", "0.9"]
    lines = "It came late, and the rice was missing\nLate or wrong, I forget\n"
    answer = subprocess.check_output(command, cwd=tmp_path, input=lines, encoding="utf-8")
    assert answer == "['late', 'missing']\nto a person\n"


def test_tickets_that_cannot_be_learnt_get_no_bar(tmp_path):
    tickets = pd.read_csv(EXAMPLES / "meal_kits.csv")
    tickets["problems"] = tickets["problems"].sample(frac=1, random_state=0).to_numpy()
    tickets.to_csv(tmp_path / "shuffled.csv", index=False)
    command = [sys.executable, EXAMPLES / "route_tickets.py", "shuffled.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stderr.startswith("No bar reaches 95%")
