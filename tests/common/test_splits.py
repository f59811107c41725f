import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sentisel_fast.common.splits import stratified_folds, surplus_copies, units

rows = st.lists(st.tuples(st.integers(-1, 3), st.integers(0, 30)), min_size=5, max_size=80)


@given(rows, st.integers(2, 5), st.integers(0, 99))
def test_groups_stay_together_in_any_row_order(rows, n_folds, seed):
    classes, groups = np.array(rows).T
    counted = classes >= 0
    assume(len(set(groups[counted])) >= n_folds)
    folds = stratified_folds(classes, groups, n_folds, seed)
    assert (folds[~counted] == -1).all()
    assert set(folds[counted]) == set(range(n_folds))
    assert all(len(set(folds[counted & (groups == g)])) == 1 for g in groups[counted])
    order = np.random.default_rng(seed).permutation(len(rows))
    assert (stratified_folds(classes[order], groups[order], n_folds, seed) == folds[order]).all()


@given(st.lists(st.integers(0, 200), min_size=5, max_size=300), st.integers(2, 5))
def test_distinct_texts_are_shared_out_within_one(labels, n_folds):
    classes = np.array(labels)
    folds = stratified_folds(classes, np.arange(len(classes)), n_folds, 0)
    assert np.ptp(np.bincount(folds)) <= 1
    assert all(np.ptp(np.bincount(folds[classes == c], minlength=n_folds)) <= 1 for c in labels)


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 4), st.integers(1, 40)), max_size=9))
def test_a_large_group_keeps_ten_rows_with_its_mix_of_classes(runs):
    rows = [(label, group) for label, group, size in runs for _ in range(size)]
    classes, groups = np.random.default_rng(0).permutation(np.reshape(rows, (-1, 2))).astype(int).T
    surplus = surplus_copies(classes, groups)
    assert not surplus[classes < 0].any()
    for group in set(groups[classes >= 0]):
        own = (groups == group) & (classes >= 0)
        kept, given = (np.bincount(classes[x], minlength=3) for x in (own & ~surplus, own))
        assert kept.sum() == min(own.sum(), 10)
        assert np.abs(kept - given * kept.sum() / own.sum()).max() <= 1


def test_seeds_give_unrelated_folds():
    classes, groups = np.arange(5000) % 2, np.arange(5000)
    first, second = (stratified_folds(classes, groups, 5, seed) for seed in (0, 1))
    assert np.mean(first == second) == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    ("n_rows", "n_folds", "seed", "message"),
    [(9, 4, 0, "there are 3"), (0, 2, 0, "there are 0"), (9, 1, 0, "folds"), (9, 2, -1, "random")],
)
def test_impossible_splits_are_refused(n_rows, n_folds, seed, message):
    with pytest.raises(ValueError, match=message):
        stratified_folds(np.zeros(n_rows, dtype=int), np.arange(n_rows) % 3, n_folds, seed)


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(-1, 5)), max_size=40))
def test_a_unit_holds_a_whole_text_and_all_of_a_group_but_its_shared_texts(rows):
    digests, groups = np.reshape(rows, (-1, 2)).astype(int).T
    keys = units(digests.astype(np.uint64), groups)
    groups_of = {digest: set(groups[digests == digest]) for digest in digests}
    expected = [
        ("group", group) if group >= 0 and len(groups_of[digest]) == 1 else ("text", digest)
        for digest, group in rows
    ]
    assert len(set(keys)) == len(set(expected)) == len(set(zip(keys, expected, strict=True)))


def test_one_more_text_moves_few_others_between_stable_folds():
    classes, groups = np.arange(3001) % 3, np.arange(3001)
    before = stratified_folds(classes[:-1], groups[:-1], 5, 0, stable=True)
    after = stratified_folds(classes, groups, 5, 0, stable=True)
    assert np.bincount(before).tolist() == [600] * 5
    assert (before != after[:-1]).sum() <= 4
