"""`R.rpart` must give what the same call, typed in R, gives."""

import numpy as np
import pandas as pd
import pytest

from parity import ControlError, DataError, FormulaError, RError, assert_same

pytestmark = pytest.mark.live_r


@pytest.fixture
def kyphosis(r):
    return r.eval("library(rpart); kyphosis")


@pytest.mark.parametrize(
    ("arguments", "typed"),
    [
        ({}, ""),
        ({"minbucket": 2}, "minbucket = 2"),
        ({"method": "anova", "cp": 0, "xval": 3}, "method = 'anova', cp = 0, xval = 3"),
        ({"weights": "Number", "maxdepth": 2}, "weights = Number, maxdepth = 2"),
        ({"weights": np.arange(81) / 8}, "weights = 0:80 / 8"),
        ({"subset": "Number > 2 & Age < 150"}, "subset = Number > 2 & Age < 150"),
        ({"subset": np.arange(81) % 4 > 0}, "subset = 0:80 %% 4 > 0"),
        ({"subset": [-1, -2]}, "subset = -(1:2)"),
        ({"cost": {"Start": 4}}, "cost = c(1, 4)"),
        ({"xval": np.arange(81) % 3 + 1}, "xval = rep(1:3, 27)"),
        (
            {"parms": {"split": "information", "prior": [0.75, 0.25], "loss": [[0, 1], [3, 0]]}},
            "parms = list(split = 'information', prior = c(.75, .25), loss = rbind(0:1, c(3, 0)))",
        ),
        (
            {"maxcompete": 0, "maxsurrogate": 1, "usesurrogate": 1, "surrogatestyle": 1},
            "maxcompete = 0, maxsurrogate = 1, usesurrogate = 1, surrogatestyle = 1",
        ),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_arguments_mean_what_they_do_in_r(r, kyphosis, arguments, typed):
    formula = "as.integer(Kyphosis)" if arguments.get("method") else "Kyphosis"
    formula += " ~ Age + Start"
    expected = r.eval(f"set.seed(7); rpart({formula}, kyphosis{typed and ', '}{typed})")
    assert_same(r.rpart(formula, kyphosis, seed=7, **arguments), expected)


def test_a_rate_and_a_survival_time_can_be_the_response(r):
    table = r.eval("library(rpart); stagec")
    for response in ("cbind(pgtime, pgstat)", "Surv(pgtime, pgstat)"):
        formula = f"{response} ~ age + g2 + ploidy"
        ours = r.rpart(formula, table, xval=0, parms={"shrink": 2})
        typed = f"rpart({formula}, stagec, xval = 0, parms = list(shrink = 2))"
        assert_same(ours, r.eval(f"Surv <- survival::Surv; {typed}"))


def test_the_tree_has_the_tables_own_labels_weights_and_costs(r):
    table = pd.DataFrame({"y": [1, np.nan, 3, 4], "x": [1, 2, 3, 4], "w": [5, 6, 7, 8]})
    table.index = ["a", "b", "a", "d"]
    tree = r.rpart("y ~ x", table, weights="w", subset=[4, 2, 1, 4], cost=[3], xval=0)
    assert tree.where.index.tolist() == ["d", "a", "d"]
    assert tree.training.weights.tolist() == [8, 5, 8]
    assert tree.training.dropped.tolist() == [2]
    assert tree.cost.tolist() == [3]


def test_r_sees_the_table_as_python_does(r):
    table = pd.DataFrame(
        {
            "y": [0.1, 0.1 + 0.2, 2.0, 3.0],
            "free text": ["b", "C", "a", None],
            "größe": pd.Categorical(["s", "l", "s", "l"], ["s", "m", "l"], ordered=True),
            "flag": [True, None, False, True],
            7: [1, 2, 3, 4],
        }
    )
    tree = r.rpart("y ~ .", table, xval=0)
    assert [(v.name, v.kind, v.levels) for v in tree.variables] == [
        ("free text", "factor", ("a", "b", "C")),
        ("größe", "ordered", ("s", "m", "l")),
        ("flag", "logical", ()),
        ("7", "numeric", ()),
    ]
    assert tree.y.tolist() == table["y"].tolist()


def test_columns_named_like_arguments_do_not_stand_in_for_them(r):
    table = pd.DataFrame({"y": [1.0, 2, 4], "weights": 9, "data": [3, 2, 1], "unused": [{1}] * 3})
    tree = r.rpart("y ~ weights", table, weights=[1, 1, 2], subset="data < 3", xval=0)
    assert tree.frame["wt"].tolist() == [3]


def test_the_workspace_does_not_change_the_fit_nor_the_fit_the_workspace(r, kyphosis):
    expected = r.rpart("Kyphosis ~ log(Age)", kyphosis, seed=1)
    r.eval("log <- rpart <- function(...) stop('masked'); RNGkind('Wichmann-Hill')")
    assert_same(r.rpart("Kyphosis ~ log(Age)", kyphosis, seed=1), expected)
    assert r.eval("ls()").tolist() == ["log", "rpart"]


def test_a_tree_goes_to_r_and_back(r, kyphosis):
    tree = r.rpart("Kyphosis ~ .", kyphosis, seed=1)
    assert_same(r.call("identity", tree), tree)
    assert_same(tree.predict(kyphosis), r.call("predict", tree, kyphosis), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("Kyphosis ~ system('true')", {}, FormulaError, "system"),
        ("Kyphosis ~ Age; stop()", {}, FormulaError, ";"),
        ("Kyphosis ~ Strat", {}, FormulaError, "Did you mean 'Start'"),
        ("Kyphosis ~ Age", {"subset": "quit()"}, FormulaError, "quit"),
        ("Kyphosis ~ Age", {"weights": "Numbr"}, FormulaError, "Numbr"),
        ("Kyphosis ~ Age", {"subset": [True, False]}, DataError, "2 values for 81 rows"),
        ("Kyphosis ~ Age", {"weights": pd.Series(1, range(1, 82))}, DataError, "index"),
        ("Kyphosis ~ Age", {"minsplt": 2}, ControlError, "Did you mean 'minsplit'"),
        ("Kyphosis ~ Age", {"cost": {"Aeg": 2}}, ControlError, "not a predictor"),
        ("Kyphosis ~ Age", {"cp": "small"}, ControlError, "cp must hold numbers"),
        ("Kyphosis ~ Age", {"seed": 1.5}, ControlError, "seed must be an integer"),
        ("Kyphosis ~ Age", {"maxdepth": 31}, RError, "Maximum depth is 30"),
    ],
)
def test_bad_arguments_are_named(r, kyphosis, formula, arguments, error, message):
    with pytest.raises(error, match=message):
        r.rpart(formula, kyphosis, **arguments)
