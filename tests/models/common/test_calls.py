"""A saved call holds no training values."""

import gzip

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import parity
from parity.models.common.calls import without_values
from parity.scikit.view import view

ROWS = np.arange(30)
TABLE = pd.DataFrame({"x": ROWS % 7, "y": ROWS % 5, "s": 7135719 + ROWS, "w": 7135719.5 + ROWS**2})
TABLE["g"] = pd.Categorical(np.where(ROWS % 3, "a", "b"))


@pytest.mark.parametrize(
    "call",
    [
        "lm(formula = y ~ cut(x, c(0, 1, 2)), data = d[1:20, ], subset = sample(506, 253))",
        'rpart(formula = y ~ x, data = d, weights = ifelse(g == "a", 2, 1), \n    cost = c(1, 2))',
        "rpart(formula = y ~ x, parms = list(prior = c(0.5, 0.5)), control = list(xval = 5))",
        'rpart(formula = y ~ x, subset = a >= 18 & b < -1 & g == "m", cp = -1, xval = folds)',
        "randomForest(x = `<data.frame>`, y = y, sampsize = c(a = 5, b = 5))",
        "NULL",
    ],
)
def test_code_and_settings_stay(call):
    assert without_values(call) == call


@pytest.mark.parametrize(
    ("argument", "saved"),
    [
        ("weights = c(-1.5, -2)", "weights = weights"),
        ("y = 1001:1040", "y = y"),
        ("data = list(x = 1:9, y = `<double>`)", "data = data"),
        ("data = tibble::tribble(~x, ~y, 1, 2, 3, 4)", "data = data"),
        ('data = read.table(text = "x y\\n1 2")', "data = data"),
        ('subset = id %in% c("Ann", "Bo")', "subset = subset"),
        ("subset = id %in% 1001:1020", "subset = subset"),
        ("mustart = 2 * c(1, 2)", "mustart = mustart"),
        ("control = list(cp = 0, xval = c(1, 2, 1))", "control = list(cp = 0, xval = xval)"),
        ("c(1, 2)", "values"),
    ],
)
def test_values_stand_as_the_name_of_their_argument(argument, saved):
    assert without_values(f"fit(a = b, {argument})") == f"fit(a = b, {saved})"


def test_a_call_that_cannot_be_read_is_left_out():
    assert without_values("lm(weights = c(1, 2") == "lm()"
    assert without_values("(function(x) 1)(x = c(1, 2))") == "NULL"


def test_the_call_of_a_scikit_learn_tree_stays():
    model = DecisionTreeClassifier(max_depth=1, class_weight={0: 1, 1: 2}, criterion="entropy")
    call = view(model.fit(TABLE[["x"]], TABLE["y"] % 2), TABLE).call
    assert without_values(call) == call


def assert_not_saved(model, folder):
    for file in ["m.json", "m.rds"] if model.kind == "tree" else ["m.json"]:
        model.save(folder / file)
        content = (folder / file).read_bytes()
        content = gzip.decompress(content) if file == "m.rds" else content
        doubles = (np.array(value, ">f8").tobytes() for value in (7135719, 7135719.5))
        assert not any(trace in content for trace in (b"7135719", *doubles))
        again = parity.load_model(folder / file)
        assert again.predict(TABLE).equals(model.predict(TABLE))


@pytest.mark.parametrize("fit", [parity.rpart, parity.lm, parity.glm])
def test_values_spelled_out_in_python(fit, tmp_path):
    listed = ", ".join(map(str, TABLE["s"][:25]))
    model = fit("y ~ x", TABLE, subset=f"s %in% c({listed})")
    assert "7135719" in model.call
    assert_not_saved(model, tmp_path)


@pytest.mark.live_r
@pytest.mark.filterwarnings("ignore::parity.RWarning")
def test_values_that_r_put_into_the_call(tmp_path):
    forest, once = "randomForest::randomForest", 'trControl = caret::trainControl("none")'
    fits = [
        'do.call("lm", list(y ~ x, as.list(d), weights = d$w))',
        'do.call(glm, list(y ~ x, "poisson", d, weights = d$s, mustart = d$w, maxit = 99))',
        "eval(bquote(lm(y ~ x, d, subset = s %in% .(d$s[1:20]))))",
        "do.call(rpart::rpart, list(y ~ x, as.list(d), weights = as.integer(d$s), xval = 0))",
        "do.call(rpart::rpart, list(y ~ x, d, control = list(xval = d$x + 1), weights = d$w))",
        f"do.call({forest}, list(g ~ x, as.list(d), weights = d$w, strata = d$s, ntree = 3))",
        f"do.call({forest}, list(d['x'], d$g, ntree = 3, note = d$w))",
        f'caret::train(y ~ x, d, "lm", weights = w, {once})',
        "parsnip::fit(parsnip::set_engine(parsnip::linear_reg(), 'lm', weights = !!d$w), y ~ x, d)",
        "do.call(ipred::bagging, list(y ~ x, d, nbagg = 2))",
    ]
    with parity.R() as r:
        for code in fits:
            r.eval(f"saveRDS({code}, file)", d=TABLE, file=tmp_path / "r.rds")
            assert_not_saved(parity.load_model(tmp_path / "r.rds"), tmp_path)
