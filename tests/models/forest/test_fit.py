import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ControlError, DataError, ParityWarning, random_forest
from parity.engine.forest import whole_forest
from parity.rlang.rng import Stream, get_state

TRAIN = parity.load_dataset("titanic_train").head(200)
BOSTON = parity.load_dataset("boston").head(100)
FORMULA = "factor(Survived) ~ Pclass + Sex + Fare"
FOREST = random_forest(FORMULA, TRAIN, ntree=11, seed=1)


def test_shared_ties_run_on_until_something_seeds_or_draws():
    forest = random_forest(FORMULA, TRAIN, ntree=2, seed=1)
    parity.set_seed(5)
    own, before = Stream(5), get_state()
    first, second = (forest.predict(TRAIN, ties=own).tolist() for _ in range(2))
    assert first != second
    assert [forest.predict(TRAIN, ties="shared").tolist() for _ in range(2)] == [first, second]
    assert np.array_equal(get_state(), before)
    parity.set_seed(5)
    assert forest.predict(TRAIN, ties="shared").tolist() == first


def test_recode_ranks_the_text_of_new_rows_afresh():
    men = TRAIN[TRAIN["Sex"] == "male"]
    with pytest.warns(ParityWarning, match="takes some values of 'Sex' for others"):
        mixed = FOREST.predict(men, "prob", recode=True)
    assert mixed.equals(FOREST.predict(men.assign(Sex="female"), "prob"))
    assert not mixed.equals(FOREST.predict(men, "prob"))


def test_a_formula_a_table_and_a_matrix_give_one_forest():
    x, y = BOSTON.drop(columns="medv"), BOSTON["medv"]
    forest = random_forest("medv ~ .", BOSTON, ntree=5, seed=1)
    parity.assert_same(random_forest(x, y, ntree=5, seed=1), forest)
    plain = random_forest(x=x.to_numpy(), y=y.tolist(), ntree=5, seed=1)
    assert plain.names[:2] == ["1", "2"]
    assert plain.predict(x.to_numpy()).tolist() == forest.predict(x).tolist()


def test_threads_and_pickles_change_nothing():
    with ThreadPoolExecutor(2) as pool:
        forests = list(pool.map(lambda _: random_forest(FORMULA, TRAIN, ntree=11, seed=1), "ab"))
    for forest in (*forests, pickle.loads(pickle.dumps(FOREST))):
        parity.assert_same(forest, FOREST)


def test_assert_same_names_the_first_node_that_differs():
    with pytest.raises(AssertionError, match=r"get_tree\(1\).loc\[\d+, 'split"):
        parity.assert_same(random_forest(FORMULA, TRAIN, ntree=11, seed=2), FOREST)


@settings(max_examples=15)
@given(st.lists(st.integers(0, 199), min_size=1, max_size=5))
def test_a_row_is_predicted_alike_in_any_batch(rows):
    # R codes text afresh in each batch, so a batch of one sex would be read as women.
    expected = FOREST.predict(TRAIN, "prob").iloc[rows]
    pd.testing.assert_frame_equal(FOREST.predict(TRAIN.iloc[rows], "prob"), expected)


def test_levels_are_matched_by_label():
    data = TRAIN.astype({"Pclass": "category"})
    forest = random_forest(FORMULA, data, ntree=11, seed=1)
    turned = data.assign(Pclass=data["Pclass"].cat.reorder_categories([2, 3, 1]))
    assert forest.predict(turned, "prob").equals(forest.predict(data, "prob"))


def test_terms_keep_what_they_learned():
    forest = random_forest("medv ~ scale(rm) + cut(lstat, 4)", BOSTON, ntree=5, seed=1)
    assert forest.predict(BOSTON.head(3)).equals(forest.predict(BOSTON).head(3))


def test_an_incomplete_row_gets_no_prediction_and_an_unknown_level_an_error():
    new = pd.DataFrame({"Pclass": 1, "Sex": ["male", "other", "male"], "Fare": [9, 9, None]})
    with pytest.raises(DataError, match="'other'"):
        FOREST.predict(new)
    for type in ("response", "prob", "vote", "all", "node"):
        missing = pd.DataFrame(FOREST.predict(new, type, unseen="missing")).isna()
        assert missing.all(axis=1).tolist() == missing.any(axis=1).tolist() == [False, True, True]
    assert FOREST.predict(TRAIN.head(0)).empty


def test_weights_follow_their_rows_when_some_are_dropped():
    options = {"weights": "Pclass", "ntree": 3, "seed": 1}
    forest = random_forest("Fare ~ Age", TRAIN, na_action="na.omit", **options)
    parity.assert_same(forest, random_forest("Fare ~ Age", TRAIN.dropna(subset="Age"), **options))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Sex ~ Age", {}, "'Age' is missing in 41 of 200 rows"),
        ("Sex ~ factor(Name)", {}, "200 levels"),
        ("Sex ~ I(1 / Parch)", {}, "is inf in row 0"),
        ("Sex ~ Fare", {"subset": "Sex == 'male'"}, "only one class"),
        ("factor(Pclass) ~ Fare", {"subset": "Pclass > 1"}, "no row has the class '1'"),
        ("Sex ~ Fare", {"ntrees": 5}, "Did you mean 'ntree'"),
        ("Sex ~ Fare", {"ntree": 10**9}, "ntree must be from 1"),
        ("Sex ~ Fare", {"sampsize": 201}, "sampsize must be from 1 to 200"),
        ("Sex ~ Fare", {"sampsize": [5, 5, 5]}, "each of 2 levels"),
        ("Sex ~ Fare", {"sampsize": {"male": 5, "female": 99}}, "99 rows of 'female'"),
        ("Sex ~ Fare", {"classwt": {"male": 1, "femal": 1}}, "Did you mean 'female'"),
        ("Sex ~ Fare", {"cutoff": [0.6, 0.6]}, "at most 1"),
        ("Sex ~ Fare", {"weights": "Parch"}, "weights must be positive"),
        ("Sex ~ Fare", {"importance": "yes"}, "True or False"),
        ("Sex ~ Fare", {"sampsize": 1}, "only one class"),
        ("Fare ~ Sex", {"sampsize": [5, 5]}, "one sampsize"),
        ("I(Fare * 1e200) ~ Sex", {}, "overflow"),
        # For each of these R never returns.
        ("Sex ~ Fare", {"maxnodes": 1}, "maxnodes must be from 2"),
        ("Sex ~ I(0 * Fare)", {}, "every predictor has only one value"),
        ("Sex ~ Fare", {"classwt": [1, 1], "sampsize": [0.5, 1]}, "asks for 0 rows"),
    ],
)
def test_bad_input_is_named_and_leaves_the_stream_alone(formula, options, message):
    before = get_state()
    with pytest.raises((ControlError, DataError), match=message):
        random_forest(formula, TRAIN, **options)
    assert np.array_equal(get_state(), before)


def test_levels_that_all_have_the_same_share_end_in_an_error():
    x = pd.DataFrame({"g": pd.Categorical(np.arange(24) // 2)})
    with pytest.raises(DataError, match="samples in a row, no predictor could be split"):
        random_forest(x, ["a", "b"] * 12, replace=False, sampsize=24)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Survived ~ Fare", {}, r"write factor\(Survived\)"),
        ("Sex ~ Fare", {"mtry": 4}, "using 1"),
        ("Sex ~ Fare", {"maxnodes": 999}, "using 201"),
    ],
)
def test_rs_warnings(formula, options, message):
    with pytest.warns(ParityWarning, match=message):
        random_forest(formula, TRAIN, ntree=1, **options)


def test_a_long_fit_reports_its_progress_and_stops_on_an_interrupt(monkeypatch):
    growers, shown, grow_all = [], [], whole_forest.Grower._grow_all

    def noted(self):
        growers.append((self, threading.current_thread()))
        grow_all(self)

    def interrupt(fraction):
        if fraction:
            shown.append(fraction)
            raise KeyboardInterrupt

    monkeypatch.setattr(whole_forest.Grower, "_grow_all", noted)
    monkeypatch.setattr(whole_forest, "progress_bar", lambda title: nullcontext(interrupt))
    before = get_state()
    with pytest.raises(KeyboardInterrupt):
        random_forest("medv ~ .", BOSTON, ntree=200_000)
    grower, thread = growers[0]
    thread.join()
    assert shown[0] <= len(grower.trees) / 200_000 < 1 and np.array_equal(get_state(), before)


def test_bad_arguments_of_predict_are_named():
    with pytest.raises(ControlError, match="ties must be a Stream"):
        FOREST.predict(TRAIN, ties=1)
    with pytest.raises(ControlError, match="cutoff needs a number for each of 2"):
        FOREST.predict(TRAIN, "prob", cutoff=[3])


def test_a_cutoff_moves_the_classes():
    shares = FOREST.predict(TRAIN, "prob")["1"]
    assert (FOREST.predict(TRAIN, cutoff={1: 0.2, 0: 0.8}) == 1).equals(shares > 0.2)
