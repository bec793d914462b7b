import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ControlError, DataError, FormulaError, ParityWarning
from parity.models.tree.r_fit import r_fit
from parity.rlang.rng import get_state

TRAIN = parity.load_dataset("titanic_train").dropna(subset="Embarked").head(120)
FORMULA = "factor(Survived) ~ Sex + Age + Fare + Embarked"
TREE = parity.tree(FORMULA, TRAIN, na_action="pass")
#: Its one node has as many rows of each class.
TIED = parity.tree("y ~ x", pd.DataFrame({"x": 1.0, "y": ["a", "b"] * 3}))
ONES = pd.DataFrame({"x": np.ones(40)})


@pytest.mark.parametrize("formula", [FORMULA, "Fare ~ Sex + Age + Embarked + Pclass"])
def test_a_fit_its_text_and_its_folds_equal_r(r, formula):
    table = TRAIN[["Survived", "Sex", "Age", "Fare", "Embarked", "Pclass"]].reset_index(drop=True)
    table = table.astype({"Sex": "category", "Embarked": "category"})
    code = f"""library(tree); fit <- tree({formula}, data, na.action = na.pass, model = TRUE)
    set.seed(1); list(fit, capture.output(fit, summary(fit)), cv.tree(fit, K = 3))"""
    fit, text, folds = r.eval(code, data=table)
    ours = parity.tree(formula, table, na_action="pass")
    parity.assert_same(ours, fit)
    parity.assert_same(ours.cv(k=3, seed=1), folds, rtol=0)
    assert fit.where.equals(ours.where)
    assert f"{fit}\n{fit.summary()}".split("\n") == list(text)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(["y", "factor(y > 0)"]))
def test_any_sequence_is_nested_and_its_trees_are_what_it_says(seed, response):
    random = np.random.default_rng(seed)
    n = int(random.integers(1, 80))
    table = pd.DataFrame({"x": random.integers(0, 9, n), "g": random.choice(list("pqrs"), n)})
    table["y"] = table["x"] - 4 + random.normal(0, 3, n)
    tree = parity.tree(f"{response} ~ x + g", table, minsize=4)
    assert tree.predict(table, "where").equals(tree.where)
    gain = tree.frame["dev"][1] - tree.deviance()
    assert parity.var_imp(tree)["Overall"].sum() == pytest.approx(gain, abs=1e-9)
    sequence, larger = tree.prune(), tree
    for size, deviance in zip(sequence.size, sequence.dev, strict=True):
        small = tree.prune(best=size)
        assert (small.n_leaves, small.deviance()) == (size, pytest.approx(deviance, abs=1e-9))
        assert set(small.frame.index) <= set((larger := larger.prune(best=size)).frame.index)
        assert small.predict(table, "where").equals(small.where)


def test_only_a_tie_draws():
    parity.set_seed(1)
    before = get_state()
    assert set(TIED.without_draws().predict(ONES, "class")) == {"a"}
    assert set(parity.as_estimator(TIED).predict(ONES)) == {"a"}
    assert "a and b are tied" in str(TIED.explain({"x": 1}))
    TREE.prune(best=2).predict(TRAIN, "class")
    assert np.array_equal(get_state(), before)
    drawn = pd.concat(TIED.predict(part, "class") for part in (ONES[:15], ONES[15:]))
    assert drawn.equals(TIED.predict(ONES, "class", seed=1)) and set(drawn) == {"a", "b"}


def test_new_levels_are_matched_by_label():
    turned = TRAIN.astype({"Sex": pd.CategoricalDtype(["male", "female"])})
    assert TREE.predict(turned).equals(TREE.predict(TRAIN))
    with pytest.raises(DataError, match="level 'x'"):
        TREE.predict(TRAIN.assign(Sex="x"))
    why = TREE.explain(TRAIN.assign(Sex="x").head(1), unseen="missing")
    assert why.node == 1 and why.steps[0].text.endswith("counts as missing, so it stays")


def test_a_single_node_does_all_that_a_tree_does():
    root = TREE.snip(1)
    assert root.predict(TRAIN.head(2)).to_numpy().tolist() == [TREE.nodes.yprob[0].tolist()] * 2
    assert root.prune().size.tolist() == TIED.cv(k=2, seed=1).size.tolist() == [1]


def test_sequences_are_compared_by_their_parts():
    with pytest.raises(AssertionError, match="size"):
        parity.assert_same(TREE.prune(), TREE.prune(best=3).prune())


def test_a_pickle_holds_no_predictors():
    again = pickle.loads(pickle.dumps(TREE))
    parity.assert_same(again.prune(best=3), TREE.prune(best=3))
    with pytest.raises(parity.ParityError, match="fit it again"):
        again.cv()


STEPS = pd.DataFrame({"x": np.arange(60.0), "y": np.arange(60) // 30, "g": list("abc") * 20})
RANKED = STEPS.astype({"g": pd.CategoricalDtype(list("abc"), ordered=True)})
LEVELS = pd.DataFrame({"g": [f"g{k:02}" for k in range(30)] * 4, "y": [0, 1, 2] * 40})


@pytest.mark.parametrize(
    ("formula", "table", "options", "words"),
    [
        ("factor(y) ~ x", STEPS, {"split": "gini"}, "lowest cut too well"),
        ("y ~ x", STEPS, {"weights": "1 + y"}, "other rows' weights"),
        ("y ~ x + g", RANKED, {}, "'g' is split as an unordered factor"),
        ("g ~ factor(x %% 3)", RANKED, {}, "is split as an ordered factor"),
        ("y ~ I(x + 1e9)", STEPS, {}, "30 of the 60 rows"),
        ("y ~ g + y", STEPS, {}, "so it predicts itself"),
        ("y ~ g", LEVELS, {}, "16 of the 120 rows"),
    ],
)
def test_a_quirk_that_touches_the_fit_warns(formula, table, options, words):
    with pytest.warns(ParityWarning, match=words):
        parity.tree(formula, table, **options)


@pytest.mark.live_r
@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_a_response_among_the_predictors_stays_there_as_in_r(r):
    formula, table = "x ~ g + x + factor(y)", RANKED
    parity.assert_same(parity.tree(formula, table), r.fit("tree", formula, table))


def test_one_that_does_not_is_silent():
    with warnings.catch_warnings(action="error"):
        assert parity.tree("g ~ factor(y)", STEPS, split="gini", weights="1 + y").n_leaves == 1


def test_compare_names_the_want_of_room_in_which_r_fails():
    options = {"weights": np.full(60, 100.0), "minsize": 200, "mincut": 1}
    assert parity.tree("x ~ I(x)", STEPS, **options).n_leaves > 2
    assert [fault.name for fault in r_fit("x ~ I(x)", STEPS, options).faults] == ["too-big"]


@pytest.mark.parametrize(
    ("formula", "table", "options", "error", "words"),
    [
        ("y ~ x * g", STEPS, {}, FormulaError, "x:g is an interaction"),
        ("y ~ 1", STEPS, {}, FormulaError, "no predictor"),
        ("y ~ factor(x)", STEPS, {}, DataError, "60 levels, and this tree takes at most 32"),
        ("factor(y) ~ g", LEVELS, {}, DataError, "so there may be 26"),
        ("y ~ x", STEPS.head(0), {}, DataError, "rows"),
        ("I(1 / y) ~ x", STEPS, {}, DataError, "too large"),
        ("y ~ x", STEPS, {"mincut": 6, "minsize": 10}, ControlError, "at most half"),
        ("y ~ x", STEPS, {"nobs": 59}, ControlError, "at least the 60 rows"),
        ("y ~ x", STEPS, {"min_dev": 0}, ControlError, "Did you mean 'mindev'"),
        ("factor(y) ~ x", STEPS, {"weights": "y"}, DataError, "rows of weight 0"),
        ("Fare ~ Age", TRAIN, {"na_action": "fail"}, DataError, "missing in row 5"),
        ("factor(Age > 9) ~ Fare", TRAIN, {"na_action": "pass"}, DataError, "the class"),
        (FORMULA, TRAIN, {"na_action": "pass", "split": "gini"}, DataError, "'Age' has some"),
        ("factor(x %% 2) ~ x", STEPS, {"minsize": 2, "mindev": 0}, DataError, "depth"),
    ],
)
def test_bad_input_is_named(formula, table, options, error, words):
    with pytest.raises(error, match=words):
        parity.tree(formula, table, **options)


@pytest.mark.parametrize(
    ("method", "options", "words"),
    [
        ("prune", {"loss": np.eye(2)}, "only with method='misclass'"),
        ("prune", {"method": "misclass", "loss": [1]}, "2 by 2"),
        ("prune", {"k": np.nan}, "one number or several"),
        ("prune", {"nwts": "Fare"}, "there is none"),
        ("prune", {"newdata": TRAIN.drop(columns="Survived")}, "needs the response"),
        ("cv", {"k": 1}, "number of folds"),
        ("cv", {"rand": [1, 2]}, "each of the 120 training rows"),
        ("cv", {"rand": [1] * 120}, "one fold"),
        ("predict", {"newdata": TRAIN, "type": "where", "split": True}, "shares a row"),
    ],
)
def test_a_bad_question_is_named(method, options, words):
    with pytest.raises(parity.ParityError, match=words):
        getattr(TREE, method)(**options)
