import pickle

import numpy as np
import pandas as pd
import pytest

import parity

ALL = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
TRAIN, TEST = parity.load_dataset("titanic_train"), parity.load_dataset("titanic_test")


@pytest.mark.parametrize(
    ("formula", "arguments", "leaves", "survivors"),
    [
        ("Survived ~ Age", {"maxdepth": 1}, 2, 15),
        ("Survived ~ Age", {"maxdepth": 2, "cp": 0}, 4, 15),
        ("Survived ~ Age", {"maxdepth": 5, "cp": 0}, 11, 18),
        (ALL, {"maxdepth": 1, "cp": 0}, 2, 152),
        (ALL, {"maxdepth": 2, "cp": 0}, 4, 88),
        (ALL, {"maxdepth": 10, "cp": 0}, 47, 141),
        (ALL, {"cp": 0.005}, 13, 135),
        (ALL, {"cp": 0.005, "method": "class"}, 17, 139),
    ],
)
def test_the_titanic_trees_equal_r(r, formula, arguments, leaves, survivors):
    fit = parity.rpart(formula, TRAIN, seed=1, **arguments)
    theirs = r.eval(
        "set.seed(1); (fit <- do.call(rpart::rpart, c(list(as.formula(f), quote(d)), a)))",
        f=formula,
        d=TRAIN,
        a=arguments,
    )
    parity.assert_same(fit, theirs)
    assert str(fit).split("\n") == list(r.eval("capture.output(fit)"))
    predicted = fit.predict(TEST, "vector")
    np.testing.assert_array_equal(
        predicted, r.eval("unname(predict(fit, new, type = 'vector'))", new=TEST)
    )
    assert fit.n_leaves == leaves
    assert predicted.round().sum() - len(TEST) * (fit.method == "class") == survivors


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("Survived ~ Sex + Age", {"subset": "Age > 10 & Fare < 100"}),
        ("Survived ~ Sex + Age", {"subset": -np.arange(1, 400)}),
        ("Survived ~ Sex + Age", {"weights": "Pclass", "cost": {"Sex": 30}}),
        ("Survived ~ Age", {"weights": "Fare + 1"}),
        ("Survived ~ Age + Fare - Fare", {}),
        ("Survived ~ Age", {"xval": np.arange(891) % 4 + 1}),
        ("Survived == 1 ~ Sex + cut(Age, 4)", {"method": "c", "parms": {"sp": "info"}}),
        ("factor(Pclass) ~ Fare + I(Age > 30)", {"method": "anova"}),
        (
            "Pclass ~ Fare + ordered(SibSp)",
            {"method": "class", "parms": {"loss": [0, 1, 2, 3, 0, 1, 5, 1, 0]}, "xval": 0},
        ),
        ("Parch ~ Age + Sex + offset(log(Fare + 1))", {"method": "poisson"}),
        ("Surv(Age, Survived + 1) ~ Sex + Pclass", {}),
        ("Surv(Age, Survived == 1) ~ Sex + Pclass", {"minbucket": 2.5}),
        ("Survived ~ Sex + Age", {"minsplit": 7.5, "xval": 1}),
    ],
)
def test_arguments_mean_what_they_mean_in_r(r, formula, arguments):
    table = TRAIN.set_index("PassengerId")
    ours = parity.rpart(formula, table, seed=2, **arguments)
    parity.assert_same(ours, r.rpart(formula, table, seed=2, **arguments))


@pytest.mark.live_r
def test_survival_times_that_are_many_or_nearly_equal(r):
    rng = np.random.default_rng(0)
    x = rng.random(3000)
    time = rng.exponential(1 + x)
    time[:50] = np.nextafter(time[50:100], np.inf)
    table = pd.DataFrame({"t": time, "dead": rng.random(3000) < 0.8, "x": x})
    for rows in (table, table.iloc[:200]):
        ours = parity.rpart("Surv(t, dead) ~ x", rows, seed=1)
        parity.assert_same(ours, r.rpart("Surv(t, dead) ~ x", rows, seed=1))


def test_folds_come_from_the_shared_stream_unless_seeded():
    parity.set_seed(7)
    seeded = parity.rpart(ALL, TRAIN, seed=3)
    unseeded = parity.rpart(ALL, TRAIN)
    parity.assert_same(unseeded, parity.rpart(ALL, TRAIN, seed=7))
    assert not seeded.cptable.equals(unseeded.cptable)


def test_rpart_does_not_prune_at_the_weakest_link():
    table = pd.DataFrame({"x": range(5), "y": [5, 4, 2, 5, 4]})
    fit = parity.rpart("y ~ x", table, minsplit=2, minbucket=1, cp=0, xval=0)
    assert fit.frame["complexity"].iloc[0] * 6 == pytest.approx(1.75)


def test_a_tree_never_changes():
    table = TRAIN.copy()
    fit = parity.rpart("Fare ~ Age + Pclass", table, seed=1)
    before = fit.xpred(seed=1), fit.frame, fit.y.copy()
    table.loc[:, ["Age", "Fare"]] = 0.0
    frame = fit.frame
    frame.loc[:, "dev"] = 0.0
    for now, then in zip((fit.xpred(seed=1), fit.frame, fit.y), before, strict=True):
        np.testing.assert_array_equal(now, then)
    with pytest.raises(ValueError, match="read-only"):
        fit.nodes.dev[0] = 0


def test_a_pickle_holds_the_tree_and_not_the_table():
    fit = parity.rpart(ALL, TRAIN, method="class", seed=1)
    stored = pickle.dumps(fit)
    assert b"Braund" not in stored
    parity.assert_same(pickle.loads(stored), fit)
    assert pickle.loads(stored).predict(TEST).equals(fit.predict(TEST))


def test_a_control_that_r_mends_is_mended_with_a_warning():
    with pytest.warns(parity.ParityWarning, match="usesurrogate must be from 0 to 2"):
        assert parity.rpart(ALL, TRAIN, usesurrogate=5).control.usesurrogate == 2


CLASS = {"method": "class"}


@pytest.mark.parametrize(
    ("formula", "table", "arguments", "message"),
    [
        ("Survived ~ Aeg", TRAIN, {}, "'Aeg'.*Did you mean 'Age'"),
        (ALL, TRAIN.assign(Survived=np.nan), {}, "'Survived' is missing in every row"),
        (ALL, TRAIN.iloc[:0], {}, "no rows"),
        (ALL, TRAIN.to_numpy(), {}, "must be a table with named columns"),
        ("Survived ~ Age", TRAIN.assign(Age=np.nan), {}, "every predictor is missing"),
        ("log(Fare) ~ Age", TRAIN, {}, r"'log\(Fare\)' is infinite in row 179"),
        ("I(Fare * 1e300) ~ Age", TRAIN, {}, "overflow"),
        (ALL, TRAIN, {"weights": "Pclass - 2"}, "negative, but row 1 has -1"),
        (ALL, TRAIN, {"weights": "Age"}, "missing or infinite value in row 5"),
        (ALL, TRAIN, {"weights": "Sex"}, "weights must be numbers"),
        (ALL, TRAIN, {"weights": np.zeros(891)}, "all weights are zero"),
        (ALL, TRAIN, {"weights": [1, 2]}, "2 values for 891 rows"),
        (ALL, TRAIN, {"weights": TRAIN["Fare"].sort_values()}, "index is not the table's"),
        (ALL, TRAIN, {"subset": "Age > 200 & !is.na(Age)"}, "subset selects no rows"),
        (ALL, TRAIN, {"subset": np.arange(100)}, "row numbers from 1 to 891"),
        (ALL, TRAIN, {"subset": [1, -2]}, "mixes positive and negative"),
        (ALL, TRAIN, {"maxdepth": 31}, "maxdepth must be from 1 to 30, not 31"),
        (ALL, TRAIN, {"minsplit": -1}, "minsplit must be at least 0"),
        (ALL, TRAIN, {"cp": float("nan")}, "cp must be a finite number"),
        (ALL, TRAIN, {"cp": "0.1"}, "cp must be a finite number"),
        (ALL, TRAIN, {"max_depth": 3}, "Did you mean 'maxdepth'"),
        (ALL, TRAIN, {"n_jobs": 0}, "n_jobs must be"),
        (ALL, TRAIN, {"seed": "one"}, "seed"),
        (ALL, TRAIN, {"seed": "one", "xval": np.arange(891) % 2}, "seed"),
        (ALL, TRAIN, {"xval": [1, 2]}, "each of 891 rows"),
        (ALL, TRAIN, {"cost": [1, 2]}, "each of 7 predictors"),
        (ALL, TRAIN, {"cost": {"Age": 0}}, "is 0 for 'Age'"),
        (ALL, TRAIN, {"method": "clas s"}, "Did you mean 'class'"),
        (ALL, TRAIN, {**CLASS, "parms": {"split": "entropy"}}, "gini, information"),
        (ALL, TRAIN, {**CLASS, "parms": {"prior": [0.5, 0.6]}}, "sum to exactly 1"),
        (ALL, TRAIN, {**CLASS, "parms": {"prior": [1]}}, "needs 2 non-negative"),
        (ALL, TRAIN, {**CLASS, "parms": {"loss": [[1, 1], [1, 0]]}}, "diagonal"),
        (ALL, TRAIN, {**CLASS, "parms": {"loss": [[0, 0], [1, 0]]}}, "row 1 of loss"),
        (ALL + " + offset(Fare)", TRAIN, CLASS, "no offset"),
        ("Sex ~ Age", TRAIN, {"method": "anova"}, "'Sex' is text"),
        ("cbind(Fare, Parch) ~ Sex", TRAIN, {}, "not positive in row 179"),
        ("Surv(Age, Survived * 0) ~ Sex", TRAIN, {}, "no events"),
        ("Surv(Age, Fare, Survived) ~ Sex", TRAIN, {}, "start"),
        ("factor(Pclass) ~ Name", TRAIN, {}, "'Name' has 891 levels.*limit is 28"),
        ("x ~ z", pd.DataFrame({"x": range(2001), "z": 1}), CLASS, "2,001 classes"),
    ],
)
def test_bad_input_is_named(formula, table, arguments, message):
    with pytest.raises(parity.ParityError, match=message):
        parity.rpart(formula, table, **arguments)


def test_a_column_of_names_is_quick_with_two_classes():
    assert parity.rpart("Survived ~ .", TRAIN, method="class").frame["var"].iloc[0] == "Name"


@pytest.mark.parametrize("offsets", ["offset(o)", "offset(o) + offset(2 * o)"])
def test_an_offset_leaves_the_sign_of_zero_as_in_r(r, offsets):
    table = pd.DataFrame({"y": [0, -0.0, 0, -0.0, 1], "o": [0, 0, -0.0, -0.0, 0], "x": range(5)})
    formula = f"y ~ x + {offsets}"
    parity.assert_same(parity.rpart(formula, table, xval=0), r.rpart(formula, table, xval=0))
