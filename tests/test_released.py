"""Files and pickles that a release saved still open, and give the answers that they gave then."""

import io
import json
import pickle
from pathlib import Path

import pytest
from commands import SAMPLE
from saved_samples import answers, row_names

import sentisel_fast as sf
from sentisel_fast.common import archive

SAVED = Path(__file__).with_name("saved")
FILES = sorted(
    path for path in SAVED.glob("*/*") if path.stem != "corpus" and path.suffix != ".json"
)

# scikit-learn warns of every pickle that another of its versions made.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def short_name(path):
    return f"{path.parent.name}/{path.name}"


def opened(path):
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else sf.load(path)


def roughly(value):
    if isinstance(value, dict):
        return {name: roughly(item) for name, item in value.items()}
    if isinstance(value, list):
        return [roughly(item) for item in value]
    return pytest.approx(value, rel=1e-9, abs=1e-11) if isinstance(value, float) else value


@pytest.mark.parametrize("path", FILES, ids=short_name)
def test_the_answers_are_those_of_the_release(path):
    expected = roughly(json.loads(path.with_suffix(".json").read_text()))
    sample = opened(path)
    for found in map(answers, (sample, pickle.loads(pickle.dumps(sample)))):
        # A later release is asked more questions.
        assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*findings.pickle")), ids=short_name)
def test_released_findings_can_be_shown(path):
    found = opened(path)
    for shown in repr(found), found._repr_html_(), found.to_html():
        assert all(phrase in shown for phrase in row_names(found))


class PublicOnly(pickle.Unpickler):
    def find_class(self, module, name):
        found = super().find_class(module, name)
        if module.startswith("sentisel_fast"):
            assert found in (getattr(sf, name, None), getattr(sf.text, name, None))
        return found


@pytest.mark.parametrize("path", sorted(SAVED.glob("[!1]/*.pickle")), ids=short_name)
def test_a_new_pickle_names_only_public_classes(path):
    sample = opened(path)
    assert type(PublicOnly(io.BytesIO(pickle.dumps(sample))).load()) is type(sample)


def test_a_pickle_of_a_later_release_is_refused(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(archive, "FORMAT_VERSION", 99)
        pickled = pickle.dumps(sf.count(["a lamp"]))
    with pytest.raises(ValueError, match=r"format version 99.*Upgrade"):
        pickle.loads(pickled)


@pytest.mark.parametrize("name", ["counts.npz", "counts.pickle"])
def test_released_counts_add_to_new_ones(name):
    new = sf.count(sf.read(SAMPLE), ngram_range=(1, 2))
    assert opened(SAVED / "1" / name) + new == new + new


@pytest.mark.parametrize("name", ["classifier.npz", "classifier.pickle"])
def test_a_released_classifier_can_be_saved_and_fitted_again(name, tmp_path):
    model = opened(SAVED / "1" / name)
    model.save(tmp_path / "model")
    assert answers(sf.load(tmp_path / "model")) == answers(model)
    assert len(model.fit(sf.read(SAMPLE)).terms_) == 40
