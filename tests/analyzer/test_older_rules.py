"""What was saved before the steps ``fold`` and ``brackets`` keeps the terms that it has."""

import pytest

import sentisel_fast as sf
from sentisel_fast.common import archive

OLD_RULES = sf.Analyzer(fold=False, brackets=False)


@pytest.fixture
def reopened_as_old(monkeypatch, tmp_path):
    """Saves as format version 2 did, which knew neither step and took any two letters."""

    def reopen(saved, language="en"):
        steps = {k: v for k, v in OLD_RULES.to_dict().items() if k not in ("fold", "brackets")}
        with monkeypatch.context() as patch:
            patch.setattr(archive, "FORMAT_VERSION", 2)
            patch.setattr(sf.Analyzer, "to_dict", lambda _: steps | {"language": language})
            saved.save(tmp_path / "old")
        return sf.load(tmp_path / "old")

    return reopen


def test_counts_with_a_term_that_folding_would_change_keep_their_rules(reopened_as_old):
    old = reopened_as_old(sf.count(["ＷＩＦＩ ok"], analyzer=OLD_RULES))
    assert old.analyzer("ＷＩＦＩ))") == ["ｗｉｆｉ"]
    assert (old + sf.count(["ＷＩＦＩ"], analyzer=old.analyzer)).tf.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match=r"analyzer=counts\.analyzer"):
        old + sf.count(["ＷＩＦＩ"])


def test_other_counts_add_to_new_ones(reopened_as_old):
    old = reopened_as_old(sf.count(["wifi"], analyzer=OLD_RULES))
    assert (old + sf.count(["ＷＩＦＩ"])).tf.tolist() == [[2]]


def test_a_language_that_is_now_refused_still_opens(reopened_as_old):
    assert reopened_as_old(sf.count(["wifi"]), language="jp").analyzer.language == "und"
