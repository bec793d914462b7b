import os
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import parity
from parity.check.causes.sklearn_learner import ROUTES_MISSING_VALUES
from parity.check.compare.against_r import judge

BOSTON, TRAIN = parity.load_dataset("boston"), parity.load_dataset("titanic_train")
FORMULA, X, Y = "medv ~ rm + lstat", BOSTON[["rm", "lstat"]], BOSTON["medv"]
TITANIC = "Survived ~ Pclass + Sex + Age + Fare + Embarked"


def fitted(**arguments):
    return parity.rpart(FORMULA, BOSTON, xval=0, **arguments)


def model(depth=2, **arguments):
    return DecisionTreeRegressor(max_depth=depth, min_samples_leaf=7, **arguments)


def sklearn_half(formula, data, **arguments):
    return parity.compare(formula, data, r=False, xval=0, **arguments).sklearn


@pytest.fixture(scope="module")
def session():
    with parity.R() as r:
        yield r


# Against R.


@pytest.mark.live_r
@pytest.mark.parametrize(
    "arguments", [{}, {"seed": 1, "method": "class"}, {"xval": np.arange(891) % 3 + 1}], ids=list
)
def test_r_gets_the_same_folds_and_gives_the_same_tree(session, arguments):
    result = parity.compare(TITANIC, TRAIN, r=session, **arguments)
    assert result.r.same is True and not result.r.faults
    assert result.r.tree.cptable["xstd"].all()
    parity.assert_same(result.fit, result.r.tree)
    parity.assert_same(
        result.fit, parity.rpart(TITANIC, TRAIN, **arguments | {"seed": result.seed})
    )
    assert list(result.versions) == ["R", "rpart", "parity", "scikit-learn"]
    assert parity.compare_trees(result.fit, result.r.tree).same
    assert (
        parity.compare_trees(result.r.tree, result.sklearn.model, TRAIN).causes
        == result.sklearn.causes
    )


@pytest.mark.live_r
def test_one_bit_of_difference_from_r_is_reported(session):
    ours, theirs = fitted(), session.rpart(FORMULA, BOSTON, xval=0)
    dev = ours.nodes.dev.copy()
    dev[1] = np.nextafter(dev[1], 0)
    check = judge(replace(ours, nodes=replace(ours.nodes, dev=dev)), theirs)
    assert check.same is False
    assert check.differences == (
        f"fit.frame.loc[2, 'dev']: {dev[1]} in Python, {theirs.nodes.dev[1]} in R.",
    )
    assert "part at node 4 (175 rows)" in judge(ours.snip([4]), theirs).differences[0]


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("fault", "table", "arguments"),
    [
        ("light-class", TRAIN, {"method": "class", "weights": np.full(891, 1 / 891)}),
        ("fold-labels", TRAIN, {"xval": np.arange(891) % 4}),
        ("constant-response", TRAIN.assign(Survived=1), {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_of_r_is_named_and_is_no_difference(session, fault, table, arguments):
    result = parity.compare(TITANIC, table, r=session, **arguments)
    with pytest.raises(AssertionError):
        parity.assert_same(result.fit, result.r.tree)
    assert result.r.same is True
    assert f"A fault of R, {fault}: " in str(result)
    # It excuses only what it spoils.
    other = replace(result.fit, nodes=replace(result.fit.nodes, wt=result.fit.nodes.wt + 1))
    assert judge(other, result.r.tree, arguments.get("xval")).same is False


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("fault", "table", "arguments"),
    [
        ("one-class", {"x": [1, 2, 3], "y": list("aaa")}, {}),
        (
            "nan-node",
            {"x": [1, 1 + 2.0**-52] * 2, "y": [0, 1] * 2},
            {"minsplit": 2, "cp": -1, "xval": 0},
        ),
    ],
)
def test_where_r_gives_no_sound_tree_nothing_is_claimed(session, fault, table, arguments):
    result = parity.compare("y ~ x", pd.DataFrame(table), r=session, **arguments)
    assert result.r.same is None
    assert [one.name for one in result.r.faults] == [fault]


@pytest.mark.live_r
def test_the_split_that_information_loses_to_rounding_is_lost_in_r_too(session):
    table = pd.DataFrame({"x": range(6), "y": list("aaabbb"), "w": [2.4, 1.6, 0.8, 1, 1, 1]})
    settings = {"weights": "w", "parms": {"split": "information"}, "minsplit": 2, "maxdepth": 1}
    result = parity.compare("y ~ x", table, r=session, **settings)
    assert result.r.same and result.r.tree.splits["index"].iloc[0] != 2.5
    assert result.sklearn.causes == {"criterion"}


def test_without_r_the_other_half_is_still_given(monkeypatch, tmp_path):
    monkeypatch.setenv("PARITY_HOME", str(tmp_path))
    monkeypatch.delenv("PARITY_R", raising=False)
    result = parity.compare(TITANIC, TRAIN, cp=0.005)
    assert result.r.same is None and result.r.missing
    assert result.sklearn.causes == {"missing-values"}
    advice = "parity r install" if os.name == "posix" else "use WSL"
    assert "R was not run" in str(result) and advice in " ".join(str(result).split())


def test_the_drawn_seed_follows_the_shared_stream():
    seeds = []
    for seed in (1, 1, 2):
        parity.set_seed(seed)
        seeds.append(parity.compare(FORMULA, BOSTON, r=False).seed)
    assert seeds[0] == seeds[1] != seeds[2]
    assert parity.compare(FORMULA, BOSTON, r=False, xval=0).seed is None


# What `compare` hands to scikit-learn.


@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("log(medv) ~ I(rm^2) + factor(chas) + (lstat > 5) + offset(nox)", {}),
        ("medv > 25 ~ rm + ordered(rad)", {"method": "class", "cp": -1, "maxdepth": 2}),
        ("medv ~ rm + lstat", {"subset": "crim < 5", "weights": "tax"}),
        ("medv ~ rm + lstat", {"subset": np.random.default_rng(0).integers(1, 507, 506)}),
    ],
)
def test_terms_offsets_weights_and_subsets_reach_scikit_learn(formula, arguments):
    table = BOSTON.set_axis(["one label"] * 506)
    result = sklearn_half(formula, table, **arguments)
    assert result.same, str(result)
    ours, theirs = (tree.predict(BOSTON[BOSTON["crim"] < 0.1], "vector") for tree in result.trees)
    np.testing.assert_allclose(ours, theirs)
    assert result.trees[0].n_leaves > 2


def test_infinite_values_go_as_missing():
    table = BOSTON.assign(crim=BOSTON["crim"].mask(BOSTON.index < 9, np.inf))
    result = sklearn_half("medv ~ rm + crim", table, maxdepth=1)
    assert result.same and "infinite values of crim" in result.notes[0]


@pytest.mark.parametrize(
    ("formula", "arguments", "reason"),
    [
        (
            "rad ~ rm",
            {"method": "poisson"},
            "scikit-learn has no counterpart of rpart's method poisson",
        ),
        ("Surv(age, chas) ~ rm", {}, "scikit-learn has no counterpart of rpart's method exp"),
        (
            "medv ~ I(rm * 1e40)",
            {},
            "'I(rm * 1e+40)' has values too large for scikit-learn's float32",
        ),
    ],
)
def test_where_scikit_learn_cannot_follow_it_says_so(formula, arguments, reason):
    result = parity.compare(formula, BOSTON, r=False, **arguments)
    assert (result.sklearn.same, result.sklearn.causes, result.sklearn.skipped) == (
        None,
        set(),
        reason,
    )
    assert reason in " ".join(str(result).split())
    assert result.to_html().count("<svg") == 1


def test_a_column_of_identifiers_is_not_one_hot_encoded():
    table = pd.DataFrame({"id": np.arange(23_000).astype(str), "y": np.arange(23_000) % 2})
    assert "'id' has too many levels (23,000)" in sklearn_half("y ~ id", table).skipped


# `compare_trees`.


def test_swapped_sides_are_no_difference_and_the_view_is_turned_to_match():
    fit, other = fitted(maxdepth=2), model().fit(X, Y)
    assert fit.nodes.n.tolist() != other.tree_.n_node_samples.tolist()
    for result in parity.compare_trees(fit, other), parity.compare_trees(other, fit):
        assert result.same is True and result.causes == set()
        assert result.trees[0].nodes.n.tolist() == result.trees[1].nodes.n.tolist()
        assert (result.predictions.differing, result.predictions.max_gap) == (0, 0)


def test_only_topmost_partings_are_listed_the_largest_first():
    result = parity.compare_trees(fitted(maxdepth=1), model(4).fit(X, Y))
    assert [(one.path, one.rows) for one in result.partings] == [
        (("rm < 6.941",), 430),
        (("rm >= 6.941",), 76),
    ]
    assert result.partings[1].affected.equals(BOSTON.index[BOSTON["rm"] >= 6.941])


@pytest.mark.parametrize("new", [None, BOSTON[::7].assign(rm=6.0)], ids=["training", "new"])
def test_predictions_are_counted_and_measured(new):
    fit, other = fitted(maxdepth=2), model(3).fit(X, Y)
    rows = BOSTON if new is None else new
    gaps = (fit.predict(rows) - other.predict(rows[X.columns])).abs()
    found = parity.compare_trees(fit, other, newdata=new).predictions
    assert (found.rows, found.differing) == (len(rows), (gaps > 1e-9).sum())
    assert (found.mean_gap, found.max_gap) == pytest.approx((gaps.mean(), gaps.max()))
    assert found.differing


def test_classes_and_probabilities_are_counted_and_measured():
    features = TRAIN[["Pclass", "Fare"]]
    fit = parity.rpart("Survived ~ Pclass + Fare", TRAIN, method="class", xval=0)
    other = DecisionTreeClassifier(max_depth=4, random_state=0).fit(features, TRAIN["Survived"])
    found = parity.compare_trees(fit, other).predictions
    assert (
        found.differing
        == (fit.predict(type="class").astype(int) != other.predict(features)).sum()
        > 0
    )
    assert found.mean_gap == pytest.approx(
        np.abs(fit.predict()["1"] - other.predict_proba(features)[:, 1]).mean()
    )


def test_a_tree_from_a_file_an_estimator_and_a_model_fitted_on_an_array(tmp_path):
    fitted(maxdepth=2).save(tmp_path / "fit.json")
    fitted(maxdepth=2).save(tmp_path / "fit.rds")
    estimator = parity.RpartRegressor(maxdepth=2).fit(X, Y)
    for one in (
        parity.load_tree(tmp_path / "fit.json"),
        parity.load_tree(tmp_path / "fit.rds"),
        estimator,
    ):
        assert parity.compare_trees(one, model().fit(X.to_numpy(), Y), BOSTON).same
        assert parity.compare_trees(one, model(3).fit(X, Y), BOSTON).causes == {"stopping"}


def test_two_scikit_learn_trees_and_two_rate_trees():
    result = parity.compare_trees(model().fit(X, Y), model(3).fit(X, Y), BOSTON, response="medv")
    assert (result.names, result.causes) == (("tree 1", "tree 2"), {"stopping"})
    rates = parity.rpart("Surv(age, chas) ~ rm + dis", BOSTON, xval=0)
    assert parity.compare_trees(rates, rates.prune(0.05)).causes == {"pruning"}


@pytest.mark.parametrize(
    "coding", [{"yes": 0, "no": 1}, {"no": 0, "yes": 1}, {"no": False, "yes": True}]
)
def test_classes_that_were_numbered_for_scikit_learn_are_recognised(coding):
    table = X.assign(y=pd.Categorical(np.where(Y > 25, "yes", "no"), ["yes", "no"]))
    other = DecisionTreeClassifier(max_depth=1).fit(X, table["y"].astype(str).map(coding))
    result = parity.compare_trees(parity.rpart("y ~ .", table, maxdepth=1, xval=0), other)
    assert result.same and result.predictions.max_gap == 0


def test_twin_splits_are_noted():
    table = BOSTON.assign(twice=2 * BOSTON["rm"])
    other = model(1).fit(table[["twice"]], Y)
    result = parity.compare_trees(
        parity.rpart("medv ~ rm + twice", table, maxdepth=1, xval=0), other
    )
    assert result.same and "At 1 node different columns" in result.notes[0]


def test_a_result_pickles():
    result = parity.compare(TITANIC, TRAIN, r=False)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: (fitted(), model().fit(X[:300], Y[:300])),
            "fitted on 300 rows, and this table of 506",
        ),
        (lambda: (fitted(), model().fit(X, Y + 1)), "does not give its leaves' sizes and values"),
        (lambda: (fitted(), model().fit(X, Y, BOSTON["tax"])), "its sample_weight if it had one"),
        (lambda: (fitted(), model().fit(X, Y), BOSTON[:300]), "506 training rows cannot be found"),
        (lambda: (fitted(), fitted(), BOSTON.assign(medv=1.0)), "not the one that the rpart tree"),
        (
            lambda: (fitted(), fitted(), BOSTON.assign(rm=BOSTON["crim"])),
            "not the one that the rpart tree",
        ),
        (lambda: (fitted(), fitted(), BOSTON.to_numpy()), "must be a table with named columns"),
        (lambda: (fitted(), "fit.json"), "expected a Tree, .* not str"),
        (lambda: (model().fit(X, Y), model().fit(X, Y)), "needs data"),
        (lambda: (model().fit(X, Y), model().fit(X, Y), BOSTON), "need response="),
        (
            lambda: (fitted(method="poisson"), model().fit(X, Y)),
            "no counterpart of rpart's method poisson",
        ),
        (
            lambda: (fitted(subset="chas == 0"), fitted(subset="chas == 1")),
            "no training row in common",
        ),
        (lambda: sklearn_half(FORMULA, BOSTON).trees, "pass the model itself"),
        (lambda: (fitted(), parity.RpartRegressor()), "RpartRegressor has not been fitted"),
    ],
)
def test_trees_that_cannot_be_compared_are_refused(call, message):
    with pytest.raises(parity.ParityError, match=message):
        parity.compare_trees(*call())


def test_a_scikit_learn_that_miscounts_missing_values_is_named():
    result = parity.compare(TITANIC + " + SibSp + Parch", TRAIN, cp=0, r=False).sklearn
    assert ("Get scikit-learn 1.8" in result.skipped) != ROUTES_MISSING_VALUES
