"""What docs/labs.md says about the tutorials beyond the figures that each lab checks itself."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

import parity
from parity.labs import lenses, titanic_network, titanic_rpart, titanic_sklearn
from parity.labs.impurity import gain, gini
from parity.labs.titanic_rpart import ALL, TREES
from parity.labs.titanic_sklearn import partition


@pytest.fixture(scope="module")
def titanic():
    return parity.load_dataset("titanic_train"), parity.load_dataset("titanic_test")


def both_trees(name, train, test):
    """Return rpart's tree, scikit-learn's at the same settings, and the latter's two tables."""
    formula, controls, _ = TREES[name]
    fit = parity.rpart(formula, train, xval=0, **controls)
    features = pd.get_dummies(pd.concat([train, test])[[one.name for one in fit.variables]])
    x, x_test = features[: len(train)], features[len(train) :]
    return fit, parity.sklearn_params(fit).build().fit(x, train["Survived"]), x, x_test


@pytest.mark.parametrize("name", list(TREES)[:5])
def test_scikit_learn_predicts_like_the_small_trees(titanic, name):
    train, test = (rows.dropna(subset="Age") if "age" in name else rows for rows in titanic)
    fit, model, _, x_test = both_trees(name, train, test)
    np.testing.assert_allclose(model.predict(x_test), fit.predict(test), rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "counts"), [("all-depth-10", (49, 130)), ("submitted", (12, 98)), ("class", (12, 98))]
)
def test_scikit_learn_differs_on_the_deep_trees(titanic, name, counts):
    _, model, _, x_test = both_trees(name, *titanic)
    assert (model.get_n_leaves(), model.predict(x_test).round().sum()) == counts


@pytest.mark.parametrize(("name", "leaves"), [("all-depth-10", 39), ("submitted", 10)])
def test_on_known_ages_the_deep_regression_trees_agree(titanic, name, leaves):
    fit, model, x, _ = both_trees(name, titanic[0].dropna(subset="Age"), titanic[1])
    assert fit.n_leaves == model.get_n_leaves() == leaves
    assert partition(model.apply(x)).tolist() == partition(fit.where).tolist()


@pytest.mark.parametrize("needed", ["Sex", "Age"])
def test_no_ccp_alpha_gives_the_class_tree(titanic, needed):
    train = titanic[0].dropna(subset=needed)
    fit, model, x, _ = both_trees("class", train, titanic[1])
    alphas = model.cost_complexity_pruning_path(x, train["Survived"]).ccp_alphas
    assert len(alphas) > 20
    for alpha in alphas.clip(0):
        leaves = model.set_params(ccp_alpha=alpha).fit(x, train["Survived"]).apply(x)
        assert partition(leaves).tolist() != partition(fit.where).tolist()


def test_the_submitted_tree_is_a_regression_tree_with_a_blank_port(titanic):
    fit = parity.rpart(ALL, titanic[0], cp=0.005, seed=1)
    parity.assert_same(fit, parity.rpart(ALL, titanic[0], cp=0.005, seed=1, method="anova"))
    assert fit.variables[-1].levels == ("", "C", "Q", "S")
    assert (titanic[0]["Embarked"] == "").sum() == 2
    assert titanic_rpart.survivors(fit, titanic[1]).sum() == 135


@pytest.mark.parametrize("method", ["class", "anova"])
def test_in_r_the_order_of_fare_and_embarked_changes_nothing(r, titanic, method):
    swapped = ALL.replace("Fare + Embarked", "Embarked + Fare")
    one, other = (r.rpart(f, titanic[0], cp=0.005, method=method, seed=1) for f in (ALL, swapped))
    for table in ("frame", "splits", "cptable", "where"):
        assert getattr(one, table).equals(getattr(other, table))


def test_the_sklearn_tutorials_figures_in_full():
    people = parity.load_dataset("titanic_count")
    train, test = train_test_split(people, train_size=0.7, random_state=titanic_sklearn.SEED)
    fit = parity.rpart("survived ~ .", train, maxdepth=3, xval=0)
    (tn, fp), (fn, tp) = pd.crosstab(test["survived"], fit.predict(test, "class")).to_numpy()
    figures = [gini(people["survived"]), gain(gini, train["survived"], train["sex"])]
    figures += [(tn + tp) / len(test), tp / (tp + fp), 2 * tp / (2 * tp + fp + fn)]
    assert np.round(figures, 6).tolist() == [0.470805, 0.121489, 0.784810, 0.932432, 0.618834]


def test_the_lenses_tutorials_pitfalls():
    cases = parity.load_dataset("lenses")
    assert set(train_test_split(cases, test_size=0.2, random_state=3)[1]["lenses"]) == {"none"}
    codes = OrdinalEncoder().fit_transform(cases[list(lenses.CODES)])
    alphabetical = lenses.entropy_tree()[-1].fit(codes, cases["lenses"])
    assert alphabetical.predict([[0, 0, 0, 1]]).tolist() == ["none"]


def test_filling_with_medians_moves_jack_and_rose():
    people = titanic_network.passengers()
    rows = titanic_network.split(people.fillna(people.median()))
    logistic = parity.glm("survived ~ .", rows[0], family="binomial")
    found = titanic_network.judged(lambda table: logistic.predict(table, "response"), *rows)
    assert (round(found["Jack"], 6), round(found["Rose"], 6)) == (0.124324, 0.910374)


@pytest.mark.parametrize(
    ("scalers", "seeds", "lowest", "highest"),
    [
        ([], (21, 45, 60, 89, 98, 99), (0.633, 0.588, 0.073, 0.264), (0.791, 0.794, 0.239, 0.991)),
        (
            [StandardScaler()],
            (1, 7, 19, 22, 24, 34, 44, 60),
            (0.775, 0.792, 0.095, 0.868),
            (0.794, 0.806, 0.122, 0.899),
        ),
    ],
    ids=["raw", "standardised"],
)
def test_the_networks_range(scalers, seeds, lowest, highest):
    """`seeds` are those of 0 to 99 that give an extreme of one of the four scores."""
    rows = titanic_network.split(titanic_network.passengers().fillna(0))
    models = (make_pipeline(*scalers, titanic_network.network(seed)) for seed in seeds)
    found = pd.DataFrame(titanic_network.scores(model, *rows) for model in models)
    assert (tuple(found.min().round(3)), tuple(found.max().round(3))) == (lowest, highest)
