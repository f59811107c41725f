"""A saved model gives the same answers by every route."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from commands import EXAMPLES, run
from reviews import made_up

import sentisel_fast as sf


@pytest.mark.parametrize("label", [int, lambda c: ["a", "b"][:c]], ids=["classes", "tags"])
def test_a_predictor_answers_as_the_classifier_does(label, tmp_path):
    texts, classes = made_up(300, 3)
    model = sf.Classifier(optimize="f1").fit(texts, list(map(label, classes)))
    model.save(tmp_path / "model")
    predictor, new = sf.Predictor(tmp_path / "model"), [*made_up(50, 3, seed=1)[0], None]
    for served in predictor, pickle.loads(pickle.dumps(predictor)):
        assert list(served.predict(new)) == list(model.predict(new))
        assert np.array_equal(served.predict_proba(new), model.predict_proba(new))
        assert np.array_equal(served.classes_, model.classes_)
    with pytest.raises(TypeError, match="single str"):
        predictor.predict("one text")


def test_a_predictor_imports_only_numpy(tmp_path):
    sf.Classifier(stop_words="english").fit(*made_up(100)).save(tmp_path / "model")
    script = """
import sys
before = set(sys.modules)
from sentisel_fast import Predictor
Predictor(sys.argv[1]).predict_proba(["w20"])
loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
print(*sorted(loaded - sys.stdlib_module_names))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert printed.split() == ["numpy", "sentisel_fast"]


def test_a_model_reads_its_own_fields_wherever_read_only_guessed(tmp_path):
    (summaries, classes), (bodies, _) = made_up(200), made_up(200, seed=1)
    frame = pd.DataFrame({"Score": classes, "Summary": summaries, "Text": bodies})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    run("train", path, "--text", "Summary", "-o", tmp_path / "m.npz")
    model = sf.load(tmp_path / "m.npz")
    lines = run("predict", tmp_path / "m.npz", path).stdout.splitlines()
    expected = model.predict(summaries).tolist()
    assert [json.loads(line)["label"] for line in lines] == expected
    for corpus in sf.read(path), sf.read(frame):
        assert model.predict(corpus).tolist() == expected
        assert model.score(corpus) == model.score(summaries, classes)
    assert model.predict(sf.read(path, text="Text")).tolist() == model.predict(bodies).tolist()


@pytest.mark.parametrize("has_tags", [False, True])
def test_confidence_is_the_probability_of_the_whole_answer(has_tags, tmp_path):
    answers = pd.read_csv(EXAMPLES / "meal_kits.csv", keep_default_na=False)
    texts, tags = answers["comment"], [x.split(";") if x else [] for x in answers["problems"]]
    model = sf.Classifier(optimize="f1").fit(texts, tags if has_tags else answers["brand"])
    model.save(tmp_path / "model.npz")
    p = model.predict_proba(texts)
    is_given = np.array([np.isin(model.classes_, own) for own in model.predict(texts)])
    expected = np.where(is_given, p, 1 - p).prod(axis=1) if has_tags else p[is_given]
    for each in model, sf.Predictor(tmp_path / "model.npz"):
        assert each.confidence(texts) == pytest.approx(expected, abs=1e-6)
