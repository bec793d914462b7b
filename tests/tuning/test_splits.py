import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity.rlang.rng import get_state

LABELS = st.lists(st.sampled_from("abC"), min_size=4, max_size=60)
TABLE = pd.DataFrame({"x": range(8), "g": list("aaaaaabb")}, index=list("stuvwxyz"))


@settings(max_examples=30)
@given(LABELS, st.floats(0.05, 1), st.integers(0, 99))
def test_a_partition_rounds_each_class_up(labels, p, seed):
    y = pd.Series(labels)
    kept = y[parity.create_data_partition(y, p=p, seed=seed)]
    assert kept.value_counts().to_dict() == np.ceil(y.value_counts() * p).to_dict()


@settings(max_examples=30)
@given(LABELS, st.integers(2, 3), st.integers(0, 99))
def test_folds_share_out_each_class_evenly(labels, k, seed):
    folds = parity.create_folds(labels, k, seed=seed)
    counts = pd.crosstab(np.array(labels), folds).reindex(columns=range(1, k + 1), fill_value=0)
    assert counts.to_numpy().sum() == len(labels)
    assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all()


@settings(max_examples=20)
@given(LABELS, st.integers(0, 99))
def test_sampling_balances_the_classes_and_keeps_each_row_with_its_class(labels, seed):
    x, sizes = pd.DataFrame({"own": labels}), pd.Series(labels).value_counts()
    for balance, size in ((parity.up_sample, sizes.max()), (parity.down_sample, sizes.min())):
        table = balance(x, labels, seed=seed)
        assert table["Class"].value_counts().to_dict() == dict.fromkeys(sizes.index, size)
        assert table["own"].tolist() == table["Class"].tolist()


def test_a_seed_leaves_the_shared_stream_alone():
    parity.set_seed(5)
    before = get_state()
    own = parity.sample_split(TABLE["g"], 0.5, seed=5)
    assert (get_state() == before).all()
    assert (parity.sample_split(TABLE["g"], 0.5) == own).all()
    assert (get_state() != before).any()


def test_the_parts_keep_their_labels():
    learn, test = parity.initial_split(TABLE, 0.5, "g", seed=1)
    assert sorted([*learn.index, *test.index]) == list(TABLE.index)
    assert learn["g"].tolist() == ["a", "a", "a", "b"]


def test_folds_serve_as_xval():
    boston = parity.load_dataset("boston")
    folds = parity.create_folds(boston["medv"], 4, seed=1)
    assert parity.rpart("medv ~ rm", boston, xval=folds).control.xval == 4


def test_a_constant_on_which_caret_fails_is_one_stratum():
    assert parity.create_data_partition([1.0] * 10, p=0.7, seed=1).sum() == 7


@pytest.mark.parametrize(
    ("split", "message"),
    [
        (lambda: parity.create_data_partition(TABLE), "one column, such as"),
        (lambda: parity.sample_split(TABLE, 0.7), "not a whole table"),
        (lambda: parity.create_data_partition(TABLE["g"], p=70), "p must be a share"),
        (lambda: parity.create_data_partition(["a"]), "at least 2 values"),
        (lambda: parity.create_data_partition([1, None, 3.5]), "value 2 of y is missing"),
        (lambda: parity.create_folds([], 3), "y is empty"),
        (lambda: parity.create_folds("abc"), "flat sequence"),
        (lambda: parity.create_folds(TABLE["g"], 2.5), "k must be a whole number"),
        (lambda: parity.create_resample(TABLE["g"], 0), "times must be a whole number"),
        (lambda: parity.sample_split(TABLE["g"], 8), "a count below 8"),
        (lambda: parity.initial_split(TABLE, 1), "prop must be below 1"),
        (lambda: parity.initial_split(TABLE, 0.1), "leaves none to train on"),
        (lambda: parity.initial_split(TABLE, strata="G"), "Did you mean 'g'"),
        (lambda: parity.initial_split(TABLE, strata=TABLE["g"]), "the name of a column"),
        (lambda: parity.vfold_cv(TABLE, 8), "less than the 8 rows"),
        (lambda: parity.up_sample(TABLE, ["a", "b"]), "2 values for 8 rows"),
        (lambda: parity.up_sample(TABLE.assign(y=1), TABLE["g"]), "column 'y'"),
        (lambda: parity.up_sample(TABLE, TABLE["g"], yname="g"), "has a column 'g' already"),
        (lambda: parity.up_sample(TABLE, [None, *"aaaabbb"]), "missing in row s"),
        (lambda: parity.down_sample(TABLE, pd.Categorical(TABLE["g"], list("abc"))), "'c' has no"),
    ],
)
def test_bad_input_is_named(split, message):
    with pytest.raises(parity.ParityError, match=message):
        split()
